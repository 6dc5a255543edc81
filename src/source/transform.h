/* Changing the values that a source gives, as they are read. The source keeps its labels and all
 * else, and is closed as before. On failure it is unchanged. All calls are Local. */
#ifndef IBC_SOURCE_TRANSFORM_H
#define IBC_SOURCE_TRANSFORM_H

#include "source/source.h"

/* white - x. uint8 stays uint8 where `white` is a byte; all else becomes float64. */
ibc_status ibc_transform_invert(ibc_source *source, double white);

/* (x - centers[column]) / units[column], as float64. The arrays are copied. */
ibc_status ibc_transform_columns(ibc_source *source, const double *centers, const double *units);

/* Widens the rows to `features` with zeros. `places`, which ascend, say where the values go. */
ibc_status ibc_transform_spread(ibc_source *source, const int32_t *places, int64_t features);

/* Adds Gaussian noise, as float32 for uint8 where that keeps the noise, and else as float64. A
 * row's noise depends only on the seed, on `purpose` (which must outlive the source) and on its
 * values. */
ibc_status ibc_transform_noise(ibc_source *source, double deviation, uint64_t seed,
                               const char *purpose, int threads);

/* Subtracts `center` (copied; may be NULL) and divides each row by its length, as float64. The
 * scale becomes 1. Reading fails at a row that has no length. */
ibc_status ibc_transform_directions(ibc_source *source, const double *center, int threads);

#endif
