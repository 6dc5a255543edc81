/* What one field of a table holds. All Local. */
#ifndef IBC_INPUT_TABLE_CELL_H
#define IBC_INPUT_TABLE_CELL_H

#include "input/table/csv_split.h"
#include "input/text/decimal.h"

typedef enum {
    IBC_CELL_NUMBER,  /* finite, and correctly rounded */
    IBC_CELL_PERCENT, /* a number followed by %; the value is as written, not divided by 100 */
    IBC_CELL_MISSING,
    IBC_CELL_TEXT /* all else, including infinities and numbers with the other decimal mark */
} ibc_cell;

/* How a file writes its values. */
typedef struct {
    char decimal_mark;
    char group_mark; /* between thousands; 0 unless the file or the user has left no doubt */
    /* The texts that mean a missing value, between commas, as an empty field always does. NULL for
     * the usual ones: NA, NaN, null, ? and the like. */
    const char *missing;
} ibc_notation;

enum { IBC_CELL_NAME_BYTES = 64 };

/* Sets `value` for numbers and percentages. */
ibc_cell ibc_cell_parse(const ibc_notation *notation, ibc_csv_field field, double *value);

/* The same, but faster for the small whole numbers that fill tables of pixels. */
static inline ibc_cell ibc_cell_read(const ibc_notation *notation, ibc_csv_field field,
                                     double *value)
{
    if (field.length < 1 || field.length > 4 || (notation->missing && *notation->missing))
        return ibc_cell_parse(notation, field, value);
    int whole = 0;
    for (int64_t i = 0; i < field.length; i++) {
        if (!ibc_is_digit(field.text[i]))
            return ibc_cell_parse(notation, field, value);
        whole = 10 * whole + (field.text[i] - '0');
    }
    *value = whole;
    return IBC_CELL_NUMBER;
}

/* Whether the field is true or false, in any letter case. */
bool ibc_cell_boolean(ibc_csv_field field, double *value);

/* A field that holds the number `value`, as the name of a class: as written, but with a decimal
 * point and no marks between thousands. Returns the field's text or `name`. */
const char *ibc_cell_number_name(const ibc_notation *notation, ibc_csv_field field, double value,
                                 char name[IBC_CELL_NAME_BYTES]);

#endif
