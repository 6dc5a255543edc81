/* A table as a stream of records, whatever its format. All Local. */
#ifndef IBC_INPUT_TABLE_RECORDS_H
#define IBC_INPUT_TABLE_RECORDS_H

#include "input/settings.h"
#include "input/stream.h"
#include "input/table/cell.h"

/* Valid until the next record is read. */
typedef struct {
    const ibc_csv_field *fields;
    int64_t count; /* the same for every record, as any other count is an error; 0 at the end */
    int64_t line;  /* where the record starts, from 1 */
} ibc_csv_record;

typedef struct {
    ibc_status (*next)(void *state, ibc_csv_record *record);
    void (*close)(void *state);
    void *state;
    ibc_notation notation;
    bool has_header;     /* for certain; if not, the table's values must tell */
    const bool *nominal; /* NULL, or for each column whether the file declares it a category */
    bool has_title;      /* some text above the first record was passed over */
} ibc_records;

/* Starts a pass. The caller closes `records`, on failure too, if its `close` has been set. */
typedef ibc_status (*ibc_records_opener)(const ibc_stream_origin *origin,
                                         const ibc_import_settings *settings, void *user,
                                         ibc_records *records);

#endif
