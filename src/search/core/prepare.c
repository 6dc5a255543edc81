#include "search/core/prepare.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "dataset/sparse_rows.h"
#include "frame/order.h"
#include "frame/projection.h"
#include "search/core/filter.h"

#include <stdlib.h>
#include <string.h>

enum { ORDER_AXES = 16 };

/* A key for sorting points holds, from the top: the group, the label and the slot. */
enum { SLOT_BITS = 27, LABEL_BITS = 24, GROUP_SHIFT = SLOT_BITS + LABEL_BITS };
_Static_assert(IBC_MAX_BLOCK_ROWS <= 1 << SLOT_BITS, "a slot fits in a key");

typedef struct {
    ibc_block *block;
    const ibc_nearest *nearest;
    const ibc_plan *plan;
    const ibc_goal *goal;
    const ibc_row_set *rows;
    const ibc_fetcher *fetcher;
    int threads;
    int64_t count;
    ibc_projection *projections; /* one a thread, if the plan has axes */
    float *places;               /* the coordinates by which the points are ordered */
    int place_axes;
} job;

static float *coordinates_of(const ibc_block *block)
{
    return block->format->arrays[0].kind == IBC_COORDINATES ? block->arrays[0] : NULL;
}

/* Eight bytes a point, which are free until the labels and reaches that lie there are set. */
static void *scratch_of(const job *j)
{
    return j->block->labels;
}

static int64_t long_place(const job *j, int64_t slot)
{
    int64_t row = j->rows->rows ? j->rows->rows[slot] : j->rows->first_row + slot;
    return ibc_place_among(j->goal->long_rows, j->goal->long_count, row);
}

static bool seeks_neighbors(const job *j, int64_t slot)
{
    return j->goal->k > 0 &&
           (!j->rows->anchors || j->rows->anchors[slot] || long_place(j, slot) >= 0);
}

static bool seeks_other_class(const job *j, int64_t slot)
{
    return j->goal->k > 0 || !j->rows->anchors || j->rows->anchors[slot];
}

/* Points are ordered group by group, and a group lies within one section. Two buckets have nothing
 * to tell each other if neither seeks neighbours and they share a label. So anchors are kept
 * together, or where no point seeks neighbours, each half of the labels. */
static uint64_t group_of(const job *j, int64_t slot)
{
    const ibc_row_set *rows = j->rows;
    bool comes_first = j->goal->k > 0 ? seeks_neighbors(j, slot)
                                      : rows->labels && rows->labels[slot] < j->goal->classes / 2;
    return 2 * (uint64_t)(rows->sections ? rows->sections[slot] : 0) + !comes_first;
}

/* Gives each position a slot. Rows that are to be fetched keep their order within a group, which
 * is the cheapest to read. Points that will have no order in space are sorted by label, since
 * between points of one label a wide margin does not widen the filter. */
static void list_points(job *j)
{
    const ibc_row_set *rows = j->rows;
    bool by_label = rows->labels && j->plan->frame.axes == 0 && j->block->values, ascend = true;
    uint64_t *keys = scratch_of(j);
    for (int64_t slot = 0; slot < rows->count; slot++) {
        if (rows->repeat_gaps && rows->repeat_gaps[slot])
            continue;
        uint64_t label = by_label ? (uint64_t)rows->labels[slot] % (1 << LABEL_BITS) : 0;
        keys[j->count] = group_of(j, slot) << GROUP_SHIFT | label << SLOT_BITS | (uint64_t)slot;
        ascend = ascend && (j->count == 0 || keys[j->count - 1] < keys[j->count]);
        j->count++;
    }
    if (!ascend)
        ibc_sort_keys(keys, j->count);
    for (int64_t at = 0; at < j->count; at++)
        j->block->offsets[at] = (int32_t)(keys[at] % (1 << SLOT_BITS));
    *j->block->header = (ibc_block_header){j->count, .first_row = rows->first_row};
    j->block->rows = rows->rows;
}

/* Encodes the points from `first`, whose rows are in the block or else at `fetched`. */
static void encode_points(void *user, int64_t first, int count, const uint8_t *fetched)
{
    const job *j = user;
    const ibc_plan *plan = j->plan;
    const uint8_t *rows[IBC_PROJECT_ROWS] = {0};
    for (int i = 0; i < count; i++)
        rows[i] =
            fetched ? fetched + i * plan->storage.row_bytes : ibc_block_values(j->block, first + i);
    ibc_projection *projection = j->projections ? &j->projections[omp_get_thread_num()] : NULL;
    if (projection)
        ibc_project_rows(&plan->frame, rows, count, projection);
    for (int64_t i = 0, at = first; i < count; i++, at++) {
        ibc_row_to_encode row = {.values = rows[i]};
        if (projection) {
            row.coordinates = projection->coordinates + i * plan->frame.axes;
            row.squares = projection->squares[i];
            memcpy(j->places + at * j->place_axes, row.coordinates,
                   (size_t)j->place_axes * sizeof(float));
        }
        if (j->block->checksums)
            j->block->checksums[at] = ibc_row_checksum(plan, rows[i]);
        if (plan->filter->encode)
            plan->filter->encode(plan, &row, j->block, at);
    }
}

static void encode_sparse(void *user, int64_t at, const ibc_packed_row *row)
{
    const job *j = user;
    j->plan->filter->encode(j->plan, &(ibc_row_to_encode){.nonzero = &row->nonzero}, j->block, at);
}

static ibc_status encode_all(job *j)
{
    int step = j->projections ? j->projections->capacity : IBC_LEAF_ROWS;
    if (j->block->values) {
#pragma omp parallel for schedule(dynamic, IBC_LEAF_ROWS / step + 1) num_threads(j->threads)
        for (int64_t first = 0; first < j->count; first += step)
            encode_points(j, first, (int)ibc_min(step, j->count - first), NULL);
        return IBC_OK;
    }
    int64_t *rows = scratch_of(j);
    for (int64_t at = 0; at < j->count; at++)
        rows[at] = ibc_block_row(j->block, at);
    const ibc_shard *shard = j->fetcher->points->shard;
    if (j->block->runs && shard->reads_sparse && shard->conversion.unit == 1)
        return ibc_visit_sparse(j->fetcher->points->source, rows, 0, j->count, encode_sparse, j);
    return ibc_fetch_each(j->fetcher, &(ibc_fetch_list){rows, j->count, step, encode_points, j},
                          j->threads);
}

/* Moves the items that have been filled so far. A filter's later arrays tend
 * to be its larger ones, so the threads start on those. */
static ibc_status move_into_order(const job *j, const ibc_placing *placings)
{
    const ibc_block *block = j->block;
    int64_t flag_bytes = ibc_divide_up(j->count, 8);
    uint8_t *flags = ibc_allocate(flag_bytes, IBC_BLOCK_ARRAYS);
    if (!flags)
        return IBC_ERROR_MEMORY;
#pragma omp parallel for schedule(dynamic) num_threads(j->threads)
    for (int i = IBC_BLOCK_ARRAYS - 1; i >= 0; i--) {
        ibc_block_array array = block->format->arrays[i];
        bool is_filled = i < IBC_MAX_FILTER_ARRAYS || block->arrays[i] == block->offsets ||
                         block->arrays[i] == block->checksums;
        if (block->arrays[i] && is_filled && array.kind != IBC_FOR_EACH_BUCKET)
            ibc_order_apply(block->arrays[i], array.item_bytes, placings, j->count,
                            flags + i * flag_bytes);
    }
    free(flags);
    return IBC_OK;
}

static ibc_status order_in_space(const job *j)
{
    const int32_t *offsets = j->block->offsets;
    ibc_placing *placings = scratch_of(j);
    for (int64_t i = 0; i < j->count; i++)
        placings[i].index = (int32_t)i;
    for (int64_t first = 0, end = 1; first < j->count; first = end++) {
        uint64_t group = group_of(j, offsets[first]);
        while (end < j->count && group_of(j, offsets[end]) == group)
            end++;
        ibc_order_in_space(j->places, j->place_axes, placings, first, end, j->threads);
    }
    return move_into_order(j, placings);
}

static ibc_status project_and_order(job *j)
{
    float *kept = coordinates_of(j->block);
    j->place_axes = kept ? j->plan->frame.axes : (int)ibc_min(j->plan->frame.axes, ORDER_AXES);
    j->places = kept ? kept : ibc_allocate_bulk(j->count * j->place_axes, sizeof(float));
    j->projections = ibc_projections_create(&j->plan->frame, j->threads);
    ibc_status status = j->places && j->projections ? encode_all(j) : IBC_ERROR_MEMORY;
    if (status == IBC_OK)
        status = order_in_space(j);
    if (!kept)
        free(j->places);
    free(j->projections);
    return status;
}

int64_t ibc_block_preparing_bytes(const ibc_block_format *format)
{
    bool has_places = format->plan->frame.axes > 0 && format->arrays[0].kind != IBC_COORDINATES;
    return has_places ? ORDER_AXES * sizeof(float) : 0;
}

/* From [point][axis] to [axis][point]. */
static void transpose_leaf(float *leaf, int axes, int count)
{
    float points[IBC_LEAF_ROWS * IBC_ORDER_MAX_AXES];
    memcpy(points, leaf, (size_t)count * axes * sizeof(float));
    for (int axis = 0; axis < axes; axis++)
        for (int i = 0; i < IBC_LEAF_ROWS; i++)
            *leaf++ = points[(i < count ? i : 0) * axes + axis];
}

static int32_t label_at(const job *j, int64_t position)
{
    const ibc_row_set *rows = j->rows;
    int64_t slot = j->block->offsets[position], row = ibc_block_row(j->block, position);
    if (rows->targets)
        return ibc_targets_label(j->goal->targets, row, rows->targets + slot * rows->target_width);
    return rows->labels ? ibc_goal_label(j->goal, row, rows->labels[slot]) : 0;
}

static void fill_bucket(const job *j, int64_t bucket)
{
    ibc_block *block = j->block;
    int64_t first = bucket * IBC_BUCKET_ROWS, end = ibc_min(first + IBC_BUCKET_ROWS, j->count);
    for (int64_t at = first; coordinates_of(block) && at < end; at += IBC_LEAF_ROWS)
        transpose_leaf(coordinates_of(block) + at * j->place_axes, j->place_axes,
                       (int)ibc_min(IBC_LEAF_ROWS, end - at));
    for (int64_t at = first; at < end; at++) {
        int64_t slot = block->offsets[at];
        block->labels[at] = label_at(j, at);
        for (int64_t i = 0, width = j->rows->target_width; i < width; i++)
            block->targets[at * width + i] = j->rows->targets[slot * width + i];
        block->reaches[at] = seeks_neighbors(j, slot) ? INFINITY : IBC_NO_REACH;
        if (block->other_reaches)
            block->other_reaches[at] = seeks_other_class(j, slot) ? INFINITY : IBC_NO_REACH;
        if (block->long_places)
            block->long_places[at] = (int32_t)long_place(j, slot);
        ibc_reaches_from_lists(j->nearest, (ibc_point){block, at});
    }
    ibc_block_finish_bucket(block, bucket);
}

ibc_status ibc_block_prepare(ibc_block *block, const ibc_nearest *nearest, const ibc_row_set *rows,
                             const ibc_fetcher *fetcher, int threads)
{
    job j = {block, nearest, nearest->plan, nearest->goal, rows, fetcher, .threads = threads};
    list_points(&j);
    if (j.plan->frame.axes > 0)
        IBC_TRY(project_and_order(&j));
    else if (j.plan->filter->encode)
        IBC_TRY(encode_all(&j));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (int64_t bucket = 0; bucket < ibc_block_buckets(block); bucket++)
        fill_bucket(&j, bucket);
    return IBC_OK;
}
