#include "parallel/cores.h"

#include "base/numbers.h"

#include <limits.h>
#include <omp.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_CPUS = 4096 };

/* The least of two limits, where 0 is no limit. */
static int tighter(int limit, int other)
{
    return limit == 0 || (other > 0 && other < limit) ? other : limit;
}

static int count_in_environment(const char *name)
{
    const char *text = getenv(name);
    long count = text ? strtol(text, NULL, 10) : 0;
    return count > 0 && count <= MAX_CPUS ? (int)count : 0;
}

/* The first two numbers in a file; 0 for each that is absent. */
static void read_numbers(const char *folder, const char *name, int64_t numbers[2])
{
    char path[PATH_MAX];
    char line[64] = "";
    bool fits = snprintf(path, sizeof path, "%s/%s", folder, name) < (int)sizeof path;
    FILE *file = fits ? fopen(path, "re") : NULL;
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    char *end = NULL;
    numbers[0] = strtoll(line, &end, 10);
    numbers[1] = strtoll(end, NULL, 10);
}

static int quota_of_group(const char *folder)
{
    int64_t quota[2];
    read_numbers(folder, "cpu.max", quota);
    if (quota[0] <= 0) {
        int64_t period[2];
        read_numbers(folder, "cpu.cfs_quota_us", quota);
        read_numbers(folder, "cpu.cfs_period_us", period);
        quota[1] = period[0];
    }
    if (quota[0] <= 0 || quota[1] <= 0)
        return 0;
    return (int)ibc_min(ibc_divide_up(quota[0], quota[1]), MAX_CPUS);
}

/* A line is ID:CONTROLLERS:PATH, with no controllers in version 2. */
static int quota_of_line(char *line, const char *root)
{
    line[strcspn(line, "\n")] = '\0';
    char *controllers = strchr(line, ':');
    char *group = controllers ? strchr(++controllers, ':') : NULL;
    if (!group)
        return 0;
    *group++ = '\0';
    char folder[PATH_MAX];
    if ((*controllers && !strstr(controllers, "cpu")) ||
        snprintf(folder, sizeof folder, "%s/%s%s", root, controllers, group) >= (int)sizeof folder)
        return 0;
    int cores = quota_of_group(folder);
    char *groups = folder + strlen(folder) - strlen(group);
    for (char *slash = strrchr(groups, '/'); slash; slash = strrchr(groups, '/')) {
        *slash = '\0';
        cores = tighter(cores, quota_of_group(folder));
    }
    return cores;
}

int ibc_cores_in_quota(const char *membership, const char *root)
{
    FILE *file = fopen(membership, "re");
    if (!file)
        return 0;
    int cores = 0;
    char line[PATH_MAX];
    while (fgets(line, sizeof line, file))
        cores = tighter(cores, quota_of_line(line, root));
    fclose(file);
    return cores;
}

/* With OMP_PLACES or OMP_PROC_BIND this thread is already bound to one place, and the process's
 * mask survives only as the list of places. */
static void mark_places(int allowed[MAX_CPUS])
{
    int cpus[MAX_CPUS];
    for (int place = 0; place < omp_get_num_places(); place++) {
        int count = omp_get_place_num_procs(place);
        if (count > MAX_CPUS)
            continue;
        omp_get_place_proc_ids(place, cpus);
        for (int i = 0; i < count; i++)
            if (cpus[i] >= 0 && cpus[i] < MAX_CPUS)
                allowed[cpus[i]] = 1;
    }
}

static void mark_allowed(int allowed[MAX_CPUS])
{
    cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
    bool known = sched_getaffinity(0, sizeof mask, mask) == 0;
    long online = known ? 0 : sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        allowed[cpu] = known ? CPU_ISSET_S((size_t)cpu, sizeof mask, mask) != 0 : cpu < online;
    if (omp_get_proc_bind() != omp_proc_bind_false)
        mark_places(allowed);
}

int ibc_cores_allowed(void)
{
    int allowed[MAX_CPUS];
    mark_allowed(allowed);
    int count = 0;
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        count += allowed[cpu];
    return count;
}

/* `sharers` counts, for each core, the ranks that may run on it. */
static int share_of_cores(const int *allowed, const int *sharers, int node_ranks)
{
    int asked = count_in_environment("OMP_NUM_THREADS");
    if (asked > 0)
        return asked;
    double share = 1e-6; /* so that three thirds make one */
    for (int cpu = 0; cpu < MAX_CPUS; cpu++)
        if (allowed[cpu])
            share += 1.0 / sharers[cpu];
    int cores =
        tighter((int)ibc_max((int64_t)share, 1), count_in_environment("SLURM_CPUS_PER_TASK"));
    int quota = ibc_cores_in_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    return quota > 0 ? tighter(cores, (int)ibc_max(quota / node_ranks, 1)) : cores;
}

int ibc_cores_of_rank(MPI_Comm node)
{
    int allowed[MAX_CPUS];
    int sharers[MAX_CPUS];
    int node_ranks = 1;
    mark_allowed(allowed);
    MPI_Comm_size(node, &node_ranks);
    MPI_Allreduce(allowed, sharers, MAX_CPUS, MPI_INT, MPI_SUM, node);
    return share_of_cores(allowed, sharers, node_ranks);
}

int ibc_cores_of_process(void)
{
    int allowed[MAX_CPUS];
    mark_allowed(allowed);
    return share_of_cores(allowed, allowed, 1);
}
