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

int64_t ibc_done_pairs_bytes(int64_t blocks)
{
    return ibc_divide_up(cell(blocks, 0), 8);
}

ibc_status ibc_done_pairs_allocate(ibc_done_pairs *done, int64_t blocks)
{
    done->blocks = blocks;
    done->starts = ibc_allocate(blocks + 1, sizeof *done->starts);
    done->bits = ibc_allocate(ibc_done_pairs_bytes(blocks), 1);
    return done->starts && done->bits ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_done_pairs_release(ibc_done_pairs *done)
{
    free(done->starts);
    free(done->bits);
    *done = (ibc_done_pairs){0};
}

bool ibc_done_pairs_is_done(const ibc_done_pairs *done, int64_t a, int64_t b)
{
    return done->bits && (done->bits[cell(a, b) / 8] >> cell(a, b) % 8 & 1);
}

void ibc_done_pairs_mark(ibc_done_pairs *done, int64_t a, int64_t b)
{
    if (done->bits)
        done->bits[cell(a, b) / 8] |= (uint8_t)(1U << cell(a, b) % 8);
}

typedef struct {
    int64_t first, end;
} span;

/* The earlier blocks that share rows with a block. */
static span overlap(const ibc_done_pairs *done, int64_t block, const ibc_done_pairs *earlier)
{
    int64_t first = done->starts[block], end = done->starts[block + 1];
    if (first == end)
        return (span){0, 0};
    return (span){ibc_run_holding(earlier->starts, (int)earlier->blocks, first),
                  ibc_run_holding(earlier->starts, (int)earlier->blocks, end - 1) + 1};
}

static bool is_covered(const ibc_done_pairs *earlier, span a, span b)
{
    for (int64_t i = a.first; i < a.end; i++)
        for (int64_t j = b.first; j < b.end; j++)
            if (!ibc_done_pairs_is_done(earlier, i, j))
                return false;
    return true;
}

double ibc_done_pairs_inherit(ibc_done_pairs *done, const ibc_done_pairs *earlier)
{
    double count = 0;
    for (int64_t a = 0; a < done->blocks; a++)
        for (int64_t b = 0; b <= a; b++)
            if (is_covered(earlier, overlap(done, a, earlier), overlap(done, b, earlier))) {
                ibc_done_pairs_mark(done, a, b);
                count += a == b ? 1 : 2;
            }
    return count / ((double)done->blocks * (double)done->blocks);
}
