/* Delimited text as people save it, read as a stream of records. All calls are Local.
 *
 * The reader finds the separator and the decimal mark, undoes gzip and quoting, and
 * leaves out title rows, comments, blank rows and a trailing separator. Whether the first record
 * is a header is for the caller to say. */
#ifndef IBC_INPUT_TABLE_CSV_H
#define IBC_INPUT_TABLE_CSV_H

#include "input/settings.h"
#include "input/stream.h"
#include "input/table/csv_dialect.h"

typedef struct ibc_csv ibc_csv;

/* Valid until the next record is read. */
typedef struct {
    const ibc_csv_field *fields;
    int64_t count; /* the same for every record, as any other count is an error; 0 at the end */
    int64_t line;  /* where the record starts, from 1 */
} ibc_csv_record;

typedef enum {
    IBC_CELL_NUMBER,  /* finite, and correctly rounded */
    IBC_CELL_PERCENT, /* a number followed by %; the value is as written, not divided by 100 */
    IBC_CELL_MISSING, /* empty, NA, N/A, NaN, null, ? and the like */
    IBC_CELL_TEXT     /* all else, including infinities and numbers with the other decimal mark */
} ibc_cell;

/* Follows the settings' encoding, delimiter, decimal, skip_lines and max_unpacked_bytes. */
ibc_status ibc_csv_open_origin(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               ibc_csv **csv);

const ibc_csv_dialect *ibc_csv_dialect_of(const ibc_csv *csv);
ibc_status ibc_csv_next(ibc_csv *csv, ibc_csv_record *record);

/* Accepts NULL. */
void ibc_csv_close(ibc_csv *csv);

/* What a field holds, by the file's decimal mark. Sets `value` for numbers and percentages. */
ibc_cell ibc_csv_number(const ibc_csv *csv, ibc_csv_field field, double *value);

#endif
