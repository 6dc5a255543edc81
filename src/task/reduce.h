/* Combining the ranks' numbers, with the same bits however the rows are dealt. All Collective. */
#ifndef IBC_TASK_REDUCE_H
#define IBC_TASK_REDUCE_H

#include "base/exact_sum.h"
#include "cluster/team.h"

/* Replaces each sum by its total over the ranks. */
void ibc_reduce_sums(const ibc_team *team, ibc_exact_sum *sums, int64_t count);

/* Replaces each value by the greatest over the ranks. */
void ibc_reduce_greatest(const ibc_team *team, double *values, int64_t count);

/* Completes an array in which every rank has set its own entries and left the others' at +0. */
void ibc_reduce_share(const ibc_team *team, double *values, int64_t count);

/* Replaces each of `lists` ascending lists by the least `length` values of all the ranks' lists. */
void ibc_reduce_least(const ibc_team *team, double *values, int length, int lists);

#endif
