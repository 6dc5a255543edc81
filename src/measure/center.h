/* The mean row, and the radius about it. Both are Collective, and unscaled. */
#ifndef IBC_MEASURE_CENTER_H
#define IBC_MEASURE_CENTER_H

#include "parallel/team.h"
#include "source/source.h"

/* `mean` has an entry for each feature, and gets the same bits on any number of ranks. `bound` is
 * at least the size of every value, or 0 if no such number is known. */
ibc_status ibc_find_mean_row(const ibc_team *team, ibc_source *source, double bound, double *mean);

/* The greatest distance of a row from the mean row. `radius` is that from the origin. */
ibc_status ibc_find_centered_radius(const ibc_team *team, ibc_source *source, double radius,
                                    double *centered);

#endif
