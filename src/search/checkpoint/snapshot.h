/* A search's state on disk: a part for each rank's rows, with their sections and lists, and an
 * index that names the parts and the pairs of sections that are done. The index is replaced last,
 * so a kill at any moment leaves a whole snapshot. All is kept by row, so a search with any ranks,
 * filter or layout can take it up. */
#ifndef IBC_SEARCH_CHECKPOINT_SNAPSHOT_H
#define IBC_SEARCH_CHECKPOINT_SNAPSHOT_H

#include "dataset/partition.h"
#include "search/checkpoint/snapshot_index.h"
#include "search/ranks/layout.h"

typedef struct {
    const ibc_points *points;
    ibc_snapshot_name name;
    const ibc_partition *partition;
    const ibc_layout *layout;

    /* What was found, until it is taken up. The arrays are for own rows, or NULL if nothing was. */
    ibc_snapshot_index found;
    int32_t *found_sections;
    ibc_list_entry *found_lists;

    int64_t generation;       /* of the snapshot on disk; 0 for none */
    double resumed_share;     /* of the work, which the snapshot had done */
    int32_t *sections;        /* each slot's, within its block; NULL without a checkpoint */
    ibc_done_pairs inherited; /* the same on every rank */
    ibc_done_pairs done;      /* those, and what this rank has marked since */
    bool has_news;            /* it has marked some since the last save */
} ibc_snapshots;

/* Collective. Reads any sound snapshot of this search. Release `snapshots` even on failure. */
ibc_status ibc_snapshots_open(const ibc_points *points, const ibc_goal *goal,
                              ibc_snapshots *snapshots);

/* Collective. Takes up what was found, if anything. It then gives the lists of the partition's
 * slots, for the caller to free, and otherwise leaves them NULL. */
ibc_status ibc_snapshots_resume(ibc_snapshots *snapshots, const ibc_partition *partition,
                                const ibc_layout *layout, ibc_nearest *nearest,
                                ibc_list_entry **lists);

/* Local. A section's number in the tables of done pairs. */
static inline int64_t ibc_section_number(const ibc_layout *layout, int rank, int64_t block,
                                         int64_t section)
{
    return (rank * layout->blocks + block) * layout->sections + section;
}

/* Local. How many of a block's sections lie wholly before a position. */
static inline int64_t ibc_sections_before(const ibc_layout *layout, int64_t position, int64_t end)
{
    return position < end ? position / layout->section_rows : layout->sections;
}

/* Local. Notes that the points of one section have found all that they seek in another. */
static inline void ibc_snapshots_mark(ibc_snapshots *snapshots, int64_t seeker, int64_t target)
{
    snapshots->has_news |= !ibc_done_pairs_has(&snapshots->done, seeker, target);
    ibc_done_pairs_mark(&snapshots->done, seeker, target);
}

/* Collective. Every rank's `nearest` must be the same. */
ibc_status ibc_snapshots_save(ibc_snapshots *snapshots, const ibc_nearest *nearest,
                              const ibc_list_entry *lists);

/* Local. Accepts all zeros. */
void ibc_snapshots_release(ibc_snapshots *snapshots);

#endif
