#include "measure/evidence/classes.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/status.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { JUDGED, WRONG, COUNTS };

/* A row's nearest other row is the lowest row equal to it, if there is one. A point's first two
 * rows are each other's nearest, and the second answers for both. */
static void count_errors(const ibc_points *points, const ibc_graph *graph, const int32_t *labels,
                         int64_t *counts)
{
    const int32_t *codes = ibc_own_labels(points);
    for (int64_t own = 0; own < points->own_rows; own++) {
        if (graph->neighbors[own * graph->k].row < 0 || points->copies[own] == IBC_REPEATED)
            continue;
        int judged = points->copies[own] == IBC_FIRST_REPEAT ? 2 : 1;
        counts[JUDGED] += judged;
        counts[WRONG] += codes[own] != labels[own] ? judged : 0;
    }
}

/* Gives a point the label of its nearest neighbour, and a repeat that of its point. */
static ibc_status find_nearest_labels(const ibc_points *points, const ibc_graph *graph,
                                      int64_t *rows, int32_t *labels)
{
    for (int64_t own = 0; own < points->own_rows; own++) {
        int64_t nearest = graph->neighbors[own * graph->k].row;
        rows[own] =
            points->copies[own] == IBC_ALONE && nearest >= 0 ? nearest : points->first_row + own;
    }
    IBC_TRY(ibc_look_up_labels(points, rows, points->own_rows, labels));
    return ibc_copy_to_repeats(points, labels, sizeof *labels);
}

ibc_status ibc_nearest_neighbor_error(const ibc_points *points, const ibc_graph *graph,
                                      double *error)
{
    int64_t *rows = ibc_allocate_bulk(points->own_rows, sizeof *rows);
    int32_t *labels = ibc_allocate_bulk(points->own_rows, sizeof *labels);
    ibc_status status = ibc_agree(points->team, rows && labels ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_nearest_labels(points, graph, rows, labels);
    if (status == IBC_OK) {
        int64_t counts[COUNTS] = {0};
        count_errors(points, graph, labels, counts);
        ibc_reduce_integers(points->team, counts, COUNTS, IBC_SUM);
        *error = (double)counts[WRONG] / (double)counts[JUDGED];
    }
    free(rows);
    free(labels);
    return status;
}

static ibc_status find_quantiles(const ibc_points *points, const ibc_graph *graph,
                                 double *distances, ibc_audit *audit)
{
    static const double SHARES[IBC_AUDIT_QUANTILES] = {0,   0.001, 0.01, 0.05, 0.1, 0.25,
                                                       0.5, 0.75,  0.9,  0.99, 1};
    for (int64_t own = 0; own < points->own_rows; own++) {
        const ibc_neighbor *other = &graph->other_class[own];
        distances[own] = points->repeat_gaps[own] == 0 && other->row >= 0 ? other->distance : NAN;
    }
    int64_t count = ibc_sort_present(distances, points->own_rows);
    IBC_TRY(ibc_quantiles_across_ranks(points->team, distances, count, SHARES, IBC_AUDIT_QUANTILES,
                                       audit->distances));
    audit->shares = isnan(audit->distances[0]) ? NULL : SHARES;
    for (int i = 0; i < IBC_AUDIT_QUANTILES; i++)
        audit->distances[i] *= points->source->scale;
    return IBC_OK;
}

ibc_status ibc_audit_classes(const ibc_points *points, ibc_graph *graph, ibc_audit *audit)
{
    int64_t classes = points->source->labels.count;
    audit->class_margins = graph->class_margins;
    graph->class_margins = NULL;
    for (int64_t i = 0; audit->class_margins && i < classes * classes; i++)
        audit->class_margins[i] *= points->source->scale;
    double *distances = ibc_allocate(points->own_rows, sizeof *distances);
    ibc_status status = ibc_agree(points->team, distances ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_quantiles(points, graph, distances, audit);
    free(distances);
    return status;
}
