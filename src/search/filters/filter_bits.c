/* Exact distances between two-valued rows. A column lists the features in which it has the rarer
 * value, and only those are read from the rows' bit slices, 256 rows at a time. */
#include "base/numbers.h"
#include "frame/fit.h"
#include "search/plan/choice.h"

#include <string.h>

enum { MAX_FEATURES = 65500 }; /* features and counts are 16-bit numbers */
enum { LANES = 16, LINE_SLICES = 64 / sizeof(ibc_bit_slice) };

/* How many bits each point has set, and each bucket's slices: one a feature, then one of zeros. */
enum { SET_BITS, SLICES };

typedef struct {
    int64_t starts[IBC_BUCKET_ROWS + 1];
    uint16_t features[];
} space;

static bool serves(const ibc_storage *storage)
{
    return storage->two_value_gap > 0 && storage->features <= MAX_FEATURES;
}

static void forecast(ibc_choice *choice)
{
    ibc_plan plan = *choice->plan;
    plan.frame.gain = 1.0 / plan.storage.two_value_gap;
    plan.row_need = IBC_NEEDS_NO_ROWS;
    double set_bits =
        ibc_frame_fit_background(&choice->plan->frame, choice->rows, choice->row_count);
    ibc_choice_offer(choice, &plan, 2.5 + set_bits / 130);
}

/* Other forecasts may have moved the centre since. */
static void adopt(ibc_choice *choice)
{
    ibc_frame_fit_background(&choice->plan->frame, choice->rows, choice->row_count);
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    arrays[SET_BITS] = (ibc_block_array){IBC_FOR_EACH_POINT, sizeof(uint16_t)};
    arrays[SLICES] = (ibc_block_array){IBC_FOR_EACH_BUCKET, (plan->storage.features + 1) *
                                                                (int64_t)sizeof(ibc_bit_slice)};
}

static void flag_differences(const uint8_t *values, const uint8_t *background, int count, int bit,
                             uint8_t *restrict flags)
{
    uint8_t mask = (uint8_t)(1U << bit);
    for (int f = 0; f < count; f++)
        flags[f] |= (uint8_t)(-(values[f] != background[f]) & mask);
}

/* Fills features + 1 slices, the last with zeros. A set bit differs from the centre. */
static void slice_rows(const ibc_plan *plan, const uint8_t *const *rows, int count,
                       ibc_bit_slice *slices)
{
    enum { RUN = 1024 };
    int64_t features = plan->storage.features;
    for (int64_t first = 0; first < features; first += RUN) {
        int width = (int)ibc_min(RUN, features - first);
        uint8_t background[RUN];
        for (int f = 0; f < width; f++)
            background[f] = (uint8_t)plan->frame.center[first + f];
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t bits[2][RUN] = {0};
            for (int row = lane; row < count; row += LANES)
                flag_differences(rows[row] + first, background, width, row / LANES % 8,
                                 bits[row / LANES / 8]);
            for (int f = 0; f < width; f++)
                slices[first + f].lanes[lane] = (uint16_t)(bits[0][f] | bits[1][f] << 8);
        }
    }
    slices[features] = (ibc_bit_slice){0};
}

static void finish_bucket(const ibc_plan *plan, ibc_block *block, int64_t first, int count)
{
    const uint8_t *rows[IBC_BUCKET_ROWS] = {0};
    for (int i = 0; i < count; i++)
        rows[i] = ibc_block_values(block, first + i);
    int64_t features = plan->storage.features;
    ibc_bit_slice *slices = ibc_block_item(block, SLICES, first / IBC_BUCKET_ROWS);
    uint16_t *totals = ibc_block_item(block, SET_BITS, first);
    slice_rows(plan, rows, count, slices);
    enum { RUN = 32 * IBC_BITS_BATCH };
    for (int i = 0; i < count; i++)
        totals[i] = 0;
    for (int64_t start = 0; start < features; start += RUN) {
        uint16_t listed[RUN], set_bits[IBC_BUCKET_ROWS];
        for (int f = 0; f < RUN; f++)
            listed[f] = (uint16_t)ibc_min(start + f, features);
        plan->kernel->routines->count_shared_bits(slices, listed, RUN, set_bits);
        for (int i = 0; i < count; i++)
            totals[i] += set_bits[i];
    }
}

static int64_t space_bytes(const ibc_plan *plan)
{
    return (int64_t)sizeof(space) + ibc_round_up(plan->storage.features, IBC_BITS_BATCH) *
                                        IBC_BUCKET_ROWS * (int64_t)sizeof(uint16_t);
}

static const ibc_bit_slice *slices_of(const ibc_side *side)
{
    return ibc_block_item(side->block, SLICES, side->bucket);
}

static const uint16_t *set_bits_of(const ibc_side *side)
{
    return ibc_block_item(side->block, SET_BITS, side->first);
}

static void take_columns(ibc_worker *worker)
{
    space *s = worker->space;
    const ibc_side *side = &worker->columns;
    int64_t ends[IBC_BUCKET_ROWS] = {0}, features = worker->plan->storage.features;
    s->starts[0] = 0;
    for (int i = 0; i < side->count; i++) {
        ends[i] = s->starts[i];
        s->starts[i + 1] = ends[i] + ibc_round_up(set_bits_of(side)[i], IBC_BITS_BATCH);
    }
    const ibc_bit_slice *slices = slices_of(side);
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
    uint16_t own_bits = set_bits_of(columns)[column];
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

static void search(ibc_worker *worker)
{
    const space *s = worker->space;
    const ibc_side *rows = &worker->rows;
    row_counts counts = {0};
    for (int row = 0; row < rows->count; row++) {
        counts.set_bits[row] = set_bits_of(rows)[row];
        counts.limits[row] = limit_of(rows->reaches[row]);
    }
    const ibc_bit_slice *slices = slices_of(rows);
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

const ibc_filter ibc_filter_bits = {
    .name = "bits",
    .driver = &ibc_tiled_driver,
    .named_as_kernel = true,
    .serves = serves,
    .forecast = forecast,
    .adopt = adopt,
    .declare_arrays = declare_arrays,
    .finish_bucket = finish_bucket,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
};
