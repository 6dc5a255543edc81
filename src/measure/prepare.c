/* What is done to the values before they are measured: inverting, then rescaling the columns, then
 * noise. A test set gets the training set's levels, and noise of its own. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/scan.h"
#include "parallel/reduce.h"
#include "source/transform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t count;
    double *greatest;
    double *negated_least; /* follows `greatest`, so that one reduction serves both */
    double *centers;
    double *units;
    ibc_exact_sum *sums; /* only for standardizing */
} column_facts;

static void visit_extremes(void *user, const double *row)
{
    column_facts *columns = user;
    for (int64_t i = 0; i < columns->count; i++) {
        double negated = -row[i];
        columns->greatest[i] = row[i] > columns->greatest[i] ? row[i] : columns->greatest[i];
        columns->negated_least[i] =
            negated > columns->negated_least[i] ? negated : columns->negated_least[i];
    }
    for (int64_t i = 0; columns->sums && i < columns->count; i++)
        ibc_exact_sum_add(&columns->sums[i], row[i]);
}

static void visit_squares(void *user, const double *row)
{
    column_facts *columns = user;
    for (int64_t i = 0; i < columns->count; i++) {
        double deviation = (row[i] - columns->centers[i]) / columns->units[i];
        ibc_exact_sum_add(&columns->sums[i], deviation * deviation);
    }
}

/* Sets each column's center and unit to the middle and half of its range. A constant column has
 * the unit 1, and so becomes 0. */
static ibc_status find_ranges(const ibc_job *job, column_facts *columns)
{
    for (int64_t i = 0; i < 2 * columns->count; i++)
        columns->greatest[i] = -INFINITY;
    IBC_TRY(ibc_scan_rows(job->team, job->source, visit_extremes, columns));
    ibc_reduce_reals(job->team, columns->greatest, 2 * columns->count, IBC_GREATEST);
    for (int64_t i = 0; i < columns->count; i++) {
        double half_range = columns->greatest[i] / 2 + columns->negated_least[i] / 2;
        /* Adding 0 removes the sign of a zero, which would depend on the order of the rows. */
        columns->centers[i] = columns->greatest[i] - half_range + 0.0;
        columns->units[i] = half_range > 0 ? half_range : 1;
    }
    return IBC_OK;
}

static ibc_status find_white(const ibc_job *job, column_facts *columns, double *white)
{
    static const double LEVELS[] = {1, UINT8_MAX, UINT16_MAX};
    const ibc_source *source = job->source;
    *white = UINT8_MAX;
    if (source->element == IBC_UINT8 && source->scale == 1.0 / UINT8_MAX)
        return IBC_OK;
    IBC_TRY(find_ranges(job, columns));
    double least = INFINITY;
    double greatest = -INFINITY;
    for (int64_t i = 0; i < columns->count; i++) {
        least = fmin(least, -columns->negated_least[i]);
        greatest = fmax(greatest, columns->greatest[i]);
    }
    for (int level = 0; least >= 0 && level < IBC_COUNT_OF(LEVELS); level++) {
        *white = LEVELS[level];
        if (greatest <= *white)
            return IBC_OK;
    }
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: --invert needs pixel values from 0 to 1, 255 or 65535, but these run from "
                    "%g to %g; invert the data before saving them",
                    source->name, least, greatest);
}

static ibc_status invert(const ibc_job *job, column_facts *columns)
{
    double white = 0;
    IBC_TRY(find_white(job, columns, &white));
    ibc_status status = ibc_transform_invert(job->source, white);
    if (status == IBC_OK && job->test)
        status = ibc_transform_invert(job->test, white);
    return ibc_agree(job->team, status);
}

/* The deviations are squared in units of the range, where they neither overflow nor vanish. */
static ibc_status find_moments(const ibc_job *job, column_facts *columns)
{
    double rows = (double)job->source->rows;
    IBC_TRY(find_ranges(job, columns));
    ibc_reduce_sums(job->team, columns->sums, columns->count);
    for (int64_t i = 0; i < columns->count; i++) {
        double mean = ibc_exact_sum_value(&columns->sums[i]) / rows;
        if (columns->greatest[i] != -columns->negated_least[i])
            columns->centers[i] = mean;
        columns->sums[i] = (ibc_exact_sum){0};
    }
    IBC_TRY(ibc_scan_rows(job->team, job->source, visit_squares, columns));
    ibc_reduce_sums(job->team, columns->sums, columns->count);
    for (int64_t i = 0; i < columns->count; i++) {
        double variance = ibc_exact_sum_value(&columns->sums[i]) / rows;
        if (!isfinite(variance))
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: the values of column %" PRId64
                " (counted from 0) are too large to standardize in float64; rescale them",
                job->source->name, i);
        columns->units[i] *= variance > 0 ? sqrt(variance) : 1;
    }
    return IBC_OK;
}

/* The file's scale belongs to its old units; only --scale carries over. */
static ibc_status rescale(const ibc_job *job, const column_facts *columns)
{
    if (!ibc_options_given(job->options, "scale"))
        job->source->scale = 1;
    ibc_status status = ibc_transform_columns(job->source, columns->centers, columns->units);
    if (status == IBC_OK && job->test) {
        job->test->scale = job->source->scale;
        status = ibc_transform_columns(job->test, columns->centers, columns->units);
    }
    return ibc_agree(job->team, status);
}

static ibc_status standardize(const ibc_job *job, column_facts *columns)
{
    columns->sums = ibc_allocate(columns->count, sizeof *columns->sums);
    ibc_status status = ibc_agree(job->team, columns->sums ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_moments(job, columns);
    free(columns->sums);
    columns->sums = NULL;
    return status == IBC_OK ? rescale(job, columns) : status;
}

static ibc_status spread_over_circle(const ibc_job *job, column_facts *columns)
{
    IBC_TRY(find_ranges(job, columns));
    for (int64_t i = 0; i < columns->count; i++)
        columns->units[i] /= M_PI;
    return rescale(job, columns);
}

static ibc_status adjust_columns(const ibc_job *job)
{
    bool inverting = ibc_options_flag(job->options, "invert");
    bool standardizing = ibc_options_flag(job->options, "standardize");
    bool control = ibc_options_is(job->options, "kind", "control");
    if (!inverting && !standardizing && !control)
        return IBC_OK;
    int64_t count = job->source->features;
    double *numbers = ibc_allocate(4 * count, sizeof *numbers);
    ibc_status status = ibc_agree(job->team, numbers ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        column_facts columns = {.count = count,
                                .greatest = numbers,
                                .negated_least = numbers + count,
                                .centers = numbers + 2 * count,
                                .units = numbers + 3 * count};
        if (inverting)
            status = invert(job, &columns);
        if (status == IBC_OK && standardizing)
            status = standardize(job, &columns);
        if (status == IBC_OK && control)
            status = spread_over_circle(job, &columns);
    }
    free(numbers);
    return status;
}

ibc_status ibc_job_prepare(ibc_job *job)
{
    IBC_TRY(adjust_columns(job));
    double deviation = ibc_options_real(job->options, "noise") / job->source->scale;
    if (!(deviation > 0))
        return IBC_OK;
    int threads = job->execution.threads > 0 ? job->execution.threads : job->team->cores;
    uint64_t seed = ibc_job_seed(job);
    ibc_status status = ibc_transform_noise(job->source, deviation, seed, "noise", threads);
    if (status == IBC_OK && job->test)
        status = ibc_transform_noise(job->test, deviation, seed, "test noise", threads);
    return ibc_agree(job->team, status);
}
