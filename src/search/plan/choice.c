#include "search/plan/choice.h"

#include <string.h>

static const double SCAN_OVERHEAD = 0.25, INSERTION_CYCLES = 250;
static const double CENTERING_AXES = 25; /* centring a row costs as much as these would */

void ibc_choice_offer(ibc_choice *choice, const ibc_plan *plan, double cost)
{
    if (!(cost + choice->listing_cost < choice->best.cycles_per_pair))
        return;
    choice->best = *plan;
    choice->best.cycles_per_pair = cost + choice->listing_cost;
    choice->best_filter = choice->filter;
    choice->best_search_cost = cost;
    memmove(choice->plan->parameters, plan->parameters, choice->parameter_bytes);
}

/* Narrow rows are bounded in float32 first, so a feature costs about what one of float32 does. */
int64_t ibc_settling_bytes(const ibc_storage *storage)
{
    return storage->type == IBC_STORED_NARROW ? 3 * storage->features : storage->row_bytes;
}

double ibc_cost_of_exact(const ibc_plan *plan)
{
    return 40 + (double)ibc_settling_bytes(&plan->storage) / 8;
}

/* Long rows of floats are first summed in float32, while their buckets are in the cache. */
double ibc_cost_of_survivor(const ibc_plan *plan)
{
    double rough = 150 + (double)ibc_settling_bytes(&plan->storage) / 16;
    return fmin(ibc_cost_of_exact(plan), ibc_storage_has_range(&plan->storage) ? rough : INFINITY);
}

double ibc_cost_of_scan(const ibc_scanner *scanner, int64_t depth)
{
    return (double)depth / scanner->products_per_cycle + SCAN_OVERHEAD;
}

double ibc_cost_per_pair(const ibc_choice *choice, double cycles_per_row)
{
    return 2 * cycles_per_row / (double)choice->workload->partners;
}

double ibc_cost_of_projection(const ibc_choice *choice, int axes)
{
    double features = (double)choice->plan->storage.features;
    return ibc_cost_per_pair(choice,
                             features * (axes + CENTERING_AXES) / ibc_blas_products_per_cycle());
}

/* A large image is pooled first, so only reading it costs more. */
double ibc_cost_of_cosines(const ibc_choice *choice, int axes)
{
    const ibc_storage *storage = &choice->plan->storage;
    return ibc_cost_per_pair(choice, 0.5 * (double)storage->row_bytes +
                                         2.5 * fmin((double)storage->features, 5e4) + 3.0 * axes);
}

double ibc_cost_of_encoding(const ibc_choice *choice, int axes, int64_t row_bytes)
{
    double once = choice->plan->frame.image.lines ? ibc_cost_of_cosines(choice, axes)
                                                  : ibc_cost_of_projection(choice, axes);
    return once * (row_bytes > choice->workload->spare_row_bytes ? choice->workload->passes : 1);
}

/* Pairs met in no order enter a list about k ln(n / k) times. A screen meets the near ones first.
 */
double ibc_cost_of_listing(const ibc_choice *choice, bool screens, double exact_cycles)
{
    double k = choice->workload->k, unordered = log((double)choice->workload->points / fmax(k, 1));
    double insertions = k * (screens ? 3 : fmax(3, unordered - 1));
    return ibc_cost_per_pair(choice, insertions * (INSERTION_CYCLES + exact_cycles));
}
