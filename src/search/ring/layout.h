/* How shards are cut into blocks, and how many of those a rank holds. All ranks share one layout.
 */
#ifndef IBC_SEARCH_RING_LAYOUT_H
#define IBC_SEARCH_RING_LAYOUT_H

#include "dataset/points.h"
#include "search/block/block.h"

typedef struct {
    int64_t blocks;       /* in each shard */
    int64_t block_rows;   /* at most */
    int64_t packet_rows;  /* 0 on a single rank */
    int64_t panel_blocks; /* a visitor meets this many of a rank's blocks at a time */
    int64_t pace_blocks;  /* or within a shard, this many: a few seconds' work */
    int64_t value_slots;  /* blocks whose rows are in memory; fewer than `blocks` when streaming */
    bool keeps_encodings; /* every block stays encoded, even while its rows are not in memory */
    int64_t memory_bytes; /* what a rank will take, the libraries aside */
} ibc_layout;

typedef struct {
    const char *name;
    int64_t rows;
    int64_t shard_rows; /* the largest shard's */
    int64_t sample_bytes;
    int ranks;
    int threads; /* the same on every rank */
} ibc_job_size;

/* Local, and a pure function of its arguments. */
ibc_status ibc_layout_choose(const ibc_plan *plan, const ibc_goal *goal,
                             const ibc_execution *execution, const ibc_job_size *size,
                             ibc_layout *layout);

/* The first row of a rank's block. */
int64_t ibc_layout_block_start(const ibc_layout *layout, const int64_t *shard_starts, int rank,
                               int64_t block);

#endif
