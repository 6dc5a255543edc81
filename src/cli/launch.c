#include "cli/launch.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long number_in_environment(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text && *text ? strtol(text, NULL, 10) : fallback;
}

/* The rank that an MPI launcher gave this process, or -1. */
static long launcher_rank(void)
{
    static const char *const NAMES[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",
                                        "PALS_RANKID",          "ALPS_APP_PE", NULL};
    for (const char *const *name = NAMES; *name; name++)
        if (getenv(*name))
            return number_in_environment(*name, 0);
    return -1;
}

bool cli_is_launched(void)
{
    return launcher_rank() >= 0;
}

/* 0 outside srun. Under mpirun, any step is that of its daemons. */
static long step_tasks(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") ? 0 : number_in_environment("SLURM_STEP_NUM_TASKS", 0);
}

static bool parent_is_one_of(const char *const *programs)
{
    char path[64];
    char name[64] = "";
    snprintf(path, sizeof path, "/proc/%d/comm", (int)getppid());
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool known = fgets(name, sizeof name, file) != NULL;
    fclose(file);
    for (; known && *programs; programs++)
        if (strncmp(name, *programs, strlen(*programs)) == 0)
            return true;
    return false;
}

bool cli_is_spare_rank(void)
{
    static const char *const LAUNCHERS[] = {"mpirun", "mpiexec",    "orte", "prte",
                                            "hydra",  "slurmstepd", NULL};
    long rank = launcher_rank();
    if (rank < 0 && step_tasks() > 1)
        rank = number_in_environment("SLURM_PROCID", 0);
    /* A script on each rank passes these variables on too, but may give each rank other work. */
    return rank > 0 && parent_is_one_of(LAUNCHERS);
}

bool cli_error_is_terminal(void)
{
    static const char *const LAUNCHERS[] = {"mpirun", "mpiexec", "orterun", "prterun", NULL};
    if (isatty(STDERR_FILENO))
        return true;
    if (!cli_is_launched() || !parent_is_one_of(LAUNCHERS))
        return false;
    char path[64];
    char own[64] = "";
    char launchers[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/2", (int)getppid());
    return readlink("/proc/self/fd/2", own, sizeof own - 1) > 0 && strncmp(own, "pipe:", 5) == 0 &&
           readlink(path, launchers, sizeof launchers - 1) > 0 &&
           (strncmp(launchers, "/dev/pts/", 9) == 0 || strncmp(launchers, "/dev/tty", 8) == 0);
}

static bool is_transport_setting(const char *line)
{
    line += strspn(line, " \t");
    return strcspn(line, " \t=") == 3 &&
           (strncmp(line, "pml", 3) == 0 || strncmp(line, "btl", 3) == 0 ||
            strncmp(line, "mtl", 3) == 0);
}

static bool user_chose_transport(void)
{
    if (getenv("OMPI_MCA_pml") || getenv("OMPI_MCA_mtl") || getenv("OMPI_MCA_btl") ||
        getenv("OMPI_MCA_mca_base_param_files") || getenv("OMPI_MCA_mca_base_envar_file_prefix"))
        return true;
    char line[PATH_MAX];
    const char *home = getenv("HOME");
    snprintf(line, sizeof line, "%s/.openmpi/mca-params.conf", home ? home : "");
    FILE *file = fopen(line, "re");
    if (!file)
        return false;
    bool chosen = false;
    while (!chosen && fgets(line, sizeof line, file))
        chosen = is_transport_setting(line);
    fclose(file);
    return chosen;
}

/* Open MPI spends most of its start probing for networks, which a job on one node does not need,
 * and a process on its own also starts a daemon. */
void cli_choose_quick_start(void)
{
    bool alone = !cli_is_launched();
    long ranks = number_in_environment("OMPI_COMM_WORLD_SIZE", 0);
    bool one_node = ranks > 0 ? ranks == number_in_environment("OMPI_COMM_WORLD_LOCAL_SIZE", 0)
                              : number_in_environment("SLURM_STEP_NUM_NODES", 0) == 1;
    if ((alone || one_node) && !user_chose_transport()) {
        setenv("OMPI_MCA_pml", "ob1", 0);
        if (alone)
            setenv("OMPI_MCA_btl", "self", 0);
    }
    /* A process on its own has no use for a map of the machine's devices. */
    if (alone && !getenv("HWLOC_COMPONENTS") && !getenv("HWLOC_PLUGINS_PATH")) {
        setenv("HWLOC_COMPONENTS", "-x86,-linuxio", 0);
        setenv("HWLOC_PLUGINS_PATH", "", 0);
    }
    if (alone) {
        setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
        /* Jobs that start together would race to make and remove one session folder. */
        setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
        /* Inside a step of one task, Open MPI would insist on a plug-in that nothing needs. */
        unsetenv("SLURM_STEP_ID");
    }
}

long cli_unjoined_tasks(int joined_ranks)
{
    return joined_ranks == 1 && step_tasks() > 1 ? step_tasks() : 0;
}

bool cli_is_first_task(void)
{
    return number_in_environment("SLURM_PROCID", 0) == 0;
}
