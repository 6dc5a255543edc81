/* The memory of blocks and packets. */
#include "search/core/block.h"

#include "base/memory.h"
#include "search/core/filter.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

/* The reaches follow the labels, so that ordering can borrow the two as one stretch of memory. */
enum {
    OFFSETS = IBC_MAX_FILTER_ARRAYS,
    LABELS,
    REACHES,
    OTHER_REACHES,
    TARGETS,
    LONG_PLACES,
    CHECKSUMS,
    RUNS,
    BUCKETS,
    END
};
_Static_assert((int)END == (int)IBC_BLOCK_ARRAYS, "every array is counted");

ibc_block_format ibc_block_format_of(const ibc_plan *plan, const ibc_goal *goal,
                                     ibc_row_policy policy)
{
    bool fetches = !policy.are_held && plan->row_need == IBC_NEEDS_ROWS_LATER;
    ibc_block_format format = {
        plan, goal,
        .arrays = {[OFFSETS].item_bytes = sizeof(int32_t),
                   [LABELS].item_bytes = sizeof(int32_t),
                   [REACHES].item_bytes = sizeof(float),
                   [OTHER_REACHES].item_bytes = goal->other_class ? sizeof(float) : 0,
                   [TARGETS].item_bytes = ibc_goal_target_width(goal) * (int64_t)sizeof(double),
                   [LONG_PLACES].item_bytes = goal->long_count ? sizeof(int32_t) : 0,
                   [CHECKSUMS].item_bytes = fetches ? sizeof(uint32_t) : 0,
                   [BUCKETS] = {IBC_FOR_EACH_BUCKET, sizeof(ibc_bucket)}},
        .packet_row_bytes = policy.travel == IBC_ROWS_STAY ? 0 : plan->storage.row_bytes};
    if (plan->filter->declare_arrays)
        plan->filter->declare_arrays(plan, format.arrays);
    for (int i = 0; i < IBC_MAX_FILTER_ARRAYS; i++)
        if (format.arrays[i].kind == IBC_FOR_EACH_NONZERO)
            format.arrays[RUNS].item_bytes = sizeof(ibc_item_run);
    return format;
}

static int64_t count_items(const ibc_block *block, ibc_array_kind kind, int64_t points)
{
    if (kind == IBC_FOR_EACH_NONZERO)
        return ibc_most_nonzeros(block->format->plan->storage.lengths, points);
    if (kind == IBC_FOR_EACH_BUCKET)
        return ibc_divide_up(points, IBC_BUCKET_ROWS);
    return kind == IBC_COORDINATES ? ibc_round_up(points, IBC_LEAF_ROWS) : points;
}

/* Returns the bytes that `count` points take, and points the arrays into any buffer. */
static int64_t lay_out(ibc_block *block, int64_t count)
{
    int64_t used = ALIGNMENT;
    for (int i = 0; i < IBC_BLOCK_ARRAYS; i++) {
        ibc_block_array array = block->format->arrays[i];
        block->arrays[i] = block->buffer && array.item_bytes ? block->buffer + used : NULL;
        used += ibc_round_up(count_items(block, array.kind, count) * array.item_bytes, ALIGNMENT);
    }
    block->offsets = block->arrays[OFFSETS];
    block->labels = block->arrays[LABELS];
    block->reaches = block->arrays[REACHES];
    block->other_reaches = block->arrays[OTHER_REACHES];
    block->targets = block->arrays[TARGETS];
    block->long_places = block->arrays[LONG_PLACES];
    block->checksums = block->arrays[CHECKSUMS];
    block->runs = block->arrays[RUNS];
    block->buckets = block->arrays[BUCKETS];
    if (!block->is_packet)
        return used;
    int64_t numbers = ibc_round_up(count * (int64_t)sizeof *block->rows, ALIGNMENT);
    if (block->buffer) {
        block->rows = (const int64_t *)(block->buffer + used);
        block->row_room = block->buffer + used + numbers;
    }
    return used + numbers + ibc_round_up(count * block->format->packet_row_bytes, ALIGNMENT);
}

int64_t ibc_block_bytes(const ibc_block_format *format, int64_t capacity, bool is_packet)
{
    ibc_block empty = {.format = format, .is_packet = is_packet};
    return lay_out(&empty, capacity) + IBC_OVERREAD_BYTES;
}

ibc_status ibc_block_allocate(ibc_block *block, const ibc_block_format *format, int64_t capacity,
                              bool is_packet)
{
    *block =
        (ibc_block){.format = format,
                    .is_packet = is_packet,
                    .buffer = ibc_allocate_bulk(ibc_block_bytes(format, capacity, is_packet), 1),
                    .row_bytes = format->plan->storage.row_bytes};
    if (!block->buffer)
        return IBC_ERROR_MEMORY;
    block->header = (ibc_block_header *)block->buffer;
    *block->header = (ibc_block_header){0};
    lay_out(block, capacity);
    block->value_places = is_packet ? ibc_allocate(capacity, sizeof(int32_t)) : block->offsets;
    if (!is_packet)
        return IBC_OK;
    block->lists =
        ibc_allocate(capacity * ibc_goal_list_length(format->goal), sizeof *block->lists);
    return block->value_places && block->lists ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_block_release(ibc_block *block)
{
    if (block->is_packet) {
        free(block->lists);
        free(block->value_places);
    }
    free(block->buffer);
    *block = (ibc_block){0};
}

void ibc_block_finish_bucket(ibc_block *block, int64_t bucket)
{
    const ibc_plan *plan = block->format->plan;
    int64_t first = bucket * IBC_BUCKET_ROWS;
    int count = (int)ibc_min(IBC_BUCKET_ROWS, block->header->count - first);
    int32_t label = block->labels[first];
    for (int i = 1; i < count; i++)
        label = ibc_labels_together(label, block->labels[first + i]);
    block->buckets[bucket] = (ibc_bucket){.label = label};
    if (plan->filter->finish_bucket)
        plan->filter->finish_bucket(plan, block, first, count);
}

void ibc_packet_open(ibc_block *packet)
{
    lay_out(packet, packet->header->count);
    packet->values = NULL;
}

static float *first_coordinate(const ibc_block *block, int array, int64_t position)
{
    int64_t member = position % IBC_LEAF_ROWS;
    return (float *)ibc_block_item(block, array, position - member) + member;
}

static void copy_coordinates(ibc_block *packet, int64_t at, const ibc_block *block, int array,
                             const int32_t *positions, int64_t count)
{
    int64_t axes = block->format->plan->frame.axes;
    for (int64_t i = 0; count > 0 && at + i < ibc_round_up(at + count, IBC_LEAF_ROWS); i++) {
        const float *from = first_coordinate(block, array, positions[ibc_min(i, count - 1)]);
        float *to = first_coordinate(packet, array, at + i);
        for (int64_t axis = 0; axis < axes; axis++)
            to[axis * IBC_LEAF_ROWS] = from[axis * IBC_LEAF_ROWS];
    }
}

static void copy_items(ibc_block *packet, int64_t at, const ibc_block *block, int array,
                       const int32_t *positions, int64_t count)
{
    for (int64_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && positions[end] == positions[end - 1] + 1)
            end++;
        memcpy(ibc_block_item(packet, array, at + first),
               ibc_block_item(block, array, positions[first]),
               (size_t)((end - first) * block->format->arrays[array].item_bytes));
    }
}

/* The runs have been copied as they are in the block, and now follow those of the packet. */
static void copy_nonzeros(ibc_block *packet, int64_t at, const ibc_block *block, int64_t count)
{
    for (ibc_item_run *run = packet->runs + at; run < packet->runs + at + count; run++) {
        int64_t first = run > packet->runs ? run[-1].first + run[-1].count : 0;
        for (int i = 0; i < IBC_MAX_FILTER_ARRAYS; i++)
            if (block->format->arrays[i].kind == IBC_FOR_EACH_NONZERO)
                memcpy(ibc_block_item(packet, i, first), ibc_block_item(block, i, run->first),
                       (size_t)(run->count * block->format->arrays[i].item_bytes));
        run->first = first;
    }
}

void ibc_packet_copy_points(ibc_block *packet, int64_t at, const ibc_block *block,
                            const int32_t *positions, int64_t count)
{
    for (int i = 0; i < IBC_BLOCK_ARRAYS; i++) {
        ibc_array_kind kind = block->format->arrays[i].kind;
        if (kind == IBC_COORDINATES)
            copy_coordinates(packet, at, block, i, positions, count);
        else if (kind == IBC_FOR_EACH_POINT && block->arrays[i] && i != OFFSETS)
            copy_items(packet, at, block, i, positions, count);
    }
    if (block->runs)
        copy_nonzeros(packet, at, block, count);
    for (int64_t i = 0; i < count; i++) {
        packet->offsets[at + i] = positions[i];
        ((int64_t *)packet->rows)[at + i] = ibc_block_row(block, positions[i]);
    }
}

void ibc_packet_copy_buckets(ibc_block *packet, const ibc_block *block)
{
    for (int i = 0; i < IBC_BLOCK_ARRAYS; i++) {
        ibc_block_array array = block->format->arrays[i];
        for (int64_t bucket = 0;
             array.kind == IBC_FOR_EACH_BUCKET && bucket < ibc_block_buckets(packet); bucket++)
            memcpy(ibc_block_item(packet, i, bucket),
                   ibc_block_item(block, i,
                                  packet->offsets[bucket * IBC_BUCKET_ROWS] / IBC_BUCKET_ROWS),
                   (size_t)array.item_bytes);
    }
}

void ibc_packet_refresh(ibc_block *packet, const ibc_block *block)
{
    for (int64_t at = 0; at < packet->header->count; at++)
        packet->reaches[at] = block->reaches[packet->offsets[at]];
    for (int64_t at = 0; block->other_reaches && at < packet->header->count; at++)
        packet->other_reaches[at] = block->other_reaches[packet->offsets[at]];
}

static bool is_wanted(const uint64_t *wanted, int64_t position)
{
    return !wanted || wanted[position / 64] >> position % 64 & 1;
}

int64_t ibc_packet_copy_rows(ibc_block *packet, const ibc_block *block, const uint64_t *wanted)
{
    int64_t row_bytes = packet->format->packet_row_bytes, count = 0;
    for (int64_t at = 0; row_bytes > 0 && at < packet->header->count; at++)
        if (is_wanted(wanted, at))
            memcpy(packet->row_room + count++ * row_bytes,
                   ibc_block_values(block, packet->offsets[at]), (size_t)row_bytes);
    return count * row_bytes;
}

void ibc_packet_take_rows(ibc_block *packet, const uint64_t *wanted)
{
    for (int32_t at = 0, place = 0; at < packet->header->count; place += is_wanted(wanted, at++))
        packet->value_places[at] = place;
    packet->values = packet->format->packet_row_bytes > 0 ? packet->row_room : NULL;
}
