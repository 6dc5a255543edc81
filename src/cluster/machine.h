/* What a rank has to work with, and what the user asked of it. */
#ifndef IBC_CLUSTER_MACHINE_H
#define IBC_CLUSTER_MACHINE_H

#include "cluster/points.h"
#include "search/plan.h"

/* Collective. Fills in the defaults, gives all ranks the least of their memory budgets, and warns
 * of the usual mistakes. Fails if a rank cannot run the kernel asked for. */
ibc_status ibc_execution_resolve(const ibc_team *team, ibc_execution *execution);

/* Local. These take a resolved execution. */
const ibc_kernel *ibc_execution_kernel(const ibc_execution *execution);
unsigned ibc_execution_filters(const ibc_team *team, const ibc_execution *execution,
                               const ibc_storage *storage);

/* Local. The node's memory that this job may use: the least of Slurm's limit, the cgroup's and what
 * is free. `root` is prefixed to the system's paths. */
int64_t ibc_node_memory_bytes(const char *root);

#endif
