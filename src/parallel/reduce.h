/* Combining the ranks' numbers, with the same bits however the rows are shared. All Collective. */
#ifndef IBC_PARALLEL_REDUCE_H
#define IBC_PARALLEL_REDUCE_H

#include "base/exact_sum.h"
#include "parallel/team.h"

typedef enum { IBC_SUM, IBC_LEAST, IBC_GREATEST } ibc_reduction;

/* Replace each value by its sum, least or greatest over the ranks. A sum of reals depends on their
 * order, so it may serve a timing but never a result. */
void ibc_reduce_integers(const ibc_team *team, int64_t *values, int64_t count, ibc_reduction how);
void ibc_reduce_reals(const ibc_team *team, double *values, int64_t count, ibc_reduction how);

/* The same sum of floats, for rank 0 alone. It may serve a plan. */
void ibc_sum_on_first_rank(const ibc_team *team, float *values, int64_t count);

static inline int64_t ibc_reduce_integer(const ibc_team *team, int64_t value, ibc_reduction how)
{
    ibc_reduce_integers(team, &value, 1, how);
    return value;
}

/* Merges all ranks' `value`s in a tree, and gives every rank the outcome. `merge` must commute and
 * associate, and its arguments may be unaligned. */
typedef void (*ibc_merge)(const void *from, void *into, int bytes);
void ibc_reduce_with(const ibc_team *team, void *value, int bytes, ibc_merge merge);

/* Replaces each sum by its total over the ranks. */
void ibc_reduce_sums(const ibc_team *team, ibc_exact_sum *sums, int64_t count);

/* Replaces each of `lists` ascending lists by the least `length` values of all the ranks' lists. */
void ibc_reduce_least(const ibc_team *team, double *values, int length, int lists);

#endif
