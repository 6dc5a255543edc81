/* Joining any number of items from each rank, in the order of the ranks. All Collective. */
#ifndef IBC_PARALLEL_GATHER_H
#define IBC_PARALLEL_GATHER_H

#include "parallel/team.h"

/* Gives every rank all the items. It allocates *all. */
ibc_status ibc_team_gather_items(const ibc_team *team, const void *mine, int64_t count,
                                 int item_bytes, void **all, int64_t *total);

/* The same in place: each rank has written its own `count` items where they belong in `all`. There
 * are fewer than 2^31 in all. */
ibc_status ibc_team_complete(const ibc_team *team, void *all, int64_t count, int64_t item_bytes);

/* For rank 0 alone, which has room for the others' items after its own. */
ibc_status ibc_team_collect(const ibc_team *team, void *items, int64_t count, int64_t item_bytes);

#endif
