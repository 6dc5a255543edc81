/* The intrinsic dimension at one k. A point's term is the mean of ln(T_k / T_j) over j < k, and the
 * dimension is one over the mean of the terms. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"
#include "estimate/dimension.h"
#include "parallel/reduce.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Sums each gap between successive neighbours, and gives the number of anchors. `terms` may be
 * NULL; otherwise every rank gets every row's term, NaN where the row is no anchor. */
static int64_t sum_gaps(const ibc_job *job, int k, ibc_exact_sum *gap_sums, double *terms)
{
    int64_t anchors = 0;
    for (int64_t own = 0; own < job->points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_job_anchor(job, own);
        double total = neighbors ? 0 : NAN;
        for (int j = 1; neighbors && j < k; j++) {
            double gap = ibc_log_ratio(neighbors[j].distance, neighbors[j - 1].distance);
            ibc_exact_sum_add(&gap_sums[j - 1], gap);
            total += j * gap;
        }
        anchors += neighbors != NULL;
        if (terms)
            terms[job->points->first_row + own] = total / (k - 1);
    }
    anchors = ibc_reduce_integer(job->team, anchors, IBC_SUM);
    ibc_reduce_sums(job->team, gap_sums, k - 1);
    if (terms)
        ibc_reduce_share(job->team, terms, job->source->rows);
    return anchors;
}

/* Neighbouring points share distances, so their terms are correlated: the variance of the sum takes
 * in the product of each point's residual with those of its k neighbours. */
static void add_interval(const ibc_job *job, const ibc_record_at_k *at_k, const double *terms,
                         int64_t anchors, double dimension)
{
    enum { SQUARES, PRODUCTS, SUMS };
    ibc_exact_sum sums[SUMS] = {0};
    double mean = 1 / dimension;
    for (int64_t own = 0; own < job->points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_job_anchor(job, own);
        if (!neighbors)
            continue;
        double residual = terms[job->points->first_row + own] - mean;
        double around = 0;
        for (int j = 0; j < at_k->k; j++)
            if (!isnan(terms[neighbors[j].row]))
                around += terms[neighbors[j].row] - mean;
        ibc_exact_sum_add(&sums[SQUARES], residual * residual);
        ibc_exact_sum_add(&sums[PRODUCTS], residual * around);
    }
    ibc_reduce_sums(job->team, sums, SUMS);
    if (anchors < 2)
        return;
    double variance =
        ibc_exact_sum_value(&sums[SQUARES]) + fmax(0, ibc_exact_sum_value(&sums[PRODUCTS]));
    double error = sqrt(variance / ((double)anchors * (double)(anchors - 1)));
    double low = 0;
    double high = 0;
    ibc_dimension_interval(dimension, error / mean, &low, &high);
    ibc_record_set_real(at_k->record, "dimension_low", low);
    ibc_record_set_real(at_k->record, "dimension_high", high);
}

static ibc_status add_by_k(const ibc_record_at_k *at_k, const double *dimensions)
{
    int64_t *ks = ibc_allocate(at_k->k - 1, sizeof *ks);
    if (!ks)
        return IBC_ERROR_MEMORY;
    for (int k = 2; k <= at_k->k; k++)
        ks[k - 2] = k;
    ibc_record *table = ibc_record_nest(at_k->record, "dimension_by_k");
    ibc_record_set_integers(table, "k", ks, at_k->k - 1);
    ibc_record_set_reals(table, "dimension", dimensions, at_k->k - 1);
    free(ks);
    return IBC_OK;
}

static ibc_status add_by_class(const ibc_source *source, const double *terms, ibc_record *record)
{
    const ibc_categories *labels = &source->labels;
    int64_t *points = ibc_allocate(labels->count, sizeof *points);
    double *values = ibc_allocate(labels->count, sizeof *values);
    ibc_status status = points && values ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        for (int64_t row = 0; row < source->rows; row++) {
            if (isnan(terms[row]))
                continue;
            points[labels->codes[row]]++;
            values[labels->codes[row]] += terms[row];
        }
        for (int32_t code = 0; code < labels->count; code++)
            values[code] = values[code] > 0 ? (double)points[code] / values[code] : NAN;
        ibc_record *table = ibc_record_nest(record, "dimension_by_class");
        ibc_record_set_texts(table, "class", (const char *const *)labels->names, labels->count);
        ibc_record_set_integers(table, "points", points, labels->count);
        ibc_record_set_reals(table, "dimension", values, labels->count);
    }
    free(points);
    free(values);
    return status;
}

static ibc_status judge(const ibc_job *job, const ibc_record_at_k *at_k, double dimension)
{
    const ibc_source *source = job->source;
    if (isinf(dimension))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: every point is equally far from its %d nearest neighbours, as on a "
                        "lattice, so they say nothing of the dimension; use a larger -k, or give "
                        "--dimension",
                        source->name, at_k->k);
    if (!(dimension > 0))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: some distances are too large or too small for float64; rescale the "
                        "data, or use --standardize",
                        source->name);
    if (round(dimension) > (double)source->features)
        ibc_warn(at_k->record, "dimension-above-features",
                 "the dimension is estimated at %.3g, above the number of features "
                 "(%" PRId64 "): there are few points, or many distances tie, as on "
                 "a grid; try a larger -k, or give --dimension",
                 dimension, source->features);
    return IBC_OK;
}

static ibc_status estimate(const ibc_job *job, const ibc_record_at_k *at_k, ibc_exact_sum *gap_sums,
                           double *dimensions, double *terms)
{
    int gap_count = at_k->k - 1;
    int64_t anchors = sum_gaps(job, at_k->k, gap_sums, terms);
    for (int gap = 0; gap < gap_count; gap++)
        dimensions[gap] = ibc_exact_sum_value(&gap_sums[gap]);
    ibc_dimension_by_k(dimensions, gap_count, anchors, dimensions);
    double dimension = dimensions[gap_count - 1];
    IBC_TRY(judge(job, at_k, dimension));
    ibc_record_set_integer(at_k->record, "k", at_k->k);
    ibc_record_set_real(at_k->record, "dimension", dimension);
    if (ibc_options_given(job->options, "anchors"))
        ibc_record_set_integer(at_k->record, "anchors", anchors);
    if (!terms)
        return IBC_OK;
    add_interval(job, at_k, terms, anchors, dimension);
    IBC_TRY(add_by_k(at_k, dimensions));
    return job->source->labels.codes ? add_by_class(job->source, terms, at_k->record) : IBC_OK;
}

ibc_status ibc_job_dimension(const ibc_job *job, const ibc_record_at_k *at_k)
{
    ibc_exact_sum *gap_sums = ibc_allocate(at_k->k - 1, sizeof *gap_sums);
    double *dimensions = ibc_allocate(at_k->k - 1, sizeof *dimensions);
    double *terms = job->evidence ? ibc_allocate(job->source->rows, sizeof *terms) : NULL;
    bool allocated = gap_sums && dimensions && (terms || !job->evidence);
    ibc_status status = ibc_agree(job->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_agree(job->team, estimate(job, at_k, gap_sums, dimensions, terms));
    free(gap_sums);
    free(dimensions);
    free(terms);
    return status;
}

ibc_status ibc_job_confine_failure(const ibc_job *job, int k_index, ibc_status status)
{
    if (status != IBC_ERROR_INPUT || job->k_count == 1)
        return status;
    ibc_record *record = job->at_k[k_index].record;
    if (!ibc_record_text(record, "failure"))
        ibc_record_set_text(record, "failure", ibc_error_message());
    return IBC_OK;
}
