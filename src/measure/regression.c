#include "measure/regression.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/digest.h"
#include "measure/center.h"
#include "parallel/gather.h"
#include "parallel/reduce.h"
#include "source/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The root mean square distance from the mean, and the diagonal of the box around the targets.
 * `work` has three numbers for each column, and is left starting with the mean. */
static ibc_status find_spread(const ibc_points *points, ibc_source *source,
                              const ibc_targets *targets, double *work, double found[2])
{
    int64_t width = targets->width;
    double *mean = work, *greatest = work + width, *negated_least = work + 2 * width;
    IBC_TRY(ibc_find_mean_row(points->team, source, mean));
    for (int64_t i = 0; i < width; i++)
        greatest[i] = negated_least[i] = -INFINITY;
    ibc_exact_sum squares = {0};
    for (int64_t own = 0; own < points->own_rows; own++)
        for (int64_t i = 0; i < width; i++) {
            double value = targets->own[own * width + i];
            ibc_exact_sum_add(&squares, (value - mean[i]) * (value - mean[i]));
            greatest[i] = fmax(greatest[i], value);
            negated_least[i] = fmax(negated_least[i], -value);
        }
    ibc_reduce_sums(points->team, &squares, 1);
    ibc_reduce_reals(points->team, greatest, 2 * width, IBC_GREATEST);
    found[0] = sqrt(ibc_exact_sum_value(&squares) / (double)source->rows);
    for (int64_t i = 0; i < width; i++)
        found[1] = hypot(found[1], greatest[i] + negated_least[i]);
    return IBC_OK;
}

static ibc_status set_tolerance(const ibc_points *points, ibc_source *source, double tolerance,
                                ibc_targets *targets)
{
    enum { SPREAD, DIAGONAL };
    double found[2] = {0}, *work = ibc_allocate(3 * targets->width, sizeof *work);
    ibc_status status = ibc_agree(points->team, work ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_spread(points, source, targets, work, found);
    targets->mean = work;
    IBC_TRY(status);
    targets->tolerance = isnan(tolerance) ? found[SPREAD] : tolerance;
    if (found[DIAGONAL] == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: all the targets are equal, so there is no margin; check --targets, or "
                        "give --margin NUMBER",
                        points->source->name);
    if (targets->tolerance >= found[DIAGONAL])
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: no two targets are more than %g apart, so there is no margin at "
                        "--tolerance %g; lower it, or give --margin NUMBER",
                        points->source->name, found[DIAGONAL], targets->tolerance);
    return IBC_OK;
}

static int by_point_and_row(const void *first, const void *second)
{
    const ibc_variant *a = first, *b = second;
    if (a->point != b->point)
        return a->point < b->point ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

/* A lone number that lies between earlier ones of its point is never the first to be far from
 * another. Without such variants, few are left however often a point is repeated. */
static void sort_and_thin(ibc_targets *targets)
{
    size_t bytes = (size_t)ibc_variant_bytes(targets);
    qsort(targets->variants, (size_t)targets->variant_count, bytes, by_point_and_row);
    if (targets->width > 1)
        return;
    int64_t kept = 0, point = -1;
    double least = 0, greatest = 0;
    for (int64_t i = 0; i < targets->variant_count; i++) {
        const ibc_variant *variant = ibc_variant_at(targets, i);
        double value = variant->target[0];
        if (variant->point == point && value >= least && value <= greatest)
            continue;
        least = variant->point == point ? fmin(least, value) : value;
        greatest = variant->point == point ? fmax(greatest, value) : value;
        point = variant->point;
        memmove(ibc_variant_at(targets, kept++), variant, bytes);
    }
    targets->variant_count = kept;
}

/* `of_points` has room for the target of each own row's point. */
static ibc_status gather_variants(const ibc_points *points, double *of_points, ibc_targets *targets)
{
    int64_t width = targets->width;
    size_t bytes = (size_t)width * sizeof(double);
    memcpy(of_points, targets->own, (size_t)points->own_rows * bytes);
    IBC_TRY(ibc_copy_to_repeats(points, of_points, (int64_t)bytes));
    for (int64_t own = 0, row = points->first_row; own < points->own_rows; own++, row++) {
        if (memcmp(of_points + own * width, targets->own + own * width, bytes) == 0)
            continue;
        ibc_variant *variant = ibc_variant_at(targets, targets->variant_count++);
        *variant = (ibc_variant){ibc_point_of(points, row), row};
        memcpy(variant->target, targets->own + own * width, bytes);
    }
    sort_and_thin(targets);
    void *own = targets->variants;
    targets->variants = NULL;
    ibc_status status = ibc_team_gather_items(points->team, own, targets->variant_count,
                                              (int)ibc_variant_bytes(targets), &targets->variants,
                                              &targets->variant_count);
    free(own);
    if (status == IBC_OK)
        sort_and_thin(targets);
    return status;
}

static ibc_status find_variants(const ibc_points *points, ibc_targets *targets)
{
    if (points->distinct_rows == points->source->rows)
        return IBC_OK;
    double *of_points = ibc_allocate(points->own_rows * targets->width, sizeof *of_points);
    targets->variants =
        ibc_allocate(points->own_rows - points->own_points, (size_t)ibc_variant_bytes(targets));
    ibc_status status =
        ibc_agree(points->team, of_points && targets->variants ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = gather_variants(points, of_points, targets);
    free(of_points);
    return status;
}

ibc_status ibc_targets_read(const ibc_points *points, ibc_source *source, double tolerance,
                            ibc_targets *targets)
{
    int64_t values = points->own_rows * source->features;
    *targets =
        (ibc_targets){.width = source->features, .own = ibc_allocate(values, sizeof(double))};
    IBC_TRY(ibc_agree(points->team, targets->own
                                        ? ibc_source_read_doubles(source, points->first_row,
                                                                  points->own_rows, targets->own)
                                        : IBC_ERROR_MEMORY));
    IBC_TRY(set_tolerance(points, source, tolerance, targets));
    ibc_run_hash hash = {0};
    if (points->execution.checkpoint_directory)
        IBC_TRY(ibc_hash_across_ranks(points->team, targets->own, values * (int64_t)sizeof(double),
                                      0, &hash));
    targets->digest = hash.of_64_bits;
    return find_variants(points, targets);
}

void ibc_targets_release(ibc_targets *targets)
{
    free(targets->mean);
    free(targets->own);
    free(targets->variants);
}
