/* The centre and scale of a sample. */
#include "search/plan/frame.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/quantile.h"

#include <math.h>
#include <stdlib.h>

enum { MEDIAN_ROWS = 9, MEAN_ROWS = 384, OUTLIER_RADII = 8, RUN = 256 };

/* Takes up to `most` rows, evenly spread. */
static int thin_out(const uint8_t *const *rows, int count, int most, const uint8_t **taken)
{
    int taken_count = (int)ibc_min(count, most);
    for (int i = 0; i < taken_count; i++)
        taken[i] = rows[(int64_t)i * count / taken_count];
    return taken_count;
}

static void center_on_medians(ibc_plan *plan, const uint8_t *const *rows, int count)
{
    const uint8_t *few[MEDIAN_ROWS];
    int few_count = thin_out(rows, count, MEDIAN_ROWS, few);
    for (int64_t f = 0; f < plan->storage.features; f++) {
        double values[MEDIAN_ROWS];
        for (int i = 0; i < few_count; i++)
            values[i] = ibc_stored_value(&plan->storage, few[i], f);
        plan->center[f] = ibc_quantile(values, few_count, 0.5);
    }
}

/* Each row's distance from the centre. Returns the median of those that are not 0, or else 1. */
static double measure_lengths(const ibc_plan *plan, const uint8_t *const *rows, int count,
                              double *lengths)
{
    double positive[MEAN_ROWS];
    int positive_count = 0;
    for (int i = 0; i < count; i++) {
        double squares = 0;
        for (int64_t f = 0; f < plan->storage.features; f++) {
            double gap = ibc_stored_value(&plan->storage, rows[i], f) - plan->center[f];
            squares += gap * gap;
        }
        lengths[i] = sqrt(squares);
        if (squares > 0)
            positive[positive_count++] = lengths[i];
    }
    return positive_count ? ibc_quantile(positive, positive_count, 0.5) : 1;
}

static ibc_status center_on_mean(ibc_plan *plan, const uint8_t *const *rows, int count,
                                 const double *lengths, double longest)
{
    int64_t features = plan->storage.features;
    double *shift = ibc_allocate(features, sizeof *shift);
    if (!shift)
        return IBC_ERROR_MEMORY;
    int used = 0;
    for (int i = 0; i < count; i++) {
        if (lengths[i] > longest)
            continue;
        used++;
        for (int64_t f = 0; f < features; f++)
            shift[f] += ibc_stored_value(&plan->storage, rows[i], f) - plan->center[f];
    }
    bool whole = plan->storage.type == IBC_STORED_BYTES || plan->storage.type == IBC_STORED_WIDE;
    for (int64_t f = 0; used > 0 && f < features; f++) {
        double mean = plan->center[f] + shift[f] / used;
        plan->center[f] = whole ? fmax(0, round(mean)) : mean;
    }
    free(shift);
    return IBC_OK;
}

/* A size that few rows' centred values exceed. */
static double measure_extreme(const ibc_plan *plan, const uint8_t *const *rows, int count)
{
    double extremes[MEAN_ROWS];
    for (int i = 0; i < count; i++) {
        float values[RUN], extreme = 0;
        for (int64_t first = 0; first < plan->storage.features; first += RUN) {
            int width = (int)ibc_min(RUN, plan->storage.features - first);
            ibc_stored_center(&plan->storage, plan->kernel->routines, rows[i], plan->center,
                              plan->design.gain, first, width, values);
#pragma omp simd reduction(max : extreme)
            for (int f = 0; f < width; f++)
                extreme = fabsf(values[f]) > extreme ? fabsf(values[f]) : extreme;
        }
        extremes[i] = extreme;
    }
    return ibc_quantile(extremes, count, 0.98);
}

ibc_status ibc_frame_fit_center(ibc_plan *plan, const uint8_t *const *rows, int count)
{
    const uint8_t *some[MEAN_ROWS];
    double lengths[MEAN_ROWS];
    int some_count = thin_out(rows, count, MEAN_ROWS, some);
    center_on_medians(plan, rows, count);
    double typical = measure_lengths(plan, some, some_count, lengths);
    ibc_status status = center_on_mean(plan, some, some_count, lengths, OUTLIER_RADII * typical);
    plan->design.gain = ldexp(1, -ilogb(typical));
    double extreme = measure_extreme(plan, some, some_count);
    plan->design.per_unit = (float)(INT8_MAX / (1.05 * fmin(fmax(extreme, 0x1p-12), 0x1p12)));
    return status;
}

double ibc_frame_fit_background(ibc_plan *plan, const uint8_t *const *rows, int count)
{
    const uint8_t *some[MEAN_ROWS];
    int some_count = thin_out(rows, count, MEAN_ROWS / 4, some);
    double set_bits = 0;
    for (int64_t f = 0; f < plan->storage.features; f++) {
        int others = 0;
        uint8_t first = rows[0][f], other = first;
        for (int i = 0; i < some_count; i++)
            if (some[i][f] != first) {
                others++;
                other = some[i][f];
            }
        plan->center[f] = 2 * others > some_count ? other : first;
        set_bits += (double)ibc_min(others, some_count - others) / some_count;
    }
    return set_bits;
}
