#include "measure/evidence/classes.h"

#include "base/memory.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "base/status.h"
#include "measure/search.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { JUDGED, WRONG, COUNTS };

/* A row's nearest other row is the lowest row equal to it, if there is one. Each rank judges all
 * the rows of its own anchors, wherever those rows lie. */
static void count_errors(const ibc_points *points, const ibc_graph *graph, bool *repeated,
                         int64_t *counts)
{
    const int32_t *codes = points->source->labels.codes;
    for (int64_t row = points->first_row; row < points->source->rows; row++) {
        int64_t point = ibc_point_of(points, row);
        int64_t own = point - points->first_row;
        if (point == row || own < 0 || own >= points->own_rows ||
            !ibc_anchor_neighbors(points, graph, own))
            continue;
        /* The point's first two rows are each other's nearest. */
        int judged = repeated[own] ? 1 : 2;
        repeated[own] = true;
        counts[JUDGED] += judged;
        counts[WRONG] += codes[row] != codes[point] ? judged : 0;
    }
    for (int64_t own = 0; own < points->own_rows; own++) {
        const ibc_neighbor *nearest = ibc_anchor_neighbors(points, graph, own);
        if (!nearest || repeated[own])
            continue;
        counts[JUDGED]++;
        counts[WRONG] += codes[points->first_row + own] != codes[nearest->row];
    }
}

ibc_status ibc_nearest_neighbor_error(const ibc_points *points, const ibc_graph *graph,
                                      double *error)
{
    bool *repeated = ibc_allocate(points->own_rows, sizeof *repeated);
    ibc_status status = ibc_agree(points->team, repeated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        int64_t counts[COUNTS] = {0};
        count_errors(points, graph, repeated, counts);
        ibc_reduce_integers(points->team, counts, COUNTS, IBC_SUM);
        *error = (double)counts[WRONG] / (double)counts[JUDGED];
    }
    free(repeated);
    return status;
}

static void find_quantiles(const ibc_points *points, const ibc_graph *graph, double *distances,
                           ibc_audit *audit)
{
    static const double SHARES[IBC_AUDIT_QUANTILES] = {0,   0.001, 0.01, 0.05, 0.1, 0.25,
                                                       0.5, 0.75,  0.9,  0.99, 1};
    for (int64_t own = 0; own < points->own_rows; own++) {
        int64_t row = points->first_row + own;
        const ibc_neighbor *other = &graph->other_class[own];
        distances[row] =
            ibc_point_of(points, row) == row && other->row >= 0 ? other->distance : NAN;
    }
    ibc_reduce_share(points->team, distances, points->source->rows);
    int64_t count = points->team->rank == 0 ? ibc_sort_present(distances, points->source->rows) : 0;
    if (count == 0)
        return;
    audit->shares = SHARES;
    for (int i = 0; i < IBC_AUDIT_QUANTILES; i++)
        audit->distances[i] = ibc_quantile(distances, count, SHARES[i]) * points->source->scale;
}

ibc_status ibc_audit_classes(const ibc_points *points, ibc_graph *graph, ibc_audit *audit)
{
    int64_t classes = points->source->labels.count;
    audit->class_margins = graph->class_margins;
    graph->class_margins = NULL;
    for (int64_t i = 0; audit->class_margins && i < classes * classes; i++)
        audit->class_margins[i] *= points->source->scale;
    double *distances = ibc_allocate(points->source->rows, sizeof *distances);
    ibc_status status = ibc_agree(points->team, distances ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        find_quantiles(points, graph, distances, audit);
    free(distances);
    return status;
}
