/* Estimates of how far apart the classes lie. */
#ifndef IBC_ESTIMATE_SEPARATION_H
#define IBC_ESTIMATE_SEPARATION_H

#include <stdint.h>

/* The least distance among all the pairs, by the moment estimator of Dekkers, Einmahl and de Haan
 * (1989), from the tail + 1 least distances of a sample, ascending. `pairs_per_sampled` is the
 * number of all pairs over the sample's size. It is never above least[0]. */
double ibc_extreme_margin(const double *least, int tail, double pairs_per_sampled);

/* Cover and Hart's (1967) lower bound on the Bayes error, from the nearest-neighbour error. */
double ibc_bayes_error_bound(double nearest_neighbor_error, int64_t classes);

#endif
