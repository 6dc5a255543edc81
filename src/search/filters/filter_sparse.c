/* Rows that are nearly all zeros, kept as their other values. A bucket of columns is indexed by
 * feature, so that a row meets only the values that it shares with them. */
#include "base/numbers.h"
#include "search/plan/choice.h"

#include <string.h>

enum { VALUES, FEATURES, SQUARES };

typedef struct {
    int64_t count;
    const double *values;
    const int32_t *features; /* ascending */
    double squares;
} sparse_row;

static const double LOOKUP_CYCLES = 20, PRODUCT_CYCLES = 3, MERGE_CYCLES = 8;

typedef struct {
    double value;
    int32_t feature, column;
} posting;

/* Room for every column's postings, by slot, and then where each slot's start. */
typedef struct {
    double squares[IBC_BUCKET_ROWS];
    uint64_t slots;
    int64_t *starts;
    posting postings[];
} space;

static bool serves(const ibc_storage *storage)
{
    return storage->lengths;
}

static sparse_row row_of(const ibc_side *side, int index)
{
    const ibc_block *block = side->block;
    ibc_item_run run = block->runs[side->first + index];
    return (sparse_row){run.count, ibc_block_item(block, VALUES, run.first),
                        ibc_block_item(block, FEATURES, run.first),
                        *(double *)ibc_block_item(block, SQUARES, side->first + index)};
}

static void forecast(ibc_choice *choice)
{
    enum { TRIED_ROWS = 32 };
    const ibc_storage *storage = &choice->plan->storage;
    int rows = (int)ibc_min(choice->row_count, TRIED_ROWS);
    double nonzeros = 0, shared = 0, largest = 0;
    for (int64_t f = 0; f < storage->features; f++) {
        int users = 0;
        for (int i = 0; i < rows; i++) {
            double size = fabs(ibc_stored_value(storage, choice->rows[i], f));
            largest = size > largest ? size : largest;
            users += size > 0;
        }
        nonzeros += (double)users / rows;
        shared += (double)users * (users - 1) / (double)ibc_max(1, (int64_t)rows * (rows - 1));
    }
    ibc_plan plan = *choice->plan;
    plan.frame.gain = largest > 0x1p-400 ? ldexp(1, -ilogb(largest)) : 1;
    plan.row_need = IBC_NEEDS_NO_ROWS;
    choice->listing_cost = ibc_cost_of_listing(choice, false, 2 * nonzeros * MERGE_CYCLES);
    ibc_choice_offer(choice, &plan,
                     1 + nonzeros * LOOKUP_CYCLES / IBC_BUCKET_ROWS + shared * PRODUCT_CYCLES);
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    (void)plan;
    arrays[VALUES] = (ibc_block_array){IBC_FOR_EACH_NONZERO, sizeof(double)};
    arrays[FEATURES] = (ibc_block_array){IBC_FOR_EACH_NONZERO, sizeof(int32_t)};
    arrays[SQUARES].item_bytes = sizeof(double);
}

/* The first feature from `f` on whose value is not zero, or else the row's width. */
static int64_t next_nonzero(const ibc_storage *storage, const uint8_t *row, int64_t f)
{
    static const uint8_t ZEROS[512];
    int64_t bytes = storage->row_bytes / storage->features, run = (int64_t)sizeof ZEROS / bytes;
    for (; f < storage->features; f++) {
        while (f % run == 0 && f + run < storage->features &&
               memcmp(row + f * bytes, ZEROS, sizeof ZEROS) == 0)
            f += run;
        if (ibc_stored_value(storage, row, f) != 0)
            break;
    }
    return f;
}

static void encode(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                   int64_t position)
{
    const ibc_storage *storage = &plan->storage;
    const ibc_sparse_row *given = row->nonzero;
    ibc_item_run run = {.count = given ? given->count : 0};
    for (int64_t f = 0; !given && (f = next_nonzero(storage, row->values, f)) < storage->features;
         f++)
        run.count++;
    run.first = __atomic_fetch_add(&block->header->nonzeros, run.count, __ATOMIC_RELAXED);
    /* Only a caller's array that has changed since the first pass could overflow the room. */
    if (run.first + run.count > ibc_most_nonzeros(storage->lengths, block->header->count))
        run = (ibc_item_run){0};
    block->runs[position] = run;
    double *values = ibc_block_item(block, VALUES, run.first), squares = 0;
    int32_t *features = ibc_block_item(block, FEATURES, run.first);
    for (int64_t i = 0, f = 0; i < run.count; i++, f++) {
        features[i] =
            (int32_t)(f = given ? given->columns[i] : next_nonzero(storage, row->values, f));
        values[i] = given ? given->values[i] : ibc_stored_value(storage, row->values, f);
        squares += values[i] * values[i];
    }
    *(double *)ibc_block_item(block, SQUARES, position) = squares;
}

/* The sums of a whole row's distance, in their order, less the terms that are zero. */
static double exact_distance(const ibc_plan *plan, sparse_row a, sparse_row b)
{
    enum { SUMS = IBC_RUNNING_SUMS };
    int64_t whole = plan->storage.features / SUMS * SUMS;
    double sums[2 * SUMS] = {0}; /* the running sums, then the last few terms */
    for (int64_t i = 0, j = 0; i < a.count || j < b.count;) {
        int32_t of_a = i < a.count ? a.features[i] : INT32_MAX;
        int32_t of_b = j < b.count ? b.features[j] : INT32_MAX, f = of_a < of_b ? of_a : of_b;
        bool in_a = of_a == f, in_b = of_b == f;
        double gap = (in_a ? a.values[i] : 0) - (in_b ? b.values[j] : 0);
        sums[f % SUMS + (f >= whole ? SUMS : 0)] += gap * gap;
        i += in_a;
        j += in_b;
    }
    double sum =
        ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
    for (int i = SUMS; i < 2 * SUMS; i++)
        sum += sums[i];
    return sum;
}

static int64_t most_postings(const ibc_plan *plan)
{
    return ibc_most_nonzeros(plan->storage.lengths, IBC_BUCKET_ROWS);
}

/* Features share slots, so that their number costs nothing. */
static uint64_t count_slots(const ibc_plan *plan)
{
    return (uint64_t)ibc_min(2 * plan->storage.features, 4 * most_postings(plan) + 1);
}

static uint64_t slot_of(const space *s, int32_t feature)
{
    const uint32_t golden_section = 0x9E3779B9;
    return (uint32_t)feature * golden_section * s->slots >> 32;
}

static int64_t space_bytes(const ibc_plan *plan)
{
    return (int64_t)sizeof(space) + most_postings(plan) * (int64_t)sizeof(posting) +
           (int64_t)((count_slots(plan) + 1) * sizeof(int64_t));
}

static void take_columns(ibc_worker *worker)
{
    const ibc_side *side = &worker->columns;
    space *s = worker->space;
    int64_t *starts = s->starts = (int64_t *)(s->postings + most_postings(worker->plan));
    s->slots = count_slots(worker->plan);
    memset(starts, 0, (s->slots + 1) * sizeof *starts);
    for (int column = 0; column < side->count; column++) {
        sparse_row row = row_of(side, column);
        for (int64_t i = 0; i < row.count; i++)
            starts[slot_of(s, row.features[i])]++;
    }
    for (uint64_t slot = 0; slot < s->slots; slot++)
        starts[slot + 1] += starts[slot];
    for (int column = side->count - 1; column >= 0; column--) {
        sparse_row row = row_of(side, column);
        s->squares[column] = row.squares;
        for (int64_t i = 0; i < row.count; i++)
            s->postings[--starts[slot_of(s, row.features[i])]] =
                (posting){row.values[i], row.features[i], column};
    }
}

static void search_row(ibc_worker *worker, int index)
{
    const ibc_plan *plan = worker->plan;
    const ibc_side *columns = &worker->columns;
    sparse_row row = row_of(&worker->rows, index);
    const space *s = worker->space;
    double products[IBC_BUCKET_ROWS] = {0};
    for (int64_t i = 0; i < row.count; i++) {
        const int64_t *start = s->starts + slot_of(s, row.features[i]);
        for (const posting *at = s->postings + start[0]; at < s->postings + start[1]; at++)
            products[at->column] += at->feature == row.features[i] ? row.values[i] * at->value : 0;
    }

    double share = 1 - (double)(plan->storage.features + 4) * 0x1p-50;
    double scale = plan->frame.gain * plan->frame.gain;
    int end = ibc_worker_column_end(worker, index);
    worker->tally.scanned += end;
    for (int column = 0; column < end; column++) {
        double bound = ((row.squares + s->squares[column]) * share - 2 * products[column]) * scale;
        double reach = ibc_wider(worker->rows.reaches[index], columns->reaches[column]);
        if (reach < 0 || bound > reach * reach)
            continue;
        worker->tally.candidates++;
        reach = ibc_worker_reach(worker, index, column);
        if (reach < 0 || bound > reach * reach)
            continue;
        worker->tally.settled++;
        ibc_worker_offer(worker, index, column,
                         (ibc_list_entry){exact_distance(plan, row, row_of(columns, column)), 0});
    }
}

static void search(ibc_worker *worker)
{
    for (int index = 0; index < worker->rows.count; index++)
        search_row(worker, index);
}

const ibc_filter ibc_filter_sparse = {
    .name = "sparse",
    .driver = &ibc_tiled_driver,
    .named_as_kernel = true,
    .serves = serves,
    .forecast = forecast,
    .declare_arrays = declare_arrays,
    .encode = encode,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
};
