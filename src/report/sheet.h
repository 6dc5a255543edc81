/* Records flattened to tidy rows, over the union of their columns.
 *
 * A record gives a row of its own values. A task adds its swept options, and one more row for each
 * of its models. A record that is neither task nor model adds its children's values as CHILD.KEY,
 * and is repeated for each line of its first table. */
#ifndef IBC_REPORT_SHEET_H
#define IBC_REPORT_SHEET_H

#include "report/draft.h"
#include "report/field.h"

/* Starts as {0}. */
typedef struct {
    char **names;
    ibc_field *cells; /* the row last loaded, a cell a column */
    int64_t columns;
    int64_t next; /* the column that the next value most likely belongs to */
    bool fixed;   /* the heading is written, so a new column is an error */
    ibc_draft name;
} ibc_sheet;

void ibc_sheet_free(ibc_sheet *sheet);
int64_t ibc_sheet_rows_of(const ibc_record *record);

/* Fills `cells` with one of the record's rows, adding any columns that it needs. */
ibc_status ibc_sheet_load(ibc_sheet *sheet, const ibc_record *record, int64_t row);

/* Adds the columns of all the records' rows. */
ibc_status ibc_sheet_survey(ibc_sheet *sheet, ibc_records records);

/* Settles the columns, with one for "note" if more records are to come. */
ibc_status ibc_sheet_fix(ibc_sheet *sheet, bool more_to_come);

#endif
