/* A search's state on disk: a part for each rank's lists, and an index that names the parts and
 * the pairs of blocks that are done. The index is replaced last, so a kill at any moment leaves a
 * whole snapshot. Lists are kept by row, so any number of ranks can read them. */
#ifndef IBC_SEARCH_CHECKPOINT_SNAPSHOT_H
#define IBC_SEARCH_CHECKPOINT_SNAPSHOT_H

#include "search/block/nearest.h"
#include "search/checkpoint/done_pairs.h"
#include "search/ring/layout.h"

typedef struct {
    const ibc_points *points;
    ibc_nearest *nearest;
    ibc_list_entry *lists; /* of this rank's rows */

    double resumed_share; /* of the work, which the snapshot had done */
    char name[48];        /* from the data and the goal; all its files start with this */
    int64_t generation;   /* of the snapshot on disk; 0 for none */
    ibc_done_pairs done;
} ibc_snapshots;

/* Collective. Takes up the snapshot of this search, if there is one and it is sound. The first
 * three members are set and the rest are zero. */
ibc_status ibc_snapshots_resume(ibc_snapshots *snapshots, const ibc_layout *layout);

/* Collective. */
ibc_status ibc_snapshots_save(ibc_snapshots *snapshots);

/* Local. */
void ibc_snapshots_release(ibc_snapshots *snapshots);

#endif
