/* Queries on one Parquet file through DuckDB, read a row at a time. All Local.
 * They exist if IBC_HAVE_DUCKDB is defined. */
#ifndef IBC_INPUT_TABLE_PARQUET_QUERY_H
#define IBC_INPUT_TABLE_PARQUET_QUERY_H

#include "input/stream.h"

#include <stddef.h>

typedef struct ibc_parquet ibc_parquet;

/* Close `parquet` whatever the outcome. */
ibc_status ibc_parquet_open(const ibc_stream_origin *origin, ibc_parquet **parquet);

/* Runs "`select` FROM the file", in place of any earlier query. */
ibc_status ibc_parquet_query(ibc_parquet *parquet, const char *select);

ibc_status ibc_parquet_next(ibc_parquet *parquet, bool *found);

/* The rest give a cell of the present row, valid until the next one, or NULL for a null. */

/* Of a text or a blob; not terminated. */
const char *ibc_parquet_bytes(const ibc_parquet *parquet, int64_t column, int64_t *count);

/* Of a list of numbers. It is also NULL if any of them is. */
const void *ibc_parquet_list(const ibc_parquet *parquet, int64_t column, size_t element_bytes,
                             int64_t *count);

/* Accepts NULL. */
void ibc_parquet_close(ibc_parquet *parquet);

#endif
