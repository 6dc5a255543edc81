/* How many cores a process may use. */
#ifndef IBC_PARALLEL_CORES_H
#define IBC_PARALLEL_CORES_H

#include <mpi.h>

/* Collective over the ranks of one node. OMP_NUM_THREADS if it is set. Otherwise this rank's share
 * of the cores in its affinity mask, within SLURM_CPUS_PER_TASK and its share of any CPU quota. */
int ibc_cores_of_rank(MPI_Comm node);

/* Local. The same for a process on its own, which need not have started MPI. */
int ibc_cores_of_process(void);

/* Local. How many cores this process's threads may run on. */
int ibc_cores_allowed(void);

/* Local. The least CPU quota, in cores rounded up, of a control group and those above it; 0 if
 * there is none. `membership` is a file like /proc/self/cgroup, and `root` like /sys/fs/cgroup. */
int ibc_cores_in_quota(const char *membership, const char *root);

#endif
