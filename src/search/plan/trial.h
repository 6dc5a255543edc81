/* Trying filters on a few sample rows, to learn what share of the pairs each would let through. */
#ifndef IBC_SEARCH_PLAN_TRIAL_H
#define IBC_SEARCH_PLAN_TRIAL_H

#include "search/plan/plan.h"

enum { IBC_PROBE_QUERIES = 48, IBC_PROBE_MAX_ROWS = 768 };

typedef struct {
    const uint8_t *const *rows;
    int count, queries;

    /* In the filter's lengths. Each query's reach is what it would be in the whole data set. */
    float distances[IBC_PROBE_QUERIES][IBC_PROBE_MAX_ROWS];
    double reaches[IBC_PROBE_QUERIES];
    double typical_reach;
    double dimension;

    /* Once projected. */
    float coordinates[IBC_PROBE_MAX_ROWS][IBC_MAX_AXES];
    double squares[IBC_PROBE_MAX_ROWS];
    double spreads[IBC_MAX_AXES]; /* standard deviations, unmoved by outliers */

    uint8_t codes[]; /* scratch, for the queries and one more row */
} ibc_trial;

/* Release it with free. NULL if memory ran out. */
ibc_trial *ibc_probe_create(const ibc_storage *storage);

/* Its rows and count must be set. */
void ibc_probe_measure(ibc_trial *probe, const ibc_plan *plan, const ibc_brief *brief);
ibc_status ibc_probe_project(ibc_trial *probe, const ibc_plan *plan);

/* The median length that the leading axes leave out. */
double ibc_probe_residual(const ibc_trial *probe, int axes);

/* The share of pairs that pass: a perfect filter; the plan's sketch or quantised rows; and its fine
 * sketch. */
double ibc_probe_share_within_reach(const ibc_trial *probe);
double ibc_probe_share_of_codes(ibc_trial *probe, const ibc_plan *plan);
double ibc_probe_share_of_fine(const ibc_trial *probe, const ibc_plan *plan);

#endif
