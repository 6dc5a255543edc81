#include "input/table/header.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LONG_SERIES = 8, SHORT_SERIES = 3, FIRST_YEAR = 1500, LAST_YEAR = 2200 };

typedef struct {
    /* Above columns of numbers. */
    int64_t texts;
    int64_t numbers;
    int64_t outliers; /* numbers outside their column's range, or whole above fractions */
    bool starts_low;  /* at 0 or 1 */
    bool counts_up;   /* by ones */
    double step;      /* between each and the next; NaN if that varies */
    int64_t years;
    bool rises;
    bool falls;
    /* Above columns of text. */
    int64_t new_texts; /* where the others repeat */
    int64_t repeated_texts;
    bool names_label;
} first_record;

static void add_number(first_record *first, const ibc_column *column, double value, double previous)
{
    if (first->numbers++ == 0) {
        first->starts_low = value == 0 || value == 1;
    } else {
        first->counts_up = first->counts_up && value == previous + 1;
        first->step =
            first->numbers == 2 || value - previous == first->step ? value - previous : NAN;
        first->rises = first->rises && value > previous;
        first->falls = first->falls && value < previous;
    }
    first->years += value >= FIRST_YEAR && value <= LAST_YEAR && value == floor(value);
    first->outliers += value < column->least || value > column->greatest ||
                       (column->fractional && value == floor(value));
}

static first_record describe(const ibc_table *table)
{
    first_record first = {.counts_up = true, .rises = true, .falls = true};
    double previous = 0;
    for (int64_t i = 0; i < table->width; i++) {
        const ibc_column *column = &table->columns[i];
        ibc_csv_field field = ibc_table_first_field(table, i);
        double value = 0;
        ibc_cell cell = ibc_cell_parse(&table->notation, field, &value);
        if (cell == IBC_CELL_MISSING)
            continue;
        if (column->first_repeats) {
            first.repeated_texts++;
        } else if (cell == IBC_CELL_NUMBER && (column->numbers > 0 || column->texts == 0)) {
            add_number(&first, column, value, previous);
            previous = value;
        } else {
            first.new_texts += ibc_column_is_text(column) && column->distinct < column->texts;
            first.texts += !ibc_column_is_text(column);
            first.names_label = first.names_label || ibc_table_names_label(field.text);
        }
    }
    return first;
}

typedef enum { HEADER, DATA, UNCLEAR } verdict;

/* For columns that may be named by numbers: pandas' 0, 1, 2, or years, or wavelengths. */
static verdict judge_numbers(const first_record *first, bool starts_empty)
{
    bool has_name = first->texts + first->new_texts > 0 || starts_empty;
    bool stands_out = 2 * first->outliers >= first->numbers;
    bool numbered = first->counts_up && first->starts_low && first->numbers >= 2;
    bool ordered = (first->rises || first->falls) && first->numbers >= SHORT_SERIES;
    if (numbered && first->numbers < SHORT_SERIES && has_name)
        return stands_out || starts_empty ? HEADER : UNCLEAR;
    if (numbered && (has_name || first->numbers >= LONG_SERIES))
        return HEADER;
    if (numbered && first->numbers >= SHORT_SERIES)
        return stands_out ? HEADER : UNCLEAR;
    if (ordered && first->outliers == first->numbers && has_name)
        return HEADER;
    bool steps_evenly = fabs(first->step) > 0;
    if (first->years == first->numbers && first->numbers >= 2 && (first->rises || first->falls)) {
        if (steps_evenly && first->outliers == first->numbers)
            return HEADER;
        if (stands_out || (steps_evenly && (ordered || has_name)))
            return UNCLEAR;
    }
    if (ordered && first->outliers == first->numbers &&
        (first->numbers >= LONG_SERIES || steps_evenly))
        return UNCLEAR;
    return first->texts > 1 ? UNCLEAR : DATA;
}

static verdict judge(const first_record *first, bool starts_empty)
{
    if (first->names_label || first->texts > first->numbers + first->repeated_texts)
        return HEADER;
    if (first->numbers == 0 && first->new_texts > 1 && first->new_texts > first->repeated_texts)
        return first->repeated_texts == 0 ? HEADER : UNCLEAR; /* above columns of categories */
    if (first->repeated_texts > 0)
        return first->texts > 1 ? UNCLEAR : DATA;
    if (first->texts > 0 && first->texts == first->numbers && first->outliers == first->numbers)
        return HEADER;
    return judge_numbers(first, starts_empty);
}

ibc_status ibc_table_find_header(ibc_table *table)
{
    const char *asked = table->settings->header;
    if (asked && strcmp(asked, "auto") != 0) {
        table->has_header = strcmp(asked, "yes") == 0;
        return IBC_OK;
    }
    first_record first = describe(table);
    verdict found = table->has_header ? HEADER : judge(&first, table->first[0][0] == '\0');
    if (found == UNCLEAR)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s, line %" PRId64 ": this may be a header or a row of data; say which "
                        "with --header yes or --header no",
                        table->name, table->first_line);
    table->has_header = found == HEADER;
    if (table->has_header && first.numbers > 0)
        ibc_record_append_text(table->notes, "input_notes",
                               "line %" PRId64 " was taken as the header; if it is data, pass "
                               "--header no",
                               table->first_line);
    return IBC_OK;
}
