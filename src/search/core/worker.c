#include "search/core/worker.h"

#include "base/memory.h"
#include "frame/projection.h"
#include "search/core/filter.h"

#include <stdlib.h>
#include <string.h>

static int64_t space_bytes(const ibc_plan *plan)
{
    return plan->filter->space_bytes ? plan->filter->space_bytes(plan) : 0;
}

int64_t ibc_worker_bytes(const ibc_plan *plan)
{
    return space_bytes(plan) + (plan->frame.axes > 0 ? ibc_projection_bytes(&plan->frame) : 0);
}

ibc_worker *ibc_workers_create(ibc_nearest *nearest, int threads)
{
    const ibc_goal *goal = nearest->goal;
    ibc_worker *workers = ibc_allocate(threads, sizeof *workers);
    for (int i = 0; workers && i < threads; i++) {
        workers[i].plan = nearest->plan;
        workers[i].nearest = nearest;
        workers[i].space = ibc_allocate_bulk(space_bytes(nearest->plan), 1);
        workers[i].column_classes =
            ibc_allocate(goal->class_margins ? goal->classes : 0, sizeof(int32_t));
        if (!workers[i].space || !workers[i].column_classes) {
            ibc_workers_free(workers, threads);
            return NULL;
        }
    }
    return workers;
}

void ibc_workers_free(ibc_worker *workers, int threads)
{
    for (int i = 0; workers && i < threads; i++) {
        free(workers[i].space);
        free(workers[i].column_classes);
    }
    free(workers);
}

static void set_side(ibc_side *side, ibc_block *block, int64_t bucket)
{
    side->block = block;
    side->first = bucket * IBC_BUCKET_ROWS;
    side->count = (int)ibc_min(IBC_BUCKET_ROWS, block->header->count - side->first);
    side->bucket = bucket;
    side->labels = block->labels + side->first;
    memcpy(side->left_out, block->buckets[bucket].finished, sizeof side->left_out);
    for (int i = 0; i < IBC_BUCKET_ROWS; i++)
        side->class_reaches[i] = IBC_NO_REACH;
    for (int i = side->count; i < IBC_BUCKET_ROWS; i++)
        side->own_reaches[i] = side->reaches[i] = IBC_NO_REACH;
}

static void list_column_classes(ibc_worker *worker)
{
    const ibc_goal *goal = worker->nearest->goal;
    int32_t *classes = worker->column_classes, count = 0;
    memset(classes, 0, (size_t)goal->classes * sizeof *classes);
    for (int i = 0; i < worker->columns.count; i++) {
        ibc_carried carried = ibc_block_carried(worker->columns.block, worker->columns.first + i);
        for (int64_t label = 0; label < carried.count; label++)
            classes[ibc_carried_label(&carried, label)] = 1;
    }
    for (int32_t label = 0; label < goal->classes; label++)
        if (classes[label])
            classes[count++] = label;
    worker->column_class_count = count;
}

void ibc_worker_set_columns(ibc_worker *worker, ibc_block *block, int64_t bucket)
{
    set_side(&worker->columns, block, bucket);
    if (worker->nearest->goal->class_margins)
        list_column_classes(worker);
}

static inline void read_reaches(const ibc_worker *worker, ibc_side *side, int first, int end)
{
    const ibc_block *block = side->block;
    bool crosses = worker->labels_may_differ;
    float least = crosses ? ibc_reach_load(&worker->nearest->pair_reach) : IBC_NO_REACH;
    for (int i = first; i < end; i++)
        side->own_reaches[i] = ibc_reach_load(&block->reaches[side->first + i]);
    for (int i = first; i < end; i++)
        side->cross_reaches[i] = ibc_wider(side->own_reaches[i], least);
    for (int i = first; crosses && block->other_reaches && i < end; i++)
        side->cross_reaches[i] = ibc_wider(
            side->cross_reaches[i], ibc_other_reach(worker->nearest, block, side->first + i));
    for (int i = first; i < end; i++)
        side->reaches[i] = ibc_wider(side->cross_reaches[i], side->class_reaches[i]);
}

static unsigned read_side(const ibc_worker *worker, ibc_side *side)
{
    read_reaches(worker, side, 0, side->count);
    const float *reaches =
        worker->nearest->goal->only_with_anchors ? side->own_reaches : side->reaches;
    side->seeking = 0;
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        int seekers = 0;
        for (int i = leaf * IBC_LEAF_ROWS; i < (leaf + 1) * IBC_LEAF_ROWS; i++)
            seekers += reaches[i] >= 0;
        side->seeking |= (unsigned)(seekers > 0) << leaf;
    }
    return side->seeking;
}

/* Where only a few anchors seek anything, most pairs of buckets end here. */
static bool seeks_nothing(const ibc_block *block, int64_t bucket)
{
    const float *reaches = block->reaches + bucket * IBC_BUCKET_ROWS;
    int64_t count = ibc_min(IBC_BUCKET_ROWS, block->header->count - bucket * IBC_BUCKET_ROWS);
    if (ibc_reach_load(reaches) >= 0)
        return false;
    /* They are all equal if each equals the next. */
    return memcmp(reaches, reaches + 1, (size_t)(count - 1) * sizeof *reaches) == 0;
}

bool ibc_worker_set_rows(ibc_worker *worker, ibc_block *block, int64_t bucket)
{
    const ibc_goal *goal = worker->nearest->goal;
    ibc_side *rows = &worker->rows, *columns = &worker->columns;
    if (goal->k > 0 && ibc_goal_pairs_only_anchors(goal) && seeks_nothing(block, bucket) &&
        seeks_nothing(columns->block, columns->bucket))
        return false;
    set_side(rows, block, bucket);
    worker->is_diagonal = block == columns->block && bucket == columns->bucket;
    worker->labels_may_differ = ibc_labels_differ(block->buckets[bucket].label,
                                                  columns->block->buckets[columns->bucket].label);
    return ibc_worker_read_reaches(worker);
}

bool ibc_worker_read_reaches(ibc_worker *worker)
{
    ibc_side *rows = &worker->rows, *columns = &worker->columns;
    for (int i = 0; worker->nearest->goal->class_margins && i < rows->count; i++)
        rows->class_reaches[i] =
            ibc_class_reach(worker->nearest, ibc_side_point(rows, i), worker->column_classes,
                            worker->column_class_count);
    return read_side(worker, rows) | read_side(worker, columns);
}

static void tighten(const ibc_worker *worker, ibc_side *side, int index)
{
    read_reaches(worker, side, index, index + 1);
    side->tightened |= 1U << index / IBC_LEAF_ROWS;
}

void ibc_worker_offer(ibc_worker *worker, int row, int column, ibc_list_entry distance)
{
    ibc_side *rows = &worker->rows, *columns = &worker->columns;
    ibc_point a = ibc_side_point(rows, row), b = ibc_side_point(columns, column);
    ibc_nearest *nearest = worker->nearest;
    if (distance.squared == 0 &&
        ibc_block_row(a.block, a.position) == ibc_block_row(b.block, b.position))
        return; /* a hub and its copy */
    bool row_fell = ibc_offer_neighbor(nearest, a, b, distance);
    bool column_fell = ibc_offer_neighbor(nearest, b, a, distance);
    if (ibc_labels_differ(rows->labels[row], columns->labels[column])) {
        ibc_offer_pair(nearest, a, b, distance);
        /* A reach that the margin set may have fallen with it. */
        row_fell |= rows->cross_reaches[row] > rows->own_reaches[row];
        column_fell |= columns->cross_reaches[column] > columns->own_reaches[column];
    }
    if (row_fell)
        tighten(worker, rows, row);
    if (column_fell)
        tighten(worker, columns, column);
}

enum { MOST_SURVIVORS = 32 };

/* Pairs whose rows are to be read. No branch waits for a distance, so that the work on one pair
 * overlaps the next. */
typedef struct {
    int count;
    ibc_candidate pairs[MOST_SURVIVORS];
    float reaches[MOST_SURVIVORS];
    ibc_squared_range ranges[MOST_SURVIVORS];
    ibc_list_entry distances[MOST_SURVIVORS];
} survivors;

/* Keeps those whose range, or exact distance, is within their reach. */
static void measure(const ibc_worker *worker, survivors *s, bool exactly)
{
    const ibc_plan *plan = worker->plan;
    const ibc_routines *routines = plan->kernel->routines;
    const uint8_t *rows[MOST_SURVIVORS], *columns[MOST_SURVIVORS];
    int count = s->count;
    for (int i = 0; i < count; i++) {
        rows[i] = ibc_side_values(&worker->rows, s->pairs[i].row);
        columns[i] = ibc_side_values(&worker->columns, s->pairs[i].column);
    }
    s->count = 0;
    for (int i = 0; i < count; i++) {
        int next = i + 1 < count ? i + 1 : i;
        ibc_row_pair pair = {rows[i], columns[i], rows[next], columns[next]};
        if (exactly)
            s->distances[i] = ibc_stored_distance(&plan->storage, routines, &pair);
        else
            s->ranges[i] = routines->distance_range(&plan->storage.form, &pair);
    }
    for (int i = 0; i < count; i++) {
        double reach = s->reaches[i], gain = plan->frame.gain;
        double squared = exactly ? s->distances[i].squared : s->ranges[i].least;
        s->pairs[s->count] = s->pairs[i];
        s->reaches[s->count] = s->reaches[i];
        if (exactly)
            s->distances[s->count] = s->distances[i];
        else
            s->ranges[s->count] = s->ranges[i];
        s->count += squared * gain * gain <= reach * reach;
    }
}

static void postpone_all(ibc_worker *worker, const survivors *s)
{
    ibc_side *rows = &worker->rows, *columns = &worker->columns;
    for (int i = 0; i < s->count; i++) {
        ibc_candidate pair = s->pairs[i];
        int fell = ibc_postpone(worker->postponed, rows->first + pair.row,
                                columns->first + pair.column, s->ranges[i]);
        if (fell & 1)
            tighten(worker, rows, pair.row);
        if (fell & 2)
            tighten(worker, columns, pair.column);
    }
}

static void take_survivors(ibc_worker *worker, survivors *s)
{
    worker->tally.settled += s->count;
    if (ibc_plan_bounds_by_rows(worker->plan))
        measure(worker, s, false);
    if (worker->postponed) {
        postpone_all(worker, s);
        return;
    }
    measure(worker, s, true);
    for (int i = 0; i < s->count; i++)
        ibc_fetch_list_early(worker->nearest, ibc_side_point(&worker->rows, s->pairs[i].row));
    for (int i = 0; i < s->count; i++)
        ibc_worker_offer(worker, s->pairs[i].row, s->pairs[i].column, s->distances[i]);
}

void ibc_worker_take(ibc_worker *worker, const ibc_candidate *pairs, const float *bounds, int count)
{
    survivors s = {0};
    for (int next = 0; next < count;) {
        for (s.count = 0; next < count && s.count < MOST_SURVIVORS; next++) {
            /* Reaches may have fallen since the pair was kept. */
            float reach = ibc_worker_reach(worker, pairs[next].row, pairs[next].column);
            s.pairs[s.count] = pairs[next];
            s.reaches[s.count] = reach;
            s.count += reach >= (bounds ? bounds[next] : 0);
        }
        take_survivors(worker, &s);
    }
}

void ibc_worker_settle(ibc_worker *worker, int row, int column)
{
    ibc_worker_take(worker, &(ibc_candidate){(uint8_t)row, (uint8_t)column}, NULL, 1);
}
