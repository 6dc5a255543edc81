#include "measure/nearest_rows.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/status.h"
#include "measure/search.h"
#include "parallel/gather.h"
#include "parallel/ordered.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t point, row;
} copy;

typedef struct {
    ibc_points *points;
    copy *judged; /* those whose points are this rank's own */
    int64_t judged_count;
    ibc_long_lists lists; /* of those points */
    copy *copies;         /* the first of every point in any rank's lists, by (point, row) */
    int64_t copy_count;
} finder;

/* A sample has one row from each of equal stretches, which evens out classes that come in runs.
 * `rows` has room for twice `count`. */
static ibc_status draw_judged(const ibc_points *points, uint64_t seed, int64_t count, int64_t *rows,
                              int64_t *their_points)
{
    int64_t total = points->source->rows;
    for (int64_t i = 0; i < count; i++) {
        ibc_random random = ibc_random_start(seed, "judged rows", (uint64_t)i);
        rows[i] = (i * total + ibc_random_below(&random, total)) / count;
    }
    return ibc_look_up_points(points, rows, count, their_points);
}

static ibc_status choose_judged(finder *f, uint64_t seed, int64_t count, int64_t *rows,
                                uint8_t *flags)
{
    const ibc_points *points = f->points;
    int64_t *their_points = rows + count;
    IBC_TRY(draw_judged(points, seed, count, rows, their_points));
    for (int64_t i = 0; i < count; i++) {
        int64_t own = their_points[i] - points->first_row;
        if (own < 0 || own >= points->own_rows)
            continue;
        f->judged[f->judged_count++] = (copy){their_points[i], rows[i]};
        flags[own] = 1;
    }
    return IBC_OK;
}

static int64_t sort_distinct(int64_t *rows, int64_t count)
{
    int64_t kept = 0;
    ibc_sort_keys((uint64_t *)rows, count);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || rows[i] != rows[i - 1])
            rows[kept++] = rows[i];
    return kept;
}

/* Gives every rank the points with copies that occur in any rank's lists. */
static ibc_status gather_repeated(const finder *f, int64_t **repeated, int64_t *total)
{
    const ibc_long_lists *lists = &f->lists;
    int64_t count = lists->count * (1 + lists->length), kept = 0;
    int64_t *rows = ibc_allocate(count, sizeof *rows);
    uint8_t *kinds = ibc_allocate(count, sizeof *kinds);
    ibc_status status = ibc_agree(f->points->team, rows && kinds ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        rows[i] = i < lists->count ? lists->rows[i] : lists->neighbors[i - lists->count].row;
    if (status == IBC_OK)
        status = ibc_look_up_rows(f->points, f->points->copies, sizeof *kinds, rows, count, kinds);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        if (kinds[i] == IBC_REPEATED)
            rows[kept++] = rows[i];
    if (status == IBC_OK)
        status = ibc_team_gather_items(f->points->team, rows, sort_distinct(rows, kept),
                                       sizeof *rows, (void **)repeated, total);
    if (status == IBC_OK)
        *total = sort_distinct(*repeated, *total);
    free(rows);
    free(kinds);
    return status;
}

/* Counts in `seen` the own copies of each repeated point. If `listed` is not NULL, it gets those
 * that are among their points' first, and their number is returned. */
static int64_t count_copies(const ibc_points *points, const int64_t *repeated, int64_t total,
                            int64_t *seen, copy *listed)
{
    int64_t count = 0;
    for (int64_t row = points->first_row; row < points->first_row + points->own_rows; row++) {
        int64_t point = ibc_point_of(points, row);
        int64_t place =
            point == row ? total : ibc_count_below(repeated, sizeof point, total, point);
        if (place < total && repeated[place] == point && seen[place]++ < IBC_VOTERS && listed)
            listed[count++] = (copy){point, row};
    }
    return count;
}

static int by_point_and_row(const void *first, const void *second)
{
    const copy *a = first, *b = second;
    return (a->point == b->point ? a->row < b->row : a->point < b->point) ? -1 : 1;
}

static ibc_status gather_copies(finder *f)
{
    const ibc_points *points = f->points;
    int64_t *repeated = NULL, total = 0;
    if (points->distinct_rows == points->source->rows)
        return IBC_OK;
    IBC_TRY(gather_repeated(f, &repeated, &total));
    int64_t *seen = ibc_allocate(total, sizeof *seen);
    copy *own = ibc_allocate(ibc_min(points->own_rows, total * IBC_VOTERS), sizeof *own);
    ibc_status status = ibc_agree(points->team, seen && own ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        (void)count_copies(points, repeated, total, seen, NULL);
        ibc_count_before(points->team, seen, total);
        int64_t count = count_copies(points, repeated, total, seen, own);
        status = ibc_team_gather_items(points->team, own, count, sizeof *own, (void **)&f->copies,
                                       &f->copy_count);
    }
    if (status == IBC_OK)
        qsort(f->copies, (size_t)f->copy_count, sizeof *f->copies, by_point_and_row);
    free(repeated);
    free(seen);
    free(own);
    return status;
}

/* Appends a point's rows, but for the judged one. */
static int add_rows(const finder *f, ibc_neighbor point, int64_t judged, ibc_neighbor *rows,
                    int count)
{
    if (point.row != judged)
        rows[count++] = point;
    for (int64_t at = ibc_count_below(f->copies, sizeof *f->copies, f->copy_count, point.row);
         at < f->copy_count && f->copies[at].point == point.row; at++)
        if (f->copies[at].row != judged)
            rows[count++] = (ibc_neighbor){point.distance, f->copies[at].row};
    return count;
}

static int by_distance_and_row(const void *first, const void *second)
{
    const ibc_neighbor *a = first, *b = second;
    return (a->distance == b->distance ? a->row < b->row : a->distance < b->distance) ? -1 : 1;
}

static void make_list(const finder *f, copy judged, int length, ibc_neighbor *list)
{
    const ibc_long_lists *lists = &f->lists;
    const ibc_neighbor *neighbors =
        lists->neighbors +
        ibc_count_below(lists->rows, sizeof *lists->rows, lists->count, judged.point) *
            lists->length;
    ibc_neighbor rows[(1 + IBC_VOTERS) * (1 + IBC_VOTERS)];
    int count = add_rows(f, (ibc_neighbor){0, judged.point}, judged.row, rows, 0);
    for (int j = 0; j < lists->length; j++)
        if (count == 0 || count < length || neighbors[j].distance == rows[count - 1].distance)
            count = add_rows(f, neighbors[j], judged.row, rows, count);
    if (f->copy_count > 0)
        qsort(rows, (size_t)count, sizeof *rows, by_distance_and_row);
    list[0] = (ibc_neighbor){0, judged.row};
    memcpy(list + 1, rows, (size_t)length * sizeof *rows);
}

static ibc_status make_lists(const finder *f, ibc_nearest_rows *nearest)
{
    int length = nearest->length = (int)ibc_min(IBC_VOTERS, f->points->source->rows - 1);
    nearest->lists = ibc_allocate(f->judged_count * (1 + length), sizeof *nearest->lists);
    for (; nearest->lists && nearest->count < f->judged_count; nearest->count++)
        make_list(f, f->judged[nearest->count], length,
                  nearest->lists + nearest->count * (1 + length));
    return nearest->lists ? IBC_OK : IBC_ERROR_MEMORY;
}

ibc_status ibc_ask_for_voters(const ibc_points *points, uint64_t seed, int64_t *room,
                              ibc_goal *goal)
{
    if (points->source->rows <= IBC_MOST_JUDGED_WHOLE || points->distinct_rows <= IBC_VOTERS ||
        goal->k == 0 || goal->k >= IBC_VOTERS)
        return IBC_OK;
    IBC_TRY(draw_judged(points, seed, IBC_JUDGED_SAMPLE, room + IBC_JUDGED_SAMPLE, room));
    goal->long_rows = room;
    goal->long_count = sort_distinct(room, IBC_JUDGED_SAMPLE);
    goal->long_k = IBC_VOTERS;
    return IBC_OK;
}

ibc_status ibc_find_nearest_rows(ibc_points *points, const ibc_graph *graph, uint64_t seed,
                                 ibc_nearest_rows *nearest)
{
    int64_t total = points->source->rows;
    int64_t count = total > IBC_MOST_JUDGED_WHOLE ? IBC_JUDGED_SAMPLE : total;
    finder f = {points, .judged = ibc_allocate(count, sizeof *f.judged)};
    int64_t *rows = ibc_allocate(2 * count, sizeof *rows);
    uint8_t *flags = ibc_allocate(points->own_rows, sizeof *flags);
    *nearest = (ibc_nearest_rows){0};
    ibc_status status =
        ibc_agree(points->team, f.judged && rows && flags ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = choose_judged(&f, seed, count, rows, flags);
    if (status == IBC_OK)
        status = ibc_find_long_lists(points, graph, flags, IBC_VOTERS, &f.lists);
    if (status == IBC_OK)
        status = gather_copies(&f);
    if (status == IBC_OK)
        status = ibc_agree(points->team, make_lists(&f, nearest));
    ibc_long_lists_free(&f.lists);
    free(f.judged);
    free(f.copies);
    free(rows);
    free(flags);
    return status;
}
