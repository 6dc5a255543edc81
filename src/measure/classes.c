/* How much the classes overlap: the nearest-neighbour error, and the audit. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/quantile.h"
#include "base/sort.h"
#include "base/status.h"
#include "base/warning.h"
#include "estimate/separation.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { JUDGED, WRONG, COUNTS };

/* A row's nearest other row is the lowest row equal to it, if there is one. Each rank judges all
 * the rows of its own anchors, wherever those rows lie. */
static void count_errors(const ibc_job *job, bool *repeated, int64_t *counts)
{
    const ibc_points *points = job->points;
    const int32_t *codes = job->source->labels.codes;
    for (int64_t row = points->first_row; row < job->source->rows; row++) {
        int64_t point = ibc_point_of(points, row);
        int64_t own = point - points->first_row;
        if (point == row || own < 0 || own >= points->own_rows || !ibc_job_anchor(job, own))
            continue;
        /* The point's first two rows are each other's nearest. */
        int judged = repeated[own] ? 1 : 2;
        repeated[own] = true;
        counts[JUDGED] += judged;
        counts[WRONG] += codes[row] != codes[point] ? judged : 0;
    }
    for (int64_t own = 0; own < points->own_rows; own++) {
        const ibc_neighbor *nearest = ibc_job_anchor(job, own);
        if (!nearest || repeated[own])
            continue;
        counts[JUDGED]++;
        counts[WRONG] += codes[points->first_row + own] != codes[nearest->row];
    }
}

ibc_status ibc_job_nearest_neighbor_error(const ibc_job *job)
{
    bool *repeated = ibc_allocate(job->points->own_rows, sizeof *repeated);
    ibc_status status = ibc_agree(job->team, repeated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        int64_t counts[COUNTS] = {0};
        count_errors(job, repeated, counts);
        ibc_reduce_integers(job->team, counts, COUNTS, IBC_SUM);
        double error = (double)counts[WRONG] / (double)counts[JUDGED];
        ibc_record_set_real(job->record, "nn_error", error);
        ibc_record_set_real(job->record, "bayes_error_bound",
                            ibc_bayes_error_bound(error, job->source->labels.count));
    }
    free(repeated);
    return status;
}

static void add_quantiles(const ibc_job *job, double *distances)
{
    static const double SHARES[] = {0, 0.001, 0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99, 1};
    const ibc_points *points = job->points;
    for (int64_t own = 0; own < points->own_rows; own++) {
        int64_t row = points->first_row + own;
        const ibc_neighbor *other = &job->graph->other_class[own];
        distances[row] =
            ibc_point_of(points, row) == row && other->row >= 0 ? other->distance : NAN;
    }
    ibc_reduce_share(job->team, distances, job->source->rows);
    int64_t count = job->team->rank == 0 ? ibc_sort_present(distances, job->source->rows) : 0;
    if (count == 0)
        return;
    double quantiles[IBC_COUNT_OF(SHARES)];
    for (int i = 0; i < IBC_COUNT_OF(SHARES); i++)
        quantiles[i] = ibc_quantile(distances, count, SHARES[i]) * job->source->scale;
    ibc_record *table = ibc_record_nest(job->record, "other_class_distance");
    ibc_record_set_reals(table, "quantile", SHARES, IBC_COUNT_OF(SHARES));
    ibc_record_set_reals(table, "distance", quantiles, IBC_COUNT_OF(SHARES));
}

/* Scales the graph's matrix where it lies, as it may be large. */
static void add_class_margins(const ibc_job *job)
{
    double *margins = job->graph->class_margins;
    int64_t classes = job->source->labels.count;
    if (!margins) {
        ibc_warn(job->record, "too-many-classes",
                 "the audit gives the margin of every two classes only for up to %d "
                 "classes, and there are %d",
                 IBC_CLASS_MARGINS_MAX_CLASSES, (int)classes);
        return;
    }
    for (int64_t i = 0; i < classes * classes; i++)
        margins[i] *= job->source->scale;
    int64_t shape[] = {classes, classes};
    if (job->team->rank == 0)
        ibc_record_set_array(ibc_record_nest(job->record, "audit"), "class_margins", IBC_VALUE_REAL,
                             margins, 2, shape);
}

ibc_status ibc_job_audit(const ibc_job *job)
{
    double *distances = ibc_allocate(job->source->rows, sizeof *distances);
    ibc_status status = ibc_agree(job->team, distances ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        add_quantiles(job, distances);
        add_class_margins(job);
    }
    free(distances);
    return status;
}
