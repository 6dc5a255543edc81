#include "base/sparse_row.h"

#include "base/memory.h"

#include <stdlib.h>

ibc_status ibc_sparse_row_reserve(ibc_sparse_row *row, int64_t count)
{
    if (row->capacity > count)
        return IBC_OK;
    IBC_TRY(
        ibc_reserve((void *)&row->columns, &(int64_t){row->capacity}, count + 1, sizeof(int32_t)));
    return ibc_reserve((void *)&row->values, &row->capacity, count + 1, sizeof(double));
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
