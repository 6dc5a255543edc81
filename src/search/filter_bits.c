/* Exact distances between two-valued rows. A column lists the features in which it has the rarer
 * value, and only those are read from the rows' bit slices, 256 rows at a time. */
#include "search/worker.h"

#include "base/numbers.h"

enum { LANES = 16, LINE_SLICES = 64 / sizeof(ibc_bit_slice) };

typedef struct {
    int64_t starts[IBC_CLUSTER_ROWS + 1];
    uint16_t features[];
} space;

static int64_t space_bytes(const ibc_plan *plan)
{
    return (int64_t)sizeof(space) + ibc_round_up(plan->storage.features, IBC_BITS_BATCH) *
                                        IBC_CLUSTER_ROWS * (int64_t)sizeof(uint16_t);
}

static const ibc_bit_slice *slices_of(const ibc_side *side, const ibc_plan *plan)
{
    return side->block->slices + side->first / IBC_CLUSTER_ROWS * (plan->storage.features + 1);
}

static void take_columns(ibc_worker *worker)
{
    space *s = worker->space;
    const ibc_side *side = &worker->columns;
    int64_t ends[IBC_CLUSTER_ROWS] = {0}, features = worker->plan->storage.features;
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

static void filter(ibc_worker *worker)
{
    const space *s = worker->space;
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    double gap = worker->plan->storage.two_value_gap;
    float set_bits[IBC_CLUSTER_ROWS] = {0}, differing[IBC_CLUSTER_ROWS] = {0};
    for (int row = 0; row < rows->count; row++)
        set_bits[row] = (float)rows->block->moments[rows->first + row].squares;
    const ibc_bit_slice *slices = slices_of(rows, worker->plan);
    int64_t stride = worker->plan->storage.features + 1, share = stride / IBC_CLUSTER_ROWS;
    bool has_next = rows->first + IBC_CLUSTER_ROWS < rows->block->header->count;
    for (int column = 0; column < columns->count; column++) {
        /* The next cluster of rows is fetched meanwhile, a share for each column. */
        for (int64_t f = column * share; has_next && f < (column + 1) * share; f += LINE_SLICES)
            __builtin_prefetch(slices + stride + f, 0, 2);
        uint16_t shared[IBC_CLUSTER_ROWS];
        worker->plan->kernel->routines->count_shared_bits(
            slices, s->features + s->starts[column],
            (int)(s->starts[column + 1] - s->starts[column]), shared);
        float own_bits = (float)columns->block->moments[columns->first + column].squares;
        int first = worker->is_diagonal ? column + 1 : 0, passed = 0;
        for (int row = first; row < rows->count; row++) {
            float reach = ibc_wider(rows->reaches[row], columns->reaches[column]);
            differing[row] = set_bits[row] + own_bits - 2 * (float)shared[row];
            passed += differing[row] <= reach * reach;
        }
        worker->tally.scanned += rows->count - first;
        worker->tally.candidates += passed;
        for (int row = first; passed && row < rows->count; row++) {
            float reach = ibc_wider(rows->reaches[row], columns->reaches[column]);
            if (differing[row] <= reach * reach)
                ibc_worker_offer(worker, row, column, (ibc_entry){differing[row] * gap * gap, 0});
        }
    }
}

const ibc_pair_filter ibc_filter_bits = {space_bytes, take_columns, filter};
