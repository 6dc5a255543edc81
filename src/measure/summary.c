#include "measure/summary.h"

#include "base/numbers.h"
#include "base/status.h"
#include "dataset/scan.h"
#include "measure/center.h"
#include "measure/evidence/pictures.h"
#include "measure/prepare.h"

#include <math.h>

static ibc_status find_bound(const ibc_points *points, ibc_source *targets, double *bound)
{
    IBC_TRY(ibc_scan_largest_norm(points->team, targets, bound));
    if (*bound > 0 && isfinite(*bound))
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the largest norm of a target is %g; check --targets, or rescale them",
                    points->source->name, *bound);
}

/* Pixels, counts and activations start from a zero that means something. Pictures do even if none
 * of them is black. */
static bool has_natural_zero(const ibc_points *points)
{
    const ibc_source *source = points->source;
    bool are_levels = source->element == IBC_UINT8 || source->element == IBC_UINT16 ||
                      (points->least >= 0 && points->greatest <= 1);
    return (are_levels && ibc_has_picture_shape(source)) ||
           fabs(points->least) <= 0.01 * points->greatest;
}

static ibc_status find_radius(const ibc_points *points, const ibc_measure_settings *settings,
                              ibc_point_summary *summary)
{
    const ibc_value_settings *values = &settings->values;
    ibc_source *source = points->source;
    bool by_rule = settings->follows[IBC_RULE_ORIGIN] && !values->center && !values->cosine &&
                   !has_natural_zero(points);
    /* Standardized numbers have their mean at 0 already. */
    bool has_moved = by_rule && !(ibc_standardizes(values, source) && !source->category_columns);
    double radius = values->cosine ? 1 : points->radius, centered = radius;
    if (has_moved || (values->center && !values->cosine))
        IBC_TRY(ibc_find_centered_radius(points, &centered));
    summary->is_centered = values->center || by_rule;
    summary->radius = centered * source->scale;
    summary->given_radius = has_moved ? radius * source->scale : summary->radius;
    return IBC_OK;
}

ibc_status ibc_summarize_points(const ibc_points *points, ibc_source *targets,
                                const ibc_measure_settings *settings, ibc_point_summary *summary)
{
    IBC_TRY(find_radius(points, settings, summary));
    if (ibc_kind_has_classes(settings->kind))
        return IBC_OK;
    /* A task without targets is autoencoding: its outputs are its features. */
    summary->outputs = (targets ? targets : points->source)->features;
    if (settings->kind->predicts != IBC_PREDICTS_TARGETS)
        return IBC_OK;
    summary->bound = summary->radius;
    return targets ? find_bound(points, targets, &summary->bound) : IBC_OK;
}

ibc_status ibc_summarize_repeats(const ibc_points *points, const ibc_measure_settings *settings,
                                 ibc_point_summary *summary)
{
    summary->distinct_rows = points->distinct_rows;
    summary->conflicting_points = points->conflicting_points;
    return ibc_list_conflicts(points, ibc_max(1, settings->evidence.max_listed),
                              &summary->conflicts);
}
