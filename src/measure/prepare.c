#include "measure/prepare.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/columns.h"
#include "dataset/sparse_rows.h"
#include "measure/center.h"
#include "parallel/reduce.h"
#include "source/transform.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t count;
    int threads;
    double *greatest;
    double *negated_least; /* follows `greatest`, so that one reduction serves both */
    double *centers;
    double *units;
    ibc_exact_sum *sums; /* only for standardizing */
} column_facts;

/* Sets each column's center and unit to the middle and half of its range. A constant column has
 * the unit 1, and so becomes 0. */
static ibc_status find_ranges(const ibc_team *team, ibc_source *source, column_facts *columns)
{
    for (int64_t i = 0; i < 2 * columns->count; i++)
        columns->greatest[i] = -INFINITY;
    IBC_TRY(
        ibc_scan_columns(team, source, columns->threads, NULL, columns->greatest, columns->sums));
    ibc_reduce_reals(team, columns->greatest, 2 * columns->count, IBC_GREATEST);
    for (int64_t i = 0; i < columns->count; i++) {
        double half_range = columns->greatest[i] / 2 + columns->negated_least[i] / 2;
        /* Adding 0 removes the sign of a zero, which would depend on the order of the rows. */
        columns->centers[i] = columns->greatest[i] - half_range + 0.0;
        columns->units[i] = half_range > 0 ? half_range : 1;
    }
    return IBC_OK;
}

static ibc_status find_white(const ibc_team *team, ibc_source *source, column_facts *columns,
                             double *white)
{
    static const double LEVELS[] = {1, UINT8_MAX, UINT16_MAX};
    *white = UINT8_MAX;
    if (source->element == IBC_UINT8 && source->scale == 1.0 / UINT8_MAX)
        return IBC_OK;
    IBC_TRY(find_ranges(team, source, columns));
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

static ibc_status invert(const ibc_team *team, const ibc_task_data *data, column_facts *columns)
{
    double white = 0;
    IBC_TRY(find_white(team, data->source, columns, &white));
    ibc_status status = ibc_transform_invert(data->source, white);
    if (status == IBC_OK && data->test)
        status = ibc_transform_invert(data->test, white);
    return ibc_agree(team, status);
}

/* The deviations are squared in units of the range, where they neither overflow nor vanish. */
static ibc_status find_moments(const ibc_team *team, ibc_source *source, column_facts *columns)
{
    double rows = (double)source->rows;
    IBC_TRY(find_ranges(team, source, columns));
    ibc_reduce_sums(team, columns->sums, columns->count);
    for (int64_t i = 0; i < columns->count; i++) {
        double mean = ibc_exact_sum_value(&columns->sums[i]) / rows;
        if (columns->greatest[i] != -columns->negated_least[i])
            columns->centers[i] = mean;
        columns->sums[i] = (ibc_exact_sum){0};
    }
    ibc_row_change deviation = {columns->centers, .units = columns->units};
    IBC_TRY(ibc_scan_columns(team, source, columns->threads, &deviation, columns->greatest,
                             columns->sums));
    ibc_reduce_sums(team, columns->sums, columns->count);
    for (int64_t i = 0; i < columns->count; i++) {
        double variance = ibc_exact_sum_value(&columns->sums[i]) / rows;
        if (!isfinite(variance))
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: the values of column %" PRId64
                " (counted from 0) are too large to standardize in float64; rescale them",
                source->name, i);
        columns->units[i] *= variance > 0 ? sqrt(variance) : 1;
    }
    return IBC_OK;
}

/* The file's scale belongs to its old units; only --scale carries over. */
static ibc_status rescale(const ibc_task_data *data, const column_facts *columns, bool keeps_scale)
{
    if (!keeps_scale)
        data->source->scale = 1;
    IBC_TRY(ibc_transform_columns(data->source, columns->centers, columns->units));
    if (!data->test)
        return IBC_OK;
    data->test->scale = data->source->scale;
    return ibc_transform_columns(data->test, columns->centers, columns->units);
}

/* A category's features stay 0 and 1. */
static ibc_status standardize(const ibc_team *team, ibc_source *source, column_facts *columns)
{
    columns->sums = ibc_allocate(columns->count, sizeof *columns->sums);
    ibc_status status = ibc_agree(team, columns->sums ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_moments(team, source, columns);
    free(columns->sums);
    columns->sums = NULL;
    for (int64_t i = 0; source->category_columns && i < columns->count; i++) {
        if (source->category_columns[i]) {
            columns->centers[i] = 0;
            columns->units[i] = 1;
        }
    }
    return status;
}

static ibc_status spread_over_circle(const ibc_team *team, ibc_source *source,
                                     column_facts *columns)
{
    IBC_TRY(find_ranges(team, source, columns));
    for (int64_t i = 0; i < columns->count; i++)
        columns->units[i] /= M_PI;
    return IBC_OK;
}

bool ibc_standardizes(const ibc_value_settings *settings, const ibc_source *source)
{
    bool has_numbers = !source->category_columns;
    for (int64_t i = 0; !has_numbers && i < source->features; i++)
        has_numbers = source->category_columns[i] == 0;
    return settings->standardize ||
           (settings->standardize_tables && source->mixed_units && has_numbers);
}

ibc_status ibc_adjust_columns(const ibc_team *team, const ibc_value_settings *settings,
                              const ibc_task_data *data)
{
    bool standardizes = ibc_standardizes(settings, data->source);
    if (!settings->invert && !standardizes && !settings->periodic)
        return IBC_OK;
    int64_t count = data->source->features;
    double *numbers = ibc_allocate(4 * count + IBC_CHANGE_PADDING, sizeof *numbers);
    ibc_status status = ibc_agree(team, numbers ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        column_facts columns = {.count = count,
                                .threads = settings->threads,
                                .greatest = numbers,
                                .negated_least = numbers + count,
                                .centers = numbers + 2 * count,
                                .units = numbers + 3 * count};
        if (settings->invert)
            status = invert(team, data, &columns);
        if (status == IBC_OK && standardizes)
            status = standardize(team, data->source, &columns);
        if (status == IBC_OK && settings->periodic)
            status = spread_over_circle(team, data->source, &columns);
        if (status == IBC_OK && (standardizes || settings->periodic))
            status = ibc_agree(team, rescale(data, &columns, settings->keeps_scale));
    }
    free(numbers);
    return status;
}

ibc_status ibc_add_noise(const ibc_team *team, const ibc_value_settings *settings,
                         const ibc_task_data *data)
{
    double deviation = settings->noise / data->source->scale;
    if (!(deviation > 0))
        return IBC_OK;
    ibc_status status =
        ibc_transform_noise(data->source, deviation, settings->seed, "noise", settings->threads);
    if (status == IBC_OK && data->test)
        status = ibc_transform_noise(data->test, deviation, settings->seed, "test noise",
                                     settings->threads);
    return ibc_agree(team, status);
}

ibc_status ibc_take_stated_metric(ibc_source *source, bool *cosine)
{
    const char *name = source->distance;
    if (!*name || strcmp(name, "euclidean") == 0)
        return IBC_OK;
    if (strcmp(name, "angular") != 0 && strcmp(name, "cosine") != 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: states the distance '%s', which ibc lacks; pass --metric euclidean or "
                        "--metric cosine to use one of those",
                        source->name, name);
    *cosine = true;
    ibc_record_append_text(source->notes, "input_notes",
                           "the metric is the cosine, as the file states; --metric changes that");
    return ibc_record_status(source->notes);
}

ibc_status ibc_apply_metric(const ibc_team *team, const ibc_value_settings *settings,
                            const ibc_task_data *data)
{
    if (!settings->cosine)
        return IBC_OK;
    double *mean = settings->center ? ibc_allocate(data->source->features, sizeof *mean) : NULL;
    ibc_status status = ibc_agree(team, mean || !settings->center ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK && mean)
        status = ibc_find_mean_row(team, data->source, mean);
    if (status == IBC_OK)
        status = ibc_transform_directions(data->source, mean, settings->threads);
    if (status == IBC_OK && data->test)
        status = ibc_transform_directions(data->test, mean, settings->threads);
    free(mean);
    IBC_TRY(ibc_agree(team, status));
    /* A test row that has no direction must not come to light only after a long search. */
    return data->test ? ibc_check_rows(team, data->test) : IBC_OK;
}
