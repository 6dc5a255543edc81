/* A search's state on disk: a part for each rank's lists, and an index that names the parts and
 * the pairs of blocks that are done. The index is replaced last, so a kill at any moment leaves a
 * whole snapshot. Lists are kept by row, so any number of ranks can read them. */
#ifndef IBC_SEARCH_CHECKPOINT_SNAPSHOT_H
#define IBC_SEARCH_CHECKPOINT_SNAPSHOT_H

#include "search/checkpoint/done_pairs.h"
#include "search/ring/ring_search.h"

typedef struct {
    ibc_hunt *hunt;
    char name[48];      /* from the data and the goal; all its files start with this */
    int64_t generation; /* of the snapshot on disk; 0 for none */
    ibc_ledger ledger;
} ibc_snapshots;

/* Collective. Takes up the snapshot of this search, if there is one and it is sound. */
ibc_status ibc_snapshots_resume(ibc_snapshots *snapshots, ibc_hunt *hunt);

/* Collective. */
ibc_status ibc_snapshots_save(ibc_snapshots *snapshots);

/* Local. */
void ibc_snapshots_release(ibc_snapshots *snapshots);

#endif
