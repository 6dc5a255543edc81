#include "input/table/values.h"

#include "input/array/dictionary.h"

#include <inttypes.h>
#include <string.h>

static bool is_stray(const ibc_table *table, const ibc_column *column)
{
    bool is_named =
        column->is_nominal || column->role == IBC_COLUMN_CATEGORY ||
        (column->role == IBC_COLUMN_LABEL ? table->settings->labels : table->settings->groups);
    return !is_named && !ibc_column_holds_codes(column) && column->texts * 20 < column->numbers;
}

const char *ibc_table_category(const ibc_table *table, int64_t column, ibc_csv_field field,
                               char name[IBC_CELL_NAME_BYTES])
{
    const ibc_column *facts = &table->columns[column];
    double value = 0;
    ibc_cell cell = ibc_cell_parse(&table->notation, field, &value);
    if (cell == IBC_CELL_MISSING)
        return NULL;
    if (cell != IBC_CELL_NUMBER && ibc_column_holds_truths(facts) &&
        ibc_cell_boolean(field, &value))
        return value == 1 ? "true" : "false";
    if (cell != IBC_CELL_NUMBER)
        return is_stray(table, facts) ? NULL : field.text;
    const char *text = ibc_cell_number_name(&table->notation, field, value, name);
    if (facts->codes > 0 || field.length >= IBC_CELL_NAME_BYTES) /* beside V45, 250.0 is not 250 */
        return text;
    return ibc_plain_whole_number(memmove(name, text, strlen(text) + 1));
}

/* The decimal mark under which the field would be a number, or NULL. */
static const char *mark_that_would_do(char mark, ibc_csv_field field)
{
    char other = mark == '.' ? ',' : '.';
    double value = 0;
    if (ibc_decimal_parse_typeset(field.text, field.length, mark, other, &value))
        return mark == '.' ? "point" : "comma";
    if (ibc_decimal_parse_typeset(field.text, field.length, other, mark, &value))
        return other == '.' ? "point" : "comma";
    return NULL;
}

/* The functions below add the remedy to a message that has the place and the value. */
static ibc_status refuse_gap(const ibc_table *table, int64_t index, ibc_csv_field field)
{
    const ibc_column *column = &table->columns[index];
    if (column->numbers + column->texts == 0)
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s is a missing value, like all of its column; leave that out with --exclude %" PRId64
            "%s",
            ibc_error_message(), index + 1,
            field.length > 0 ? ", or if it is a value, pass --missing none" : "");
    bool may_be_name =
        field.length > 0 && column->role != IBC_COLUMN_FEATURE && column->role != IBC_COLUMN_TARGET;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s is a missing value; mend it, or leave out such rows with --drop-missing%s",
                    ibc_error_message(),
                    may_be_name ? "; if it is a name, pass --missing none, or --missing with the "
                                  "texts that do mean a gap"
                                : "");
}

static ibc_status refuse_column(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    if (column->role == IBC_COLUMN_TARGET)
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s is not a number, and its column holds names or codes, not values to predict; pick "
            "others with --targets, or take these as classes with --kind classification",
            ibc_error_message());
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s is not a number, and its column does not look like categories; leave that "
                    "out with --exclude %" PRId64
                    ", make it numbers, or say what it is with --categorical %" PRId64
                    ", --labels %" PRId64 " or --row-names %" PRId64,
                    ibc_error_message(), index + 1, index + 1, index + 1, index + 1);
}

static ibc_status refuse_stray(const ibc_table *table, int64_t index, int64_t line)
{
    ibc_column_role role = table->columns[index].role;
    ibc_set_message("%s is not a number; mend it, or leave out such rows with --drop-missing",
                    ibc_error_message());
    if (line == table->first_line)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s; if this line is a header, pass --header yes",
                        ibc_error_message());
    if (role != IBC_COLUMN_TARGET)
        ibc_set_message("%s; if the column holds categories, pass --categorical %" PRId64,
                        ibc_error_message(), index + 1);
    return IBC_ERROR_INPUT;
}

static ibc_status refuse_record(const ibc_table *table, const ibc_csv_record *record)
{
    if (table->settings->drop_missing)
        return IBC_OK;
    if (record->line != table->totals_line)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s, line %" PRId64
                        ": this repeats the header, as where files were joined; "
                        "remove it, or leave it out with --drop-missing",
                        table->name, record->line);
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s, line %" PRId64 ": \"%s\" looks like a row of totals, not data; "
                    "remove it, or leave it out with --drop-missing",
                    table->name, record->line, record->fields[0].text);
}

ibc_status ibc_table_refuse(const ibc_table *table, const ibc_csv_record *record, int64_t column)
{
    if (column == table->width)
        return refuse_record(table, record);
    const ibc_column *facts = &table->columns[column];
    ibc_csv_field field = record->fields[column];
    bool missing = ibc_cell_parse(&table->notation, field, &(double){0}) == IBC_CELL_MISSING;
    const char *mark = missing || table->is_declared
                           ? NULL
                           : mark_that_would_do(table->notation.decimal_mark, field);
    bool holds_names = (ibc_column_is_text(facts) && !ibc_column_holds_truths(facts)) ||
                       (facts->role == IBC_COLUMN_TARGET && ibc_column_holds_codes(facts));
    bool whole_column = missing ? facts->numbers + facts->texts == 0 : holds_names;
    if (table->settings->drop_missing && !mark && !whole_column)
        return IBC_OK;

    char title[IBC_COLUMN_TITLE_BYTES];
    ibc_set_message("%s, %s %" PRId64 ", %s: \"%.*s\"", table->name, table->unit, record->line,
                    ibc_table_column_title(table, column, title),
                    ibc_table_quoted_length(field.text), field.text);
    if (missing)
        return refuse_gap(table, column, field);
    if (mark)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s is not a number as the others are written; mend it, or if the file's "
                        "decimal mark is a "
                        "%s, pass --decimal %s",
                        ibc_error_message(), mark, mark);
    return whole_column ? refuse_column(table, column) : refuse_stray(table, column, record->line);
}
