#include "measure/summary.h"

#include "base/numbers.h"
#include "base/status.h"
#include "dataset/scan.h"
#include "measure/center.h"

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

ibc_status ibc_summarize_points(const ibc_points *points, ibc_source *targets,
                                const ibc_measure_settings *settings, ibc_point_summary *summary)
{
    summary->distinct_rows = points->distinct_rows;
    summary->conflicting_points = points->conflicting_points;
    summary->radius = points->radius;
    if (settings->values.cosine)
        summary->radius = 1;
    else if (settings->values.center)
        IBC_TRY(ibc_find_centered_radius(points->team, points->source, points->radius,
                                         &summary->radius));
    summary->radius *= points->source->scale;
    if (ibc_kind_has_classes(settings->kind))
        return ibc_list_conflicts(points, ibc_max(1, settings->evidence.max_listed),
                                  &summary->conflicts);
    /* A task without targets is autoencoding: its outputs are its features. */
    summary->outputs = (targets ? targets : points->source)->features;
    if (settings->kind->predicts != IBC_PREDICTS_TARGETS)
        return IBC_OK;
    summary->bound = summary->radius;
    return targets ? find_bound(points, targets, &summary->bound) : IBC_OK;
}
