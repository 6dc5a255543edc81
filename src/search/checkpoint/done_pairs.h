/* Which pairs of blocks have been searched. Blocks are numbered across all the shards. */
#ifndef IBC_SEARCH_CHECKPOINT_DONE_PAIRS_H
#define IBC_SEARCH_CHECKPOINT_DONE_PAIRS_H

#include <ibc/status.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t blocks;
    int64_t *starts; /* blocks + 1 rows */
    uint8_t *bits;   /* the lower triangle */
} ibc_done_pairs;

int64_t ibc_done_pairs_bytes(int64_t blocks); /* of `bits` */

/* The caller fills in `starts`. */
ibc_status ibc_done_pairs_allocate(ibc_done_pairs *done, int64_t blocks);
void ibc_done_pairs_release(ibc_done_pairs *done);

/* A table that was never allocated has nothing done and ignores marks. */
bool ibc_done_pairs_is_done(const ibc_done_pairs *done, int64_t a, int64_t b);
void ibc_done_pairs_mark(ibc_done_pairs *done, int64_t a, int64_t b);

/* Marks the pairs that lie wholly within what `earlier`, a table of other blocks over the same
 * rows, has done. Returns their share of all pairs of blocks. */
double ibc_done_pairs_inherit(ibc_done_pairs *done, const ibc_done_pairs *earlier);

#endif
