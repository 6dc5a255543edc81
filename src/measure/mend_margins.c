/* After a join, a pair has a new standing only if one of its points is gone or has gained a label.
 * So a search with a few anchors finds all that is new: the conflicts, and the points that have
 * lost their nearest of another class. The rest holds as far as the first search looked. */
#include "measure/mend.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/status.h"
#include "dataset/conflicts.h"
#include "dataset/shard.h"
#include "measure/search.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SPARES = 256 };

typedef struct {
    ibc_points *points;
    const ibc_goal *goal;
    ibc_graph *graph, *news;  /* the latter is NULL where there are no anchors */
    double others_limit;      /* the graph has every distance to another class up to this */
    ibc_close_pair last;      /* and every pair up to this */
    uint8_t *anchors, *stale; /* for each own row; a stale one is an anchor, or is no point */
    double *distances;
    int64_t *rows; /* that are looked up, and whether each is stale */
    uint8_t *found;
} mending;

ibc_goal ibc_goal_with_spares(ibc_goal goal)
{
    goal.closest_pairs += goal.closest_pairs > 0 && !goal.targets ? SPARES : 0;
    goal.lowest_others += goal.lowest_others > 0 ? goal.lowest_others + SPARES : 0;
    return goal;
}

void ibc_swap_margins(ibc_graph *a, ibc_graph *b)
{
    ibc_graph old = *a;
    a->other_class = b->other_class, b->other_class = old.other_class;
    a->pairs = b->pairs, b->pairs = old.pairs;
    a->pair_count = b->pair_count, b->pair_count = old.pair_count;
    a->class_margins = b->class_margins, b->class_margins = old.class_margins;
}

/* Rows that repeat others count too, which can only lower the limit. */
static ibc_status find_others_limit(mending *m)
{
    const ibc_points *points = m->points;
    for (int64_t own = 0; own < points->own_rows; own++) {
        ibc_neighbor other = m->graph->other_class[own];
        m->distances[own] = other.row < 0 ? INFINITY : other.distance;
    }
    ibc_sort_magnitudes(m->distances, points->own_rows);
    int64_t place = ibc_min(ibc_goal_with_spares(*m->goal).lowest_others, points->source->rows) - 1;
    return ibc_order_statistics(points->team, m->distances, points->own_rows, &place, 1,
                                &m->others_limit);
}

static ibc_status choose_anchors(const mending *m, int64_t *count)
{
    const ibc_points *points = m->points;
    const ibc_neighbor *others = m->graph->other_class;
    for (int64_t own = 0; own < points->own_rows; own++) {
        bool is_known = others && others[own].distance <= m->others_limit;
        m->rows[own] = is_known ? others[own].row : points->first_row + own;
        m->stale[own] = points->repeat_gaps[own] != 0;
    }
    IBC_TRY(ibc_look_up_rows(points, m->stale, 1, m->rows, points->own_rows, m->found));
    for (int64_t own = 0; own < points->own_rows; own++) {
        m->anchors[own] = !m->stale[own] &&
                          (m->found[own] || ibc_conflict_of(points, points->first_row + own) >= 0);
        m->stale[own] |= m->anchors[own];
        *count += m->anchors[own];
    }
    *count = ibc_reduce_integer(points->team, *count, IBC_SUM);
    return IBC_OK;
}

static ibc_status search_from_anchors(mending *m)
{
    const ibc_graph *graph = m->graph;
    int64_t count = 0;
    if (m->goal->other_class)
        IBC_TRY(find_others_limit(m));
    if (m->goal->closest_pairs)
        m->last = graph->pair_count < ibc_goal_with_spares(*m->goal).closest_pairs
                      ? (ibc_close_pair){INFINITY, INFINITY, {0}}
                      : graph->pairs[graph->pair_count - 1];
    IBC_TRY(choose_anchors(m, &count));
    double radius = fmax(m->others_limit, m->last.distance);
    ibc_goal goal = {1,
                     m->anchors,
                     m->goal->closest_pairs,
                     m->goal->other_class,
                     .only_with_anchors = true,
                     .radius = isinf(radius) ? 0 : radius};
    return count > 0 ? ibc_search_quietly(m->points, goal, &m->news) : IBC_OK;
}

/* Returns whether enough of them are within the limit. */
static bool merge_others(const mending *m)
{
    const ibc_points *points = m->points;
    int64_t count = 0;
    for (int64_t own = 0; own < points->own_rows; own++) {
        ibc_neighbor *other = &m->graph->other_class[own];
        if (m->news && (m->anchors[own] || other->row < 0 ||
                        m->news->other_class[own].distance < other->distance))
            *other = m->news->other_class[own];
        count += points->repeat_gaps[own] == 0 && other->distance <= m->others_limit;
    }
    return ibc_reduce_integer(points->team, count, IBC_SUM) >=
           ibc_min(m->goal->lowest_others, points->distinct_rows);
}

static int compare_pairs(const void *left, const void *right)
{
    const ibc_close_pair *a = left, *b = right;
    int side = a->rows[0] == b->rows[0];
    return a->squared != b->squared
               ? (a->squared > b->squared) - (a->squared < b->squared)
               : (a->rows[side] > b->rows[side]) - (a->rows[side] < b->rows[side]);
}

static ibc_status merge_pairs(const mending *m, bool *are_enough)
{
    ibc_graph *graph = m->graph;
    for (int64_t i = 0; i < 2 * graph->pair_count; i++)
        m->rows[i] = graph->pairs[i / 2].rows[i % 2];
    IBC_TRY(ibc_look_up_rows(m->points, m->stale, 1, m->rows, 2 * graph->pair_count, m->found));
    int64_t count = m->news ? m->news->pair_count : 0, wanted = m->goal->closest_pairs;
    ibc_close_pair *pairs = ibc_allocate(count + graph->pair_count, sizeof *pairs);
    if (pairs && m->news)
        memcpy(pairs, m->news->pairs, (size_t)count * sizeof *pairs);
    for (int64_t i = 0; pairs && i < graph->pair_count; i++)
        if (!m->found[2 * i] && !m->found[2 * i + 1])
            pairs[count++] = graph->pairs[i];
    free(graph->pairs);
    graph->pairs = pairs;
    graph->pair_count = 0;
    IBC_TRY(ibc_agree(m->points->team, pairs ? IBC_OK : IBC_ERROR_MEMORY));
    qsort(pairs, (size_t)count, sizeof *pairs, compare_pairs);
    for (int64_t i = 0; i < count && compare_pairs(&pairs[i], &m->last) <= 0; i++)
        if (i == 0 || compare_pairs(&pairs[i], &pairs[graph->pair_count - 1]) != 0)
            pairs[graph->pair_count++] = pairs[i];
    *are_enough = graph->pair_count >= wanted || isinf(m->last.distance);
    return IBC_OK;
}

static ibc_status mend_from_anchors(ibc_points *points, const ibc_goal *goal, ibc_graph *graph,
                                    bool *is_mended)
{
    int64_t own = points->own_rows, room = ibc_max(own, 2 * graph->pair_count);
    mending m = {points,
                 goal,
                 graph,
                 .anchors = ibc_allocate(own, sizeof *m.anchors),
                 .stale = ibc_allocate(own, sizeof *m.stale),
                 .distances = ibc_allocate(own, sizeof *m.distances),
                 .rows = ibc_allocate(room, sizeof *m.rows),
                 .found = ibc_allocate(room, sizeof *m.found)};
    bool allocated = m.anchors && m.stale && m.distances && m.rows && m.found;
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = search_from_anchors(&m);
    if (status == IBC_OK && (!goal->other_class || merge_others(&m)))
        status = merge_pairs(&m, is_mended);
    ibc_graph_free(m.news);
    free(m.anchors);
    free(m.stale);
    free(m.distances);
    free(m.rows);
    free(m.found);
    return status;
}

/* Pairs can be merged only where their squares say all about their order. */
ibc_status ibc_mend_margins(ibc_points *points, const ibc_goal *goal, ibc_graph *graph)
{
    const ibc_conversion *conversion = &points->shard->conversion;
    bool is_mended = !goal->closest_pairs && !goal->other_class;
    if (!is_mended && !goal->targets && !goal->class_margins &&
        (!goal->other_class || goal->lowest_others > 0) && conversion->unit == 1 &&
        conversion->storage.type != IBC_STORED_WIDE)
        IBC_TRY(mend_from_anchors(points, goal, graph, &is_mended));
    ibc_goal margins = *goal;
    margins.k = margins.long_k = 0;
    margins.long_count = 0;
    ibc_graph *found = NULL;
    if (!is_mended)
        IBC_TRY(ibc_search_quietly(points, margins, &found));
    if (found)
        ibc_swap_margins(graph, found);
    ibc_graph_free(found);
    return IBC_OK;
}
