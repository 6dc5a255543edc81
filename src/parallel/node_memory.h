/* How much of a node's memory a job may use. */
#ifndef IBC_PARALLEL_NODE_MEMORY_H
#define IBC_PARALLEL_NODE_MEMORY_H

#include <stdint.h>

/* Local. The least of Slurm's limit, the cgroup's and what is free. `root` is prefixed to the
 * system's paths. */
int64_t ibc_node_memory_bytes(const char *root);

#endif
