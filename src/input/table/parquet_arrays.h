/* A Parquet column that holds each row's features whole: a list of numbers, or an encoded image.
 * All Local. They exist if IBC_HAVE_DUCKDB is defined. */
#ifndef IBC_INPUT_TABLE_PARQUET_ARRAYS_H
#define IBC_INPUT_TABLE_PARQUET_ARRAYS_H

#include "input/format.h"
#include "input/image/image.h"
#include "input/table/parquet_query.h"

typedef struct {
    const char *place; /* the file and the column, for messages */
    char select[96];   /* the SQL for a row's list or bytes */
    bool holds_images;
    ibc_element element; /* of a list; found for images */

    /* Found by ibc_parquet_arrays_scan. */
    ibc_row_layout layout;
    ibc_image_shape shape;
    void *pixels; /* the owner frees them */
} ibc_parquet_arrays;

ibc_status ibc_parquet_arrays_scan(ibc_parquet_arrays *arrays, ibc_parquet *parquet,
                                   const ibc_import_settings *settings);

/* Gives the features in this `column` of the present query, or NULL for a row to be left out. */
ibc_status ibc_parquet_arrays_read(const ibc_parquet_arrays *arrays, const ibc_parquet *parquet,
                                   int64_t column, int64_t row, bool drop_missing,
                                   const void **features);

#endif
