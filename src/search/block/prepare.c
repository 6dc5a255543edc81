/* Ordering and encoding a block. */
#include "search/block/block.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "search/block/nearest.h"
#include "search/block/order.h"
#include "search/filters/encode.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { SKETCH_ORDER_AXES = 16 };

typedef struct {
    ibc_block *block;
    const ibc_plan *plan;
    const ibc_goal *goal;
    int64_t count;
    int64_t leading; /* points of the kind that comes first */
    int threads;
} job;

static int compare_keys(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

/* Two buckets have nothing to tell each other if neither seeks neighbours and they share a label.
 * So anchors are kept together, or where no point seeks neighbours, each half of the labels. */
static bool comes_first(const ibc_goal *goal, int64_t row)
{
    if (goal->k > 0)
        return ibc_goal_wants_neighbors(goal, row);
    return goal->labels && goal->labels[row] < goal->classes / 2;
}

static void list_points(job *j, int64_t first_row, int64_t row_count)
{
    for (int pass = 0; pass < 2; pass++) {
        j->leading = j->count;
        for (int64_t row = first_row; row < first_row + row_count; row++)
            if (j->goal->repeat_gaps[row] == 0 && comes_first(j->goal, row) == (pass == 0))
                j->block->offsets[j->count++] = (int32_t)(row - first_row);
    }
    *j->block->header = (ibc_block_header){j->count, first_row, 0};
}

/* Within one label, a wide margin need not widen the filter. */
static ibc_status order_by_label(job *j)
{
    if (!j->goal->labels)
        return IBC_OK;
    uint64_t *keys = ibc_allocate(j->count, sizeof *keys);
    if (!keys)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < j->count; i++)
        keys[i] = (uint64_t)(i >= j->leading) << 63 |
                  (uint64_t)j->goal->labels[ibc_block_row(j->block, i)] << 32 |
                  (uint64_t)j->block->offsets[i];
    qsort(keys, (size_t)j->count, sizeof *keys, compare_keys);
    for (int64_t i = 0; i < j->count; i++)
        j->block->offsets[i] = (int32_t)(keys[i] & INT32_MAX);
    free(keys);
    return IBC_OK;
}

static int gather_rows(const job *j, int64_t first, const uint8_t **rows)
{
    int count = (int)ibc_min(IBC_BUCKET_ROWS, j->count - first);
    for (int i = 0; i < count; i++)
        rows[i] = ibc_block_values(j->block, j->plan, first + i);
    return count;
}

/* Encodes the rows from `first`, and leaves in `places` the coordinates that order them. */
static void project_bucket(const job *j, int64_t first, ibc_projection *projection, float *places,
                           int place_axes)
{
    const ibc_plan *plan = j->plan;
    ibc_block *block = j->block;
    const uint8_t *rows[IBC_BUCKET_ROWS] = {0};
    int count = gather_rows(j, first, rows), axes = plan->design.axes;
    int64_t stride = ibc_block_code_stride(plan);
    ibc_project_rows(plan, rows, count, projection);
    for (int64_t i = 0, at = first; i < count; i++, at++) {
        const float *coordinates = projection->coordinates + i * axes;
        double squares = projection->squares[i];
        memcpy(places + at * place_axes, coordinates, (size_t)place_axes * sizeof(float));
        if (plan->design.filter == IBC_FILTER_TREE)
            continue;
        memset(block->codes + at * stride, 0, IBC_BOX_CODES);
        block->slacks[at] =
            ibc_encode_sketch(plan, coordinates, squares, block->codes + at * stride);
        block->fine_slacks[at] = ibc_encode_fine(plan, coordinates, squares,
                                                 block->fines + at * plan->design.fine_depth);
    }
}

static ibc_status move_into_order(const job *j, const ibc_placing *placings)
{
    const ibc_block *block = j->block;
    const struct {
        void *items;
        int64_t bytes;
    } arrays[] = {
        {block->fines, j->plan->design.fine_depth * (int64_t)sizeof(int16_t)},
        {block->coordinates, j->plan->design.axes * (int64_t)sizeof(float)},
        {block->codes, ibc_block_code_stride(j->plan)},
        {block->offsets, sizeof(int32_t)},
        {block->slacks, sizeof(float)},
        {block->fine_slacks, sizeof(float)},
    };
    int64_t moved_bytes = ibc_divide_up(j->count, 8);
    uint8_t *moved = ibc_allocate(moved_bytes, IBC_COUNT_OF(arrays));
    if (!moved)
        return IBC_ERROR_MEMORY;
#pragma omp parallel for schedule(dynamic) num_threads(j->threads)
    for (int i = 0; i < IBC_COUNT_OF(arrays); i++)
        if (arrays[i].items)
            ibc_order_apply(arrays[i].items, arrays[i].bytes, placings, j->count,
                            moved + i * moved_bytes);
    free(moved);
    return IBC_OK;
}

static ibc_status project_and_order(job *j)
{
    float *places = j->block->coordinates, *own_places = NULL;
    int axes = j->plan->design.axes;
    if (!places) {
        axes = (int)ibc_min(axes, SKETCH_ORDER_AXES);
        places = own_places = ibc_allocate_bulk(j->count * axes, sizeof *places);
    }
    ibc_projection *projections = ibc_allocate(j->threads, sizeof *projections);
    ibc_placing *placings = ibc_block_scratch(j->block);
    ibc_status status = IBC_ERROR_MEMORY;
    if (places && projections) {
#pragma omp parallel for schedule(dynamic) num_threads(j->threads)
        for (int64_t first = 0; first < j->count; first += IBC_BUCKET_ROWS)
            project_bucket(j, first, &projections[omp_get_thread_num()], places, axes);
        for (int64_t i = 0; i < j->count; i++)
            placings[i].index = (int32_t)i;
        ibc_order_in_space(places, axes, placings, 0, j->leading, j->threads);
        ibc_order_in_space(places, axes, placings, j->leading, j->count, j->threads);
        status = move_into_order(j, placings);
    }
    free(own_places);
    free(projections);
    return status;
}

static void bound_sketches(const job *j, int64_t first, int count)
{
    ibc_box *boxes = j->block->boxes + first / IBC_LEAF_ROWS;
    int64_t stride = ibc_block_code_stride(j->plan);
    int sums[IBC_BOX_CODES] = {0};
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        memset(boxes[leaf].low, UINT8_MAX, IBC_BOX_CODES);
        memset(boxes[leaf].high, 0, IBC_BOX_CODES);
    }
    for (int i = 0; i < count; i++) {
        const uint8_t *restrict codes = j->block->codes + (first + i) * stride;
        ibc_box *box = &boxes[i / IBC_LEAF_ROWS];
        for (int f = 0; f < IBC_BOX_CODES; f++) {
            box->low[f] = codes[f] < box->low[f] ? codes[f] : box->low[f];
            box->high[f] = codes[f] > box->high[f] ? codes[f] : box->high[f];
            sums[f] += codes[f];
        }
    }
    for (int f = 0; f < IBC_BOX_CODES; f++)
        j->block->buckets[first / IBC_BUCKET_ROWS].centroid[f] = (uint8_t)(sums[f] / count);
}

/* A short leaf is filled up with its first point. */
static void transpose_leaves(const job *j, int64_t first, int count)
{
    int axes = j->plan->design.axes;
    for (int start = 0; start < count; start += IBC_LEAF_ROWS) {
        float *leaf = j->block->coordinates + (first + start) * axes;
        float points[IBC_LEAF_ROWS * IBC_TREE_MAX_AXES];
        int held = (int)ibc_min(IBC_LEAF_ROWS, count - start);
        memcpy(points, leaf, (size_t)held * axes * sizeof(float));
        for (int axis = 0; axis < axes; axis++)
            for (int i = 0; i < IBC_LEAF_ROWS; i++)
                *leaf++ = points[(i < held ? i : 0) * axes + axis];
    }
}

static void slice_bits(const job *j, int64_t first)
{
    const uint8_t *rows[IBC_BUCKET_ROWS] = {0};
    int count = gather_rows(j, first, rows);
    int64_t features = j->plan->storage.features;
    ibc_bit_slice *slices = j->block->slices + first / IBC_BUCKET_ROWS * (features + 1);
    ibc_encode_bits(j->plan, rows, count, slices);
    enum { RUN = 32 * IBC_BITS_BATCH };
    for (int i = 0; i < count; i++)
        j->block->moments[first + i].squares = 0;
    for (int64_t start = 0; start < features; start += RUN) {
        uint16_t listed[RUN], set_bits[IBC_BUCKET_ROWS];
        for (int f = 0; f < RUN; f++)
            listed[f] = (uint16_t)ibc_min(start + f, features);
        j->plan->kernel->routines->count_shared_bits(slices, listed, RUN, set_bits);
        for (int i = 0; i < count; i++)
            j->block->moments[first + i].squares += set_bits[i];
    }
}

static void count_codes(const job *j, int64_t first, int count)
{
    const ibc_plan *plan = j->plan;
    ibc_block *block = j->block;
    for (int64_t at = first; at < first + count; at++) {
        const uint8_t *values = ibc_block_values(block, plan, at);
        uint8_t *codes = block->codes ? block->codes + at * ibc_block_code_stride(plan) : NULL;
        if (plan->design.filter == IBC_FILTER_QUANTIZED)
            block->slacks[at] = ibc_encode_quantized(plan, values, codes);
        plan->kernel->routines->byte_moments(codes ? codes : values, ibc_plan_depth(plan),
                                             &block->moments[at].sum, &block->moments[at].squares);
    }
}

static void finish_bucket(const job *j, int64_t first)
{
    ibc_block *block = j->block;
    int count = (int)ibc_min(IBC_BUCKET_ROWS, j->count - first);
    ibc_bucket *bucket = &block->buckets[first / IBC_BUCKET_ROWS];
    *bucket = (ibc_bucket){.label = ibc_goal_label(j->goal, ibc_block_row(block, first))};
    if (block->slices)
        slice_bits(j, first);
    else if (block->moments)
        count_codes(j, first, count);
    if (block->boxes)
        bound_sketches(j, first, count);
    if (block->coordinates)
        transpose_leaves(j, first, count);
    for (int64_t at = first; at < first + count; at++) {
        block->labels[at] = ibc_goal_label(j->goal, ibc_block_row(block, at));
        if (block->labels[at] != bucket->label)
            bucket->label = IBC_LABEL_MIXED;
        if (block->slacks && block->slacks[at] > bucket->slack)
            bucket->slack = block->slacks[at];
        if (block->fine_slacks && block->fine_slacks[at] > bucket->fine_slack)
            bucket->fine_slack = block->fine_slacks[at];
        ibc_reaches_from_list(block, j->plan, j->goal, at);
    }
}

ibc_status ibc_block_prepare(ibc_block *block, const ibc_plan *plan, const ibc_goal *goal,
                             int64_t first_row, int64_t row_count, int threads)
{
    job j = {.block = block, .plan = plan, .goal = goal, .threads = threads};
    list_points(&j, first_row, row_count);
    IBC_TRY(ibc_filter_screens(plan->design.filter) ? project_and_order(&j) : order_by_label(&j));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t first = 0; first < j.count; first += IBC_BUCKET_ROWS)
        finish_bucket(&j, first);
    return IBC_OK;
}
