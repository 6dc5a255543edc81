/* Exact distances between two-valued rows. A column lists the features in which it has the rarer
 * value, and only those are read from the rows' bit slices, 256 rows at a time. */
#include "search/block/worker.h"

#include "base/numbers.h"

#include <string.h>

enum { LANES = 16, LINE_SLICES = 64 / sizeof(ibc_bit_slice) };

typedef struct {
    int64_t starts[IBC_BUCKET_ROWS + 1];
    uint16_t features[];
} space;

static int64_t space_bytes(const ibc_plan *plan)
{
    return (int64_t)sizeof(space) + ibc_round_up(plan->storage.features, IBC_BITS_BATCH) *
                                        IBC_BUCKET_ROWS * (int64_t)sizeof(uint16_t);
}

static const ibc_bit_slice *slices_of(const ibc_side *side, const ibc_plan *plan)
{
    return side->block->slices + side->first / IBC_BUCKET_ROWS * (plan->storage.features + 1);
}

static void take_columns(ibc_worker *worker)
{
    space *s = worker->space;
    const ibc_side *side = &worker->columns;
    int64_t ends[IBC_BUCKET_ROWS] = {0}, features = worker->plan->storage.features;
    s->starts[0] = 0;
    for (int i = 0; i < side->count; i++) {
        ends[i] = s->starts[i];
        s->starts[i + 1] =
            ends[i] + ibc_round_up(side->block->moments[side->first + i].squares, IBC_BITS_BATCH);
    }
    const ibc_bit_slice *slices = slices_of(side, worker->plan);
    for (int64_t f = 0; f < features; f++)
        for (int first = 0; first < LANES; first += 4) {
            const uint16_t *lanes = slices[f].lanes + first;
            uint64_t bits = lanes[0] | (uint64_t)lanes[1] << 16 | (uint64_t)lanes[2] << 32 |
                            (uint64_t)lanes[3] << 48;
            for (; bits; bits &= bits - 1) {
                int bit = __builtin_ctzll(bits);
                s->features[ends[bit % LANES * LANES + first + bit / LANES]++] = (uint16_t)f;
            }
        }
    for (int i = 0; i < side->count; i++)
        while (ends[i] < s->starts[i + 1])
            s->features[ends[i]++] = (uint16_t)features; /* the slice of zeros */
}

typedef struct {
    uint16_t set_bits[IBC_BUCKET_ROWS];
    uint16_t limits[IBC_BUCKET_ROWS];
} row_counts;

/* The most bits in which a pair within the reach can differ. */
static uint16_t limit_of(float reach)
{
    return reach * reach < UINT16_MAX ? (uint16_t)(reach * reach) : UINT16_MAX;
}

static void offer_column(ibc_worker *worker, int column, row_counts *counts, const uint16_t *shared)
{
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    double gap = worker->plan->storage.two_value_gap;
    uint16_t own_bits = (uint16_t)columns->block->moments[columns->first + column].squares;
    uint16_t limit = limit_of(columns->reaches[column]), differing[IBC_BUCKET_ROWS];
    uint8_t passes[IBC_BUCKET_ROWS];
    for (int row = 0; row < IBC_BUCKET_ROWS; row++) {
        differing[row] = (uint16_t)(counts->set_bits[row] + own_bits - 2 * shared[row]);
        passes[row] = (differing[row] <= limit) | (differing[row] <= counts->limits[row]);
    }
    int first = worker->is_diagonal ? column + 1 : 0;
    worker->tally.scanned += rows->count - first;
    const uint8_t *end = passes + rows->count;
    for (const uint8_t *at = passes + first; (at = memchr(at, 1, (size_t)(end - at))); at++) {
        int row = (int)(at - passes);
        worker->tally.candidates++;
        if (differing[row] > limit && differing[row] > counts->limits[row])
            continue;
        ibc_worker_offer(worker, row, column, (ibc_list_entry){differing[row] * gap * gap, 0});
        limit = limit_of(columns->reaches[column]);
        counts->limits[row] = limit_of(rows->reaches[row]);
    }
}

static void filter(ibc_worker *worker)
{
    const space *s = worker->space;
    const ibc_side *rows = &worker->rows;
    row_counts counts = {0};
    for (int row = 0; row < rows->count; row++) {
        counts.set_bits[row] = (uint16_t)rows->block->moments[rows->first + row].squares;
        counts.limits[row] = limit_of(rows->reaches[row]);
    }
    const ibc_bit_slice *slices = slices_of(rows, worker->plan);
    int64_t stride = worker->plan->storage.features + 1, share = stride / IBC_BUCKET_ROWS;
    bool has_next = rows->first + IBC_BUCKET_ROWS < rows->block->header->count;
    for (int column = 0; column < worker->columns.count; column++) {
        /* The next bucket of rows is fetched meanwhile, a share for each column. */
        for (int64_t f = column * share; has_next && f < (column + 1) * share; f += LINE_SLICES)
            __builtin_prefetch(slices + stride + f, 0, 2);
        uint16_t shared[IBC_BUCKET_ROWS];
        worker->plan->kernel->routines->count_shared_bits(
            slices, s->features + s->starts[column],
            (int)(s->starts[column + 1] - s->starts[column]), shared);
        offer_column(worker, column, &counts, shared);
    }
}

const ibc_pair_filter ibc_filter_bits = {space_bytes, take_columns, filter};
