/* A table as a data set: what its columns hold, and what each is for. All Local.
 */
#ifndef IBC_INPUT_TABLE_TABLE_H
#define IBC_INPUT_TABLE_TABLE_H

#include "base/record.h"
#include "input/table/records.h"

typedef enum {
    IBC_COLUMN_UNDECIDED,
    IBC_COLUMN_FEATURE,
    IBC_COLUMN_CATEGORY, /* gives one feature for each of its values */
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
    int64_t long_integers;    /* past 2^53; they also count as fractional */
    bool may_identify;        /* it is first, or has an identifier's name */
    int64_t distinct_numbers; /* counted only then */

    int64_t texts;
    int64_t words; /* texts that do not look like a number, a date or a quantity */
    int64_t text_bytes;
    int64_t codes;      /* texts of a few letters and then a number, such as V45 */
    int64_t booleans;   /* texts that are true or false */
    int64_t distinct;   /* distinct texts, up to IBC_COLUMN_MOST_DISTINCT */
    bool first_repeats; /* the first record's text comes again */
    bool is_nominal;    /* the file or the user says that it holds categories */
    bool is_placed;     /* its role is the one that it had in an earlier table */
    ibc_column_role role;
} ibc_column;

enum { IBC_COLUMN_RESIDUES = 61, IBC_COLUMN_MOST_DISTINCT = 1 << 15, IBC_COLUMN_TITLE_BYTES = 128 };

typedef struct {
    const char *name;
    const ibc_import_settings *settings;
    ibc_record *notes;
    const char *unit; /* what a record's number counts: "line" or "row" */
    bool only_labels; /* the format gives the features itself */
    ibc_notation notation;
    bool is_declared; /* the file gives each column a type */
    int64_t width;
    int64_t rows;
    ibc_column *columns;
    char **first; /* the first record's fields */
    int64_t first_line;
    bool has_header;
    bool header_repeats; /* among the rows, as in files that were joined */
    int64_t totals_line; /* of a last row that sums up the others; 0 if none */
} ibc_table;

void ibc_table_free(ibc_table *table);

int64_t ibc_table_count_role(const ibc_table *table, ibc_column_role role);

/* The first column with this role, or NULL. */
const ibc_column *ibc_table_find_role(const ibc_table *table, ibc_column_role role);

ibc_csv_field ibc_table_first_field(const ibc_table *table, int64_t column);

/* The column's name; empty if there is no header. */
const char *ibc_table_column_name(const ibc_table *table, int64_t column);

/* For messages, as: column 5 ("species"). Returns `title`. */
char *ibc_table_column_title(const ibc_table *table, int64_t column,
                             char title[IBC_COLUMN_TITLE_BYTES]);

/* Whether `name`, in any letter case and without its punctuation, is one of the lower-case `words`,
 * which are each set between spaces. */
bool ibc_table_name_is(const char *name, const char *words);
bool ibc_table_names_label(const char *name);
bool ibc_table_names_number(const char *name); /* that identifies, as "Sample no" does */

/* Whether the name's last word is one of `words`, as in user_id or PassengerId. */
bool ibc_table_name_ends_in(const char *name, const char *words);

/* Whether the record is the same as the first. */
bool ibc_table_repeats_first(const ibc_table *table, const ibc_csv_record *record);

/* The length of the longest start of `text` that is short enough to quote in a message. */
int ibc_table_quoted_length(const char *text);

static inline bool ibc_column_is_text(const ibc_column *column)
{
    return column->texts > column->numbers;
}

/* Whether the column names things by codes that look like numbers: 250.1 beside V45, or whole
 * numbers too long to be measures. */
static inline bool ibc_column_holds_codes(const ibc_column *column)
{
    return column->long_integers > 0 || (column->codes > 0 && column->codes == column->texts);
}

static inline bool ibc_column_holds_truths(const ibc_column *column)
{
    return column->booleans > 0 && column->booleans == column->texts && !column->is_nominal;
}

#endif
