/* Exact transport between two sets, or between samples of them where they are too large. */
#ifndef IBC_WASSERSTEIN_SAMPLE_H
#define IBC_WASSERSTEIN_SAMPLE_H

#include "dataset/points.h"

/* The most rows taken from one set: the solver slows when one set dwarfs the other. */
enum { IBC_TRANSPORT_MAX_ROWS = 100000 };

/* How many rows of each set are used. The larger set is cut first. */
void ibc_transport_sample_sizes(const int64_t rows[2], int64_t most_pairs, int64_t used[2]);

/* Collective. `points` holds the first set's rows followed by the second's. Every rank gets the
 * distance, which is not yet multiplied by the source's scale. */
ibc_status ibc_transport_sample_distance(const ibc_points *points, const int64_t rows[2],
                                         const int64_t used[2], uint64_t seed,
                                         const char *directory, double *distance);

#endif
