/* A MatrixMarket file's entries, as rows. All Local. */
#ifndef IBC_INPUT_TABLE_MATRIX_MARKET_H
#define IBC_INPUT_TABLE_MATRIX_MARKET_H

#include "input/array/entry_sorter.h"
#include "input/text/lines.h"

typedef struct {
    int64_t rows;
    int64_t columns;
    ibc_entry_sorter *entries; /* a value that is missing is NaN */
} ibc_matrix;

/* With `transposed`, the file's columns are the rows. The caller frees the entries whatever the
 * outcome. */
ibc_status ibc_matrix_market_read(const ibc_stream_origin *origin,
                                  const ibc_import_settings *settings, bool transposed,
                                  ibc_matrix *matrix);

#endif
