/* A table's records as rows, whatever its format. Local.
 *
 * One pass learns what the columns hold, one gathers the values of any categories, and the last
 * gives the rows. Memory does not grow with them. */
#ifndef IBC_INPUT_TABLE_READ_H
#define IBC_INPUT_TABLE_READ_H

#include "input/format.h"
#include "input/table/records.h"

typedef struct {
    ibc_records_opener open;
    void *user;
    const char *unit; /* what a record's number counts: "line" or "row" */
    /* From 1, if the format itself adds this column to the rows as their only features; else 0. */
    int64_t feature_column;
} ibc_table_format;

ibc_status ibc_table_read(const ibc_table_format *format, const ibc_stream_origin *origin,
                          const ibc_import_settings *settings, ibc_row_sink *rows);

#endif
