/* A join takes points away, and leaves the others where they are. So whatever names no point that
 * is gone is still right, unless a point has gained a label. */
#include "measure/mend.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/goal.h"
#include "measure/neighbor_lists.h"
#include "measure/search.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ibc_points *points;
    ibc_graph *before;
    uint8_t *losses; /* for each own row, whether its list has lost a neighbour */
    int64_t *rows, *gaps;
    int64_t *long_rows; /* those whose long lists must be sought */
} mending;

static bool any_gap(const int64_t *gaps, int64_t count)
{
    while (count > 0 && gaps[count - 1] == 0)
        count--;
    return count > 0;
}

static ibc_status look_up_gaps(const mending *m, int64_t count)
{
    return ibc_look_up_rows(m->points, m->points->repeat_gaps, sizeof *m->gaps, m->rows, count,
                            m->gaps);
}

static void note_lost_neighbor(void *user, int64_t own, const void *gaps)
{
    const mending *m = user;
    m->losses[own] = any_gap(gaps, m->before->k);
}

static ibc_status list_lost_long_rows(const mending *m, const ibc_goal *whole, ibc_goal *goal)
{
    const ibc_graph *before = m->before;
    int64_t length = before->long_k, count = 0;
    for (int64_t i = 0; i < before->long_count * length; i++)
        m->rows[i] = before->long_neighbors[i].row;
    IBC_TRY(look_up_gaps(m, before->long_count * length));
    for (int64_t i = 0; i < whole->long_count; i++) {
        int64_t old = ibc_place_among(before->long_rows, before->long_count, whole->long_rows[i]);
        if (old < 0 || any_gap(m->gaps + old * length, length))
            m->long_rows[count++] = whole->long_rows[i];
    }
    goal->long_rows = m->long_rows;
    goal->long_count = count;
    return IBC_OK;
}

static ibc_status keep_long_lists(const ibc_graph *before, const ibc_goal *whole, ibc_graph *after)
{
    size_t bytes = (size_t)whole->long_k * sizeof(ibc_neighbor);
    int64_t *rows = ibc_allocate(whole->long_count, sizeof *rows);
    ibc_neighbor *lists = ibc_allocate(whole->long_count, bytes);
    for (int64_t i = 0; rows && lists && i < whole->long_count; i++) {
        const ibc_neighbor *sought = ibc_graph_long_list(after, rows[i] = whole->long_rows[i]);
        memcpy(lists + i * whole->long_k, sought ? sought : ibc_graph_long_list(before, rows[i]),
               bytes);
    }
    free(after->long_rows);
    free(after->long_neighbors);
    after->long_rows = rows;
    after->long_neighbors = lists;
    after->long_count = whole->long_count;
    return rows && lists ? IBC_OK : IBC_ERROR_MEMORY;
}

static void swap_margins(ibc_graph *a, ibc_graph *b)
{
    ibc_graph old = *a;
    a->other_class = b->other_class, b->other_class = old.other_class;
    a->pairs = b->pairs, b->pairs = old.pairs;
    a->pair_count = b->pair_count, b->pair_count = old.pair_count;
    a->class_margins = b->class_margins, b->class_margins = old.class_margins;
}

/* If the lists have become shorter, every one has lost a neighbour. */
static ibc_status keep_the_rest(const mending *m, const ibc_goal *whole, ibc_graph *after)
{
    const ibc_points *points = m->points;
    size_t bytes = (size_t)after->k * sizeof *after->neighbors;
    for (int64_t own = 0; own < points->own_rows; own++)
        if (!m->losses[own])
            memcpy(after->neighbors + own * after->k, m->before->neighbors + own * m->before->k,
                   bytes);
    swap_margins(m->before, after);
    ibc_record_update(after->notes, m->before->notes);
    after->waited_seconds += m->before->waited_seconds;
    ibc_status status = keep_long_lists(m->before, whole, after);
    IBC_TRY(ibc_agree(points->team, status == IBC_OK ? ibc_record_status(after->notes) : status));
    return ibc_copy_to_repeats(points, after->neighbors, (int64_t)bytes);
}

static ibc_status mend_lists(mending *m, const ibc_goal *whole, ibc_graph **after)
{
    ibc_goal goal = {.k = whole->k, .anchors = m->losses, .long_k = whole->long_k};
    IBC_TRY(ibc_visit_lists(m->points, m->before,
                            &(ibc_list_pass){m->before->k, NULL, m->points->repeat_gaps,
                                             sizeof(int64_t), note_lost_neighbor, m}));
    IBC_TRY(list_lost_long_rows(m, whole, &goal));
    IBC_TRY(ibc_measure_search(m->points, goal, 0, after));
    return keep_the_rest(m, whole, *after);
}

/* Whether the least distances to another class are all below any that led to a point now gone. */
static ibc_status check_others(const mending *m, int64_t needed, bool *are_right)
{
    const ibc_points *points = m->points;
    const ibc_neighbor *others = m->before->other_class;
    for (int64_t own = 0; own < points->own_rows; own++)
        m->rows[own] = others[own].row >= 0 ? others[own].row : points->first_row + own;
    IBC_TRY(look_up_gaps(m, points->own_rows));
    double least_lost = INFINITY;
    for (int64_t own = 0; own < points->own_rows; own++)
        if (m->gaps[own] != 0 && points->repeat_gaps[own] == 0)
            least_lost = fmin(least_lost, others[own].distance);
    ibc_reduce_reals(points->team, &least_lost, 1, IBC_LEAST);
    int64_t count = 0;
    for (int64_t own = 0; own < points->own_rows; own++)
        count += points->repeat_gaps[own] == 0 && others[own].distance < least_lost;
    *are_right = ibc_reduce_integer(points->team, count, IBC_SUM) >= needed;
    return IBC_OK;
}

static ibc_status check_margins(const mending *m, const ibc_goal *goal, int64_t joined,
                                bool *are_right)
{
    const ibc_graph *graph = m->before;
    *are_right = false;
    if (goal->targets || goal->class_margins || m->points->conflicting_points > 0 ||
        (goal->other_class && (goal->lowest_others == 0 || joined > IBC_SPARE_OTHERS)))
        return IBC_OK;
    for (int64_t i = 0; i < 2 * graph->pair_count; i++)
        m->rows[i] = graph->pairs[i / 2].rows[i % 2];
    IBC_TRY(look_up_gaps(m, 2 * graph->pair_count));
    *are_right = !any_gap(m->gaps, 2 * graph->pair_count);
    return *are_right && goal->other_class
               ? check_others(m, goal->lowest_others - IBC_SPARE_OTHERS, are_right)
               : IBC_OK;
}

static ibc_status mend_margins(const mending *m, const ibc_goal *whole, int64_t joined)
{
    bool are_right;
    IBC_TRY(check_margins(m, whole, joined, &are_right));
    ibc_goal goal = *whole;
    goal.k = goal.long_k = 0;
    goal.long_count = 0;
    ibc_graph *found = NULL;
    if (!are_right)
        IBC_TRY(ibc_measure_search(m->points, goal, 0, &found));
    if (found)
        swap_margins(m->before, found);
    ibc_graph_free(found);
    return IBC_OK;
}

ibc_status ibc_mend_graph(ibc_points *points, const ibc_goal *goal, ibc_graph_part part,
                          int64_t joined, ibc_graph **graph)
{
    ibc_graph *before = *graph;
    ibc_team quiet = ibc_quiet_team(points->team);
    ibc_points same = *points;
    same.team = &quiet;
    int64_t room =
        ibc_max(points->own_rows, before->long_count * before->long_k + 2 * before->pair_count);
    mending m = {&same,
                 before,
                 .losses = ibc_allocate(points->own_rows, sizeof *m.losses),
                 .rows = ibc_allocate(room, sizeof *m.rows),
                 .gaps = ibc_allocate(room, sizeof *m.gaps),
                 .long_rows = ibc_allocate(goal->long_count, sizeof *m.long_rows)};
    ibc_status status =
        ibc_agree(&quiet, m.losses && m.rows && m.gaps && m.long_rows ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status =
            part == IBC_GRAPH_LISTS ? mend_lists(&m, goal, graph) : mend_margins(&m, goal, joined);
    free(m.losses);
    free(m.rows);
    free(m.gaps);
    free(m.long_rows);
    if (*graph != before)
        ibc_graph_free(before);
    return status;
}
