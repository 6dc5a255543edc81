/* What depends on the order of all the ranks' values, without any rank holding them all. */
#ifndef IBC_PARALLEL_ORDERED_H
#define IBC_PARALLEL_ORDERED_H

#include "parallel/team.h"

/* Collective. Replaces each count by its sum over the lower ranks. */
void ibc_count_before(const ibc_team *team, int64_t *counts, int64_t length);

/* Collective. For a sum that must be made in the order of the rows: each rank takes the state from
 * the one below, adds its own part and passes it on. Every rank ends with the last one's state.
 * Ranks work one at a time between the two calls, so do there only what cannot be done before. */
void ibc_relay_take(const ibc_team *team, void *state, int64_t bytes);
void ibc_relay_pass(const ibc_team *team, void *state, int64_t bytes);

/* The values below are magnitudes, as in base/sort.h, and each rank's own are ascending. */

/* Collective. Sets found[i] to the value that places[i] others precede among all the ranks'. */
ibc_status ibc_order_statistics(const ibc_team *team, const double *values, int64_t count,
                                const int64_t *places, int length, double *found);

/* Collective. Interpolates between those, as ibc_quantile does. NaN if no rank has a value. */
ibc_status ibc_quantiles_across_ranks(const ibc_team *team, const double *values, int64_t count,
                                      const double *fractions, int length, double *quantiles);

/* Collective. Replaces the allocated *values by this rank's equal share of all the ranks' values in
 * ascending order. Of n values, a rank's first is the one at ibc_part_start(n, rank, ranks). */
ibc_status ibc_sort_across_ranks(const ibc_team *team, double **values, int64_t *count);

#endif
