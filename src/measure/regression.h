/* Reading the targets by which the search finds a regression task's margin. */
#ifndef IBC_MEASURE_REGRESSION_H
#define IBC_MEASURE_REGRESSION_H

#include "dataset/points.h"
#include "dataset/targets.h"

/* Collective. A tolerance of NaN stands for the root mean square distance of the targets from their
 * mean. Release the targets even on failure. */
ibc_status ibc_targets_read(const ibc_points *points, ibc_source *source, double tolerance,
                            ibc_targets *targets);

/* Local. Accepts all zeros. */
void ibc_targets_release(ibc_targets *targets);

#endif
