/* Optimal transport between two sets of equally weighted points. */
#ifndef IBC_ESTIMATE_TRANSPORT_H
#define IBC_ESTIMATE_TRANSPORT_H

#include "base/status.h"

#include <stdint.h>

/* The solver turns real costs into whole numbers in place, as the matrix is most of its memory. */
typedef union {
    double real;
    int64_t whole;
} ibc_cost;

/* The least mean cost of moving mass 1/rows from each row to give 1/columns to each column.
 * `costs` is rows x columns, not negative, and is overwritten. It is fastest with rows >= columns.
 * The optimum is exact for costs rounded to within (largest cost) x columns x 2^-58. */
ibc_status ibc_transport_solve(ibc_cost *costs, int64_t rows, int64_t columns, double *mean_cost);

#endif
