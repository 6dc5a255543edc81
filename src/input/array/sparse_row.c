#include "input/array/sparse_row.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

ibc_status ibc_sparse_row_reserve(ibc_sparse_row *row, int64_t count)
{
    if (row->capacity > count)
        return IBC_OK;
    int64_t capacity = ibc_max(count + 1, 2 * row->capacity);
    int32_t *columns = ibc_reallocate(row->columns, capacity, sizeof *columns);
    if (!columns)
        return IBC_ERROR_MEMORY;
    row->columns = columns;
    double *values = ibc_reallocate(row->values, capacity, sizeof *values);
    if (!values)
        return IBC_ERROR_MEMORY;
    row->values = values;
    row->capacity = capacity;
    return IBC_OK;
}

ibc_status ibc_sparse_row_add(ibc_sparse_row *row, int32_t column, double value)
{
    IBC_TRY(ibc_sparse_row_reserve(row, row->count + 1));
    row->columns[row->count] = column;
    row->values[row->count++] = value;
    return IBC_OK;
}

void ibc_sparse_row_free(ibc_sparse_row *row)
{
    free(row->columns);
    free(row->values);
    *row = (ibc_sparse_row){0};
}
