#include "measure/evidence/near_duplicates.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "estimate/dimension.h"
#include "measure/search.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH_NEIGHBORS = 1 << 16 };

/* Clean data show a step past the threshold at one of this many sets, for each j. */
static const double SETS_PER_FALSE_ALARM = 1e4;

typedef struct {
    const ibc_points *points;
    const ibc_graph *graph;
    int k;
    double threshold; /* of a step, in units of its mean */
    double mean_step;
    /* For each own row. */
    double *usual_steps; /* the mean of its steps but for the longest; NaN if it is no anchor */
    int *cuts;           /* how many neighbours its longest step cuts off, if that is too long */
    int64_t *earlier;
    /* For the neighbours of a batch of rows. */
    int64_t *rows;
    void *items;
} finder;

static double step_after(const ibc_neighbor *neighbors, int j)
{
    return j * ibc_log_ratio(neighbors[j].distance, neighbors[j - 1].distance);
}

static bool is_too_long(const finder *f, const ibc_neighbor *neighbors, int cut, double mean_step)
{
    return neighbors[cut].distance > 2 * neighbors[cut - 1].distance &&
           step_after(neighbors, cut) > f->threshold * mean_step;
}

/* Without each point's longest step, their mean is right even where every point has a twin. */
static void measure_steps(finder *f)
{
    /* Of n unit exponentials, the largest is on average 1 + 1/2 + ... + 1/n. */
    double expected = f->k - 1;
    for (int j = 1; j < f->k; j++)
        expected -= 1.0 / j;
    ibc_exact_sum sum = {0};
    int64_t anchors = 0;
    for (int64_t own = 0; own < f->points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_anchor_neighbors(f->points, f->graph, own);
        f->usual_steps[own] = NAN;
        if (!neighbors)
            continue;
        double total = 0, longest = 0;
        for (int j = 1; j < f->k; j++) {
            double step = step_after(neighbors, j);
            total += step;
            f->cuts[own] = step > longest ? j : f->cuts[own];
            longest = step > longest ? step : longest;
        }
        f->usual_steps[own] = f->k > 2 ? (total - longest) / expected : total;
        ibc_exact_sum_add(&sum, f->usual_steps[own]);
        anchors++;
    }
    anchors = ibc_reduce_integer(f->points->team, anchors, IBC_SUM);
    ibc_reduce_sums(f->points->team, &sum, 1);
    f->mean_step = ibc_exact_sum_value(&sum) / (double)anchors;
    f->threshold = log(SETS_PER_FALSE_ALARM * (double)anchors);
    for (int64_t own = 0; own < f->points->own_rows; own++)
        if (f->cuts[own] > 0 &&
            !is_too_long(f, f->graph->neighbors + own * f->graph->k, f->cuts[own], f->mean_step))
            f->cuts[own] = 0;
}

typedef void (*visitor)(finder *f, int64_t own, const void *neighbors_items, void *user);

/* Shows `visit` each anchor, or each that has a cut, with its neighbours' entries of `own_items`,
 * which have 8 bytes. */
static ibc_status visit_anchors(finder *f, bool only_cut, const void *own_items, visitor visit,
                                void *user)
{
    const ibc_points *points = f->points;
    int64_t own = 0;
    do {
        int64_t first = own, count = 0;
        for (; own < points->own_rows && count < BATCH_NEIGHBORS; own++)
            for (int j = 0; j < f->k && (only_cut ? f->cuts[own] > 0 : !isnan(f->usual_steps[own]));
                 j++)
                f->rows[count++] = f->graph->neighbors[own * f->graph->k + j].row;
        IBC_TRY(ibc_look_up_rows(points, own_items, sizeof(int64_t), f->rows, count, f->items));
        for (int64_t i = first, seen = 0; i < own; i++)
            if (only_cut ? f->cuts[i] > 0 : !isnan(f->usual_steps[i]))
                visit(f, i, (const int64_t *)f->items + f->k * seen++, user);
    } while (ibc_reduce_integer(points->team, own < points->own_rows, IBC_GREATEST));
    return IBC_OK;
}

/* Where the data are thinner than elsewhere, as along a curve, long steps are usual. */
static void judge(finder *f, int64_t own, const void *neighbors_items, void *user)
{
    const double *steps = neighbors_items;
    const ibc_neighbor *neighbors = f->graph->neighbors + own * f->graph->k;
    double total = f->usual_steps[own];
    int known = 1;
    for (int j = 0; j < f->k; j++) {
        total += isnan(steps[j]) ? 0 : steps[j];
        known += !isnan(steps[j]);
    }
    if (f->k > 2 && !is_too_long(f, neighbors, f->cuts[own], total / known))
        f->cuts[own] = 0;
    int64_t row = f->points->first_row + own, lowest = row;
    for (int j = 0; j < f->cuts[own]; j++)
        lowest = ibc_min(lowest, neighbors[j].row);
    if (lowest < row) {
        f->earlier[own] = 1 + lowest;
        ++*(int64_t *)user;
    }
}

typedef struct {
    ibc_exact_sum total;
    int64_t count;
} step_sum;

/* The neighbours that remain are the nearest among the points that remain, only fewer than k. */
static void add_remaining_steps(finder *f, int64_t own, const void *neighbors_items, void *user)
{
    const int64_t *repeats = neighbors_items;
    const ibc_neighbor *neighbors = f->graph->neighbors + own * f->graph->k;
    step_sum *sum = user;
    double total = 0, last = 0;
    for (int j = f->cuts[own], kept = 0; j < f->k && !f->earlier[own]; j++) {
        if (repeats[j])
            continue;
        if (kept > 0)
            total += kept * ibc_log_ratio(neighbors[j].distance, last);
        sum->count += kept++ > 0;
        last = neighbors[j].distance;
    }
    ibc_exact_sum_add(&sum->total, total);
}

static ibc_status find(finder *f, int64_t most_listed, ibc_near_duplicates *found)
{
    const ibc_team *team = f->points->team;
    measure_steps(f);
    int64_t own_count = 0;
    IBC_TRY(visit_anchors(f, true, f->usual_steps, judge, &own_count));
    found->count = ibc_reduce_integer(team, own_count, IBC_SUM);
    if (found->count == 0)
        return IBC_OK;
    step_sum sum = {0};
    IBC_TRY(visit_anchors(f, false, f->earlier, add_remaining_steps, &sum));
    ibc_reduce_sums(team, &sum.total, 1);
    found->dimension_without =
        (double)ibc_reduce_integer(team, sum.count, IBC_SUM) / ibc_exact_sum_value(&sum.total);
    return ibc_list_near_duplicates(f->points, f->graph, f->earlier, most_listed, &found->pairs);
}

ibc_status ibc_find_near_duplicates(const ibc_points *points, const ibc_graph *graph, int k,
                                    int64_t most_listed, ibc_near_duplicates *found)
{
    int64_t batch = ibc_min(BATCH_NEIGHBORS, points->own_rows * k) + k;
    finder f = {.points = points,
                .graph = graph,
                .k = k,
                .usual_steps = ibc_allocate(points->own_rows, sizeof(double)),
                .cuts = ibc_allocate(points->own_rows, sizeof(int)),
                .earlier = ibc_allocate(points->own_rows, sizeof(int64_t)),
                .rows = ibc_allocate(batch, sizeof(int64_t)),
                .items = ibc_allocate(batch, sizeof(int64_t))};
    found->earlier = f.earlier;
    bool allocated = f.usual_steps && f.cuts && f.earlier && f.rows && f.items;
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find(&f, most_listed, found);
    free(f.usual_steps);
    free(f.cuts);
    free(f.rows);
    free(f.items);
    return status;
}

void ibc_near_duplicates_free(ibc_near_duplicates *found)
{
    free(found->pairs.pairs);
    free(found->earlier);
}
