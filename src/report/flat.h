/* Records flattened to tidy rows, over the union of their columns.
 *
 * A record gives a row of its own values. A task adds its swept options, and one more row for each
 * of its models. A record that is neither task nor model adds its children's values as CHILD.KEY,
 * and is repeated for each line of its first table. */
#ifndef IBC_REPORT_FLAT_H
#define IBC_REPORT_FLAT_H

#include "report/field.h"
#include "report/text/buffer.h"

/* Starts as {0}. */
typedef struct {
    char **names;
    ibc_field *cells; /* the row last loaded, a cell a column */
    int64_t columns;
    int64_t next; /* the column that the next value most likely belongs to */
    bool fixed;   /* the heading is written, so a new column is an error */
    ibc_buffer name;
} ibc_flat;

void ibc_flat_free(ibc_flat *flat);
int64_t ibc_flat_rows_of(const ibc_record *record);

/* Fills `cells` with one of the record's rows, adding any columns that it needs. */
ibc_status ibc_flat_load(ibc_flat *flat, const ibc_record *record, int64_t row);

/* Sets a cell if it is empty. A new column goes last. */
ibc_status ibc_flat_fill(ibc_flat *flat, const char *name, ibc_field value);

#endif
