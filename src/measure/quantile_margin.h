/* A quantile of the points' distances to the nearest point with another label. */
#ifndef IBC_MEASURE_QUANTILE_MARGIN_H
#define IBC_MEASURE_QUANTILE_MARGIN_H

#include "search/graph.h"

/* Local. How many of the least of so many values a quantile depends on. */
static inline int64_t ibc_quantile_depth(int64_t count, double fraction)
{
    return (int64_t)(fraction * (double)(count - 1)) + 2;
}

/* Collective. Unscaled, and interpolated as NumPy does by default. The search must have been asked
 * for at least that many of the least distances to another class. */
ibc_status ibc_quantile_margin(const ibc_points *points, const ibc_graph *graph, double fraction,
                               double *margin);

#endif
