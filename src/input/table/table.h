/* A table of delimited text as a data set: what its columns hold, and what each is for. All Local.
 */
#ifndef IBC_INPUT_TABLE_TABLE_H
#define IBC_INPUT_TABLE_TABLE_H

#include "base/record.h"
#include "input/table/csv.h"
#include "input/text/decimal.h"

typedef enum {
    IBC_COLUMN_UNDECIDED,
    IBC_COLUMN_FEATURE,
    IBC_COLUMN_TARGET,
    IBC_COLUMN_LABEL,
    IBC_COLUMN_GROUP,
    IBC_COLUMN_NAME, /* names the row */
    IBC_COLUMN_UNUSED
} ibc_column_role;

/* The cells of one column that are not missing. */
typedef struct {
    int64_t numbers;
    int64_t zeros; /* the word false counts too */
    double least;
    double greatest;
    uint64_t residues; /* a bit for each whole number, modulo IBC_COLUMN_RESIDUES */
    bool fractional;

    int64_t texts;
    int64_t words;      /* texts that do not look like a number, a date or a quantity */
    int64_t booleans;   /* texts that are true or false */
    int64_t distinct;   /* distinct texts, up to IBC_COLUMN_MOST_DISTINCT */
    bool first_repeats; /* the first record's text comes again */
    ibc_column_role role;
} ibc_column;

enum { IBC_COLUMN_RESIDUES = 61, IBC_COLUMN_MOST_DISTINCT = 1 << 15, IBC_COLUMN_TITLE_BYTES = 128 };

typedef struct {
    const char *name;
    const ibc_import_settings *settings;
    ibc_record *notes;
    int64_t width;
    int64_t rows;
    ibc_column *columns;
    char **first; /* the first record's fields */
    int64_t first_line;
    bool has_header;
    int64_t totals_line; /* of a last row that sums up the others; 0 if none */
} ibc_table;

void ibc_table_free(ibc_table *table);

int64_t ibc_table_count_role(const ibc_table *table, ibc_column_role role);

/* The column's name; empty if there is no header. */
const char *ibc_table_column_name(const ibc_table *table, int64_t column);

/* For messages, as: column 5 ("species"). Returns `title`. */
char *ibc_table_column_title(const ibc_table *table, int64_t column,
                             char title[IBC_COLUMN_TITLE_BYTES]);

/* Whether `name`, in any letter case and without its punctuation, is one of the lower-case `words`,
 * which are each set between spaces. */
bool ibc_table_name_is(const char *name, const char *words);
bool ibc_table_names_label(const char *name);

bool ibc_table_boolean(ibc_csv_field field, double *value);

/* The length of the longest start of `text` that is short enough to quote in a message. */
int ibc_table_quoted_length(const char *text);

static inline bool ibc_column_is_text(const ibc_column *column)
{
    return column->texts > column->numbers;
}

/* As ibc_csv_number, but faster for the small whole numbers that fill tables of pixels. */
static inline ibc_cell ibc_table_cell(const ibc_csv *csv, ibc_csv_field field, double *value)
{
    if (field.length < 1 || field.length > 4)
        return ibc_csv_number(csv, field, value);
    int whole = 0;
    for (int64_t i = 0; i < field.length; i++) {
        if (!ibc_is_digit(field.text[i]))
            return ibc_csv_number(csv, field, value);
        whole = 10 * whole + (field.text[i] - '0');
    }
    *value = whole;
    return IBC_CELL_NUMBER;
}

#endif
