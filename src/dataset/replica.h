/* A copy, on every rank, of rows that are shared out among the ranks' memories. */
#ifndef IBC_DATASET_REPLICA_H
#define IBC_DATASET_REPLICA_H

#include "parallel/team.h"
#include "source/source.h"

/* Collective. The source must have shard_starts. The replica has only its name, scale and values.
 * Close it even on failure. */
ibc_status ibc_replica_make(const ibc_team *team, ibc_source *source, ibc_source **replica);

#endif
