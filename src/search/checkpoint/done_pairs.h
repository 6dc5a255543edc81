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
} ibc_ledger;

int64_t ibc_ledger_bytes(int64_t blocks); /* of `bits` */

/* The caller fills in `starts`. */
ibc_status ibc_ledger_allocate(ibc_ledger *ledger, int64_t blocks);
void ibc_ledger_release(ibc_ledger *ledger);

/* A ledger that was never allocated has nothing done and ignores marks. */
bool ibc_ledger_is_done(const ibc_ledger *ledger, int64_t a, int64_t b);
void ibc_ledger_mark(ibc_ledger *ledger, int64_t a, int64_t b);

/* Marks the pairs that lie wholly within what `earlier`, a ledger of other blocks over the same
 * rows, has done. Returns their share of all pairs of blocks. */
double ibc_ledger_inherit(ibc_ledger *ledger, const ibc_ledger *earlier);

#endif
