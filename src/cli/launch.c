#include "cli/launch.h"

#include <ibc/world.h>

#include <fcntl.h>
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
    static const char *const NAMES[] = {
        "OMPI_COMM_WORLD_RANK", "PMIX_RANK",   "PMI_RANK",    "PMI_ID",
        "MV2_COMM_WORLD_RANK",  "PALS_RANKID", "ALPS_APP_PE", NULL};
    for (const char *const *name = NAMES; *name; name++)
        if (getenv(*name))
            return number_in_environment(*name, 0);
    return -1;
}

/* -1 unless the user has said. */
static long mpi_is_wanted(void)
{
    return number_in_environment("IBC_USE_MPI", -1);
}

/* 0 outside srun. Under mpirun, any step is that of its daemons. */
static long step_tasks(void)
{
    bool under_mpirun = getenv("OMPI_COMM_WORLD_SIZE") || getenv("MPI_LOCALNRANKS");
    return under_mpirun ? 0 : number_in_environment("SLURM_STEP_NUM_TASKS", 0);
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

bool cli_is_step_task(void)
{
    return parent_is_one_of((const char *const[]){"slurmstepd", NULL});
}

/* The shell of `srun --pty bash` has the variables of a step whose other tasks run nothing. A step
 * that is started from it has them too, but no terminal. */
static bool is_in_interactive_shell(void)
{
    if (!getenv("SLURM_PTY_PORT") || cli_is_step_task())
        return false;
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

long cli_step_tasks(void)
{
    return mpi_is_wanted() != 0 && step_tasks() > 1 && !is_in_interactive_shell() ? step_tasks()
                                                                                  : 0;
}

bool cli_needs_mpi(void)
{
    if (mpi_is_wanted() >= 0)
        return mpi_is_wanted() > 0;
    if (step_tasks() == 0 || number_in_environment("PMI_SIZE", 0) > step_tasks())
        return launcher_rank() >= 0;
    return cli_step_tasks() > 0 && (launcher_rank() >= 0 || ibc_world_may_use_slurm_pmi());
}

bool cli_is_spare_rank(void)
{
    static const char *const LAUNCHERS[] = {"mpirun", "mpiexec",    "orte", "prte",
                                            "hydra",  "slurmstepd", NULL};
    long rank = launcher_rank();
    if (rank < 0 && step_tasks() > 1)
        rank = number_in_environment("SLURM_PROCID", 0);
    /* A script on each rank passes these variables on too, but may give each rank other work. */
    return rank > 0 && mpi_is_wanted() != 0 && parent_is_one_of(LAUNCHERS);
}

bool cli_error_is_terminal(void)
{
    static const char *const LAUNCHERS[] = {"mpirun", "mpiexec", "orterun", "prterun", NULL};
    if (isatty(STDERR_FILENO))
        return true;
    if (launcher_rank() < 0 || !parent_is_one_of(LAUNCHERS))
        return false;
    char path[64];
    char own[64] = "";
    char launchers[64] = "";
    snprintf(path, sizeof path, "/proc/%d/fd/2", (int)getppid());
    return readlink("/proc/self/fd/2", own, sizeof own - 1) > 0 && strncmp(own, "pipe:", 5) == 0 &&
           readlink(path, launchers, sizeof launchers - 1) > 0 &&
           (strncmp(launchers, "/dev/pts/", 9) == 0 || strncmp(launchers, "/dev/tty", 8) == 0);
}
