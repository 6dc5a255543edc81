/* A choice among filters while it is being made, and the costs that their forecasts share. Costs
 * are in processor cycles, and those that take the choice are for each pair of rows. */
#ifndef IBC_SEARCH_PLAN_CHOICE_H
#define IBC_SEARCH_PLAN_CHOICE_H

#include "kernel/blas.h"
#include "search/core/filter.h"
#include "search/plan/trial.h"

struct ibc_choice {
    ibc_plan *plan; /* fitted as far as the filter needs; it keeps the best one's parameters */
    const ibc_workload *workload;
    const uint8_t **rows; /* those that the basis is fitted to, then the trial's */
    int row_count;
    ibc_sample fit;
    ibc_trial *trial;

    int filter; /* whose turn it is, by its place in the table */
    size_t parameter_bytes;
    double listing_cost; /* of keeping its lists */
    ibc_plan best;       /* of which only the plain values count */
    int best_filter;
    double best_search_cost; /* without its listing */
};

/* Keeps a plan of the filter whose turn it is, if it is the cheapest so far. */
void ibc_choice_offer(ibc_choice *choice, const ibc_plan *plan, double cost);

/* The length of a row of bytes that takes as long to settle. */
int64_t ibc_settling_bytes(const ibc_storage *storage);

double ibc_cost_of_exact(const ibc_plan *plan);
double ibc_cost_of_survivor(const ibc_plan *plan); /* of a pair that is not queued */
double ibc_cost_of_scan(const ibc_scanner *scanner, int64_t depth);
double ibc_cost_per_pair(const ibc_choice *choice, double cycles_per_row);
double ibc_cost_of_projection(const ibc_choice *choice, int axes);
double ibc_cost_of_cosines(const ibc_choice *choice, int axes);
/* Whichever of those two the plan has, as often as codes of `row_bytes` would have to be made. */
double ibc_cost_of_encoding(const ibc_choice *choice, int axes, int64_t row_bytes);
double ibc_cost_of_listing(const ibc_choice *choice, bool screens, double exact_cycles);

#endif
