/* The mean row, and the radius about it. Both are Collective, and unscaled. */
#ifndef IBC_MEASURE_CENTER_H
#define IBC_MEASURE_CENTER_H

#include "dataset/points.h"

/* `mean` has an entry for each feature, and gets the same bits on any number of ranks. */
ibc_status ibc_find_mean_row(const ibc_team *team, ibc_source *source, double *mean);

/* The greatest distance of a row from the mean row. */
ibc_status ibc_find_centered_radius(const ibc_points *points, double *centered);

#endif
