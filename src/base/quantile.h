/* Quantiles of a sample, without sorting it. */
#ifndef IBC_BASE_QUANTILE_H
#define IBC_BASE_QUANTILE_H

#include <stdint.h>

/* Interpolates between order statistics, as NumPy does by default. Reorders `values`, of which
 * there is at least one and none is NaN. */
double ibc_quantile(double *values, int64_t count, double fraction);

#endif
