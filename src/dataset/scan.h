/* One pass over a source, shared among the ranks, in little memory. */
#ifndef IBC_DATASET_SCAN_H
#define IBC_DATASET_SCAN_H

#include "parallel/team.h"
#include "source/source.h"

/* Collective. Shows each row, unscaled, to `visit` (may be NULL) on exactly one rank. Refuses NaN
 * and infinity, naming the row and column. */
ibc_status ibc_scan_rows(const ibc_team *team, ibc_source *source,
                         void (*visit)(void *user, const double *row), void *user);

/* Collective. The largest Euclidean norm of a row, unscaled. */
ibc_status ibc_scan_largest_norm(const ibc_team *team, ibc_source *source, double *norm);

#endif
