#include "search/checkpoint/done_pairs.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "parallel/route.h"

#include <stdlib.h>

static int64_t cell(int64_t a, int64_t b)
{
    int64_t row = ibc_max(a, b);
    return row * (row + 1) / 2 + ibc_min(a, b);
}

int64_t ibc_ledger_bytes(int64_t blocks)
{
    return ibc_divide_up(cell(blocks, 0), 8);
}

ibc_status ibc_ledger_allocate(ibc_ledger *ledger, int64_t blocks)
{
    ledger->blocks = blocks;
    ledger->starts = ibc_allocate(blocks + 1, sizeof *ledger->starts);
    ledger->bits = ibc_allocate(ibc_ledger_bytes(blocks), 1);
    return ledger->starts && ledger->bits ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_ledger_release(ibc_ledger *ledger)
{
    free(ledger->starts);
    free(ledger->bits);
    *ledger = (ibc_ledger){0};
}

bool ibc_ledger_is_done(const ibc_ledger *ledger, int64_t a, int64_t b)
{
    return ledger->bits && (ledger->bits[cell(a, b) / 8] >> cell(a, b) % 8 & 1);
}

void ibc_ledger_mark(ibc_ledger *ledger, int64_t a, int64_t b)
{
    if (ledger->bits)
        ledger->bits[cell(a, b) / 8] |= (uint8_t)(1U << cell(a, b) % 8);
}

typedef struct {
    int64_t first, end;
} span;

/* The earlier blocks that share rows with a block. */
static span overlap(const ibc_ledger *ledger, int64_t block, const ibc_ledger *earlier)
{
    int64_t first = ledger->starts[block], end = ledger->starts[block + 1];
    if (first == end)
        return (span){0, 0};
    return (span){ibc_run_holding(earlier->starts, (int)earlier->blocks, first),
                  ibc_run_holding(earlier->starts, (int)earlier->blocks, end - 1) + 1};
}

static bool is_covered(const ibc_ledger *earlier, span a, span b)
{
    for (int64_t i = a.first; i < a.end; i++)
        for (int64_t j = b.first; j < b.end; j++)
            if (!ibc_ledger_is_done(earlier, i, j))
                return false;
    return true;
}

double ibc_ledger_inherit(ibc_ledger *ledger, const ibc_ledger *earlier)
{
    double done = 0;
    for (int64_t a = 0; a < ledger->blocks; a++)
        for (int64_t b = 0; b <= a; b++)
            if (is_covered(earlier, overlap(ledger, a, earlier), overlap(ledger, b, earlier))) {
                ibc_ledger_mark(ledger, a, b);
                done += a == b ? 1 : 2;
            }
    return done / ((double)ledger->blocks * (double)ledger->blocks);
}
