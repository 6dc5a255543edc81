/* One sparse row, in memory that grows to fit. All Local. */
#ifndef IBC_BASE_SPARSE_ROW_H
#define IBC_BASE_SPARSE_ROW_H

#include "base/status.h"

#include <stdint.h>

/* All zeros is an empty row. */
typedef struct {
    int32_t *columns;
    double *values;
    int64_t count;
    int64_t capacity;
} ibc_sparse_row;

/* Makes room for `count` values, and keeps those that it has. Both lists then exist. */
ibc_status ibc_sparse_row_reserve(ibc_sparse_row *row, int64_t count);

ibc_status ibc_sparse_row_add(ibc_sparse_row *row, int32_t column, double value);

void ibc_sparse_row_free(ibc_sparse_row *row);

#endif
