/* Whether the radius owes much to where the origin lies. */
#ifndef IBC_MEASURE_EVIDENCE_ORIGIN_H
#define IBC_MEASURE_EVIDENCE_ORIGIN_H

#include "dataset/points.h"
#include "formula/task.h"

#include <math.h>

/* Local. The dimension to give the two calls below. A grouped task's formula multiplies its own. */
static inline double ibc_origin_weight(const ibc_kind *kind, double dimension)
{
    return kind->grouped ? INFINITY : fmax(1, dimension);
}

/* Local. The exponent grows by at most the dimension times that of the radius. Half of what is
 * warned of leaves room for the formula's roundings. */
static inline bool ibc_origin_may_matter(double radius, double centered_radius, double dimension)
{
    return dimension * log10(radius / centered_radius) > 0.5;
}

/* Collective. The radius about the mean row, scaled. As it takes two passes over the data, it is 0
 * where a sample shows that the origin cannot matter, or is an image's black. */
ibc_status ibc_examine_origin(const ibc_points *points, double dimension, double *centered_radius);

#endif
