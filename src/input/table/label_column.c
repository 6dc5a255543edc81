#include "input/table/label_column.h"

#include "base/numbers.h"

#include <inttypes.h>
#include <string.h>

enum { FEW_CLASSES = 20, IMAGE_WIDTH = 64, NO_COLUMN = -1 };

typedef enum { UNLIKELY, POSSIBLE, LIKELY } likelihood;

static ibc_status take(ibc_table *table, int64_t index, const char *reason)
{
    char title[IBC_COLUMN_TITLE_BYTES];
    table->columns[index].role = IBC_COLUMN_LABEL;
    ibc_record_append_text(table->notes, "input_notes",
                           "%s was taken as the %s, %s; --labels picks another",
                           ibc_table_column_title(table, index, title),
                           table->settings->regression ? "target" : "label", reason);
    return IBC_OK;
}

static ibc_status ask(const ibc_table *table, int64_t one, int64_t other)
{
    char titles[2][IBC_COLUMN_TITLE_BYTES] = {"", ""};
    ibc_table_column_title(table, one, titles[0]);
    if (other != NO_COLUMN)
        ibc_table_column_title(table, other, titles[1]);
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the label may be %s or %s; name it, as in --labels %" PRId64
                    ", or pass --labels none",
                    table->name, titles[0], other == NO_COLUMN ? "absent" : titles[1],
                    (other == NO_COLUMN ? one : other) + 1);
}

static bool is_named_as_label(const ibc_table *table, int64_t index)
{
    const char *name = ibc_table_column_name(table, index);
    return ibc_table_names_label(name) && !ibc_table_name_is(name, " y ");
}

/* Beside a column named x, y is a coordinate; but for regression it is still what x predicts. */
static bool is_named_y(const ibc_table *table, int64_t index)
{
    if (!ibc_table_name_is(ibc_table_column_name(table, index), " y "))
        return false;
    if (table->settings->regression)
        return true;
    for (int64_t i = 0; i < table->width; i++)
        if (ibc_table_name_is(table->first[i], " x "))
            return false;
    return !table->columns[index].fractional;
}

static bool holds_words(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    return ibc_column_is_text(column) && (!column->fractional || ibc_column_holds_codes(column)) &&
           2 * column->words > column->texts && column->distinct > 1 &&
           column->booleans < column->texts;
}

static bool holds_booleans(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    return column->numbers == 0 && column->distinct > 1 && column->booleans == column->texts;
}

/* Finds the first two undecided columns that pass `test`, and says whether there is any. */
static bool find(const ibc_table *table, bool (*test)(const ibc_table *, int64_t), int64_t found[2])
{
    int count = 0;
    found[0] = found[1] = NO_COLUMN;
    for (int64_t i = 0; i < table->width && count < 2; i++)
        if (table->columns[i].role == IBC_COLUMN_UNDECIDED && test(table, i))
            found[count++] = i;
    return count > 0;
}

static int count_values(const ibc_column *column)
{
    return __builtin_popcountll(column->residues);
}

static likelihood holds_classes(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    if (holds_booleans(table, index))
        return LIKELY;
    int values = count_values(column);
    if (ibc_column_is_text(column) || column->fractional || values < 2 || values >= table->rows)
        return UNLIKELY;
    bool from_start = column->least >= -1 && column->least <= 1;
    double span = column->greatest - column->least + 1;
    bool repeats = 2 * (int64_t)values <= table->rows;
    if ((values <= FEW_CLASSES && repeats) || (from_start && span == values))
        return LIKELY;
    return from_start && 2 * span <= (double)table->rows ? POSSIBLE : UNLIKELY;
}

/* Whether the column at one end is of a kind with those between the ends. */
static bool is_like_the_rest(const ibc_table *table, int64_t end, int64_t other_end)
{
    const ibc_column *column = &table->columns[end];
    int64_t step = other_end > end ? 1 : -1;
    int64_t between = (other_end - end) * step - 1;
    const ibc_column *beside = column + step;
    if (between >= IMAGE_WIDTH - 1 && 10 * column->zeros > 9 * table->rows &&
        10 * beside->zeros > 9 * table->rows)
        return true; /* the dark corner of an image */
    int64_t alike = 0;
    for (int64_t i = end + step; i != other_end; i += step)
        alike += table->columns[i].least == column->least &&
                 table->columns[i].greatest == column->greatest;
    return 2 * alike > between && count_values(column) > count_values(&table->columns[other_end]);
}

static bool is_binary(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    return holds_booleans(table, index) || (column->texts == 0 && !column->fractional &&
                                            column->least == 0 && column->greatest == 1);
}

/* The far side of the columns at `end` that spell one category out, as pandas.get_dummies does:
 * they have as many ones as there are rows. Two may do so by chance, so their names must agree too.
 */
static int64_t find_one_hot(const ibc_table *table, int64_t end, int64_t other_end)
{
    int64_t step = other_end > end ? 1 : -1;
    int64_t ones = 0;
    int64_t next = end;
    for (; next != other_end && ones < table->rows && is_binary(table, next); next += step)
        ones += table->rows - table->columns[next].zeros;
    int64_t count = (next - end) * step;
    if (ones != table->rows || count < 2)
        return NO_COLUMN;
    const char *name = ibc_table_column_name(table, end);
    const char *mark = strrchr(name, '_');
    bool akin = mark && strncmp(name, ibc_table_column_name(table, end + step),
                                (size_t)(mark - name) + 1) == 0;
    return count > 2 || akin ? next - step : NO_COLUMN;
}

static ibc_status choose_an_end(ibc_table *table, int64_t first, int64_t last)
{
    likelihood of_first = first == last ? UNLIKELY : holds_classes(table, first);
    likelihood of_last = holds_classes(table, last);
    if (of_first == UNLIKELY && of_last == UNLIKELY) {
        ibc_record_append_text(table->notes, "input_notes",
                               "no column looks like a label; name one with --labels");
        return IBC_OK;
    }
    int64_t chosen = of_first == UNLIKELY ? last : first;
    if (of_first != UNLIKELY && of_last != UNLIKELY) {
        bool first_is_feature = is_like_the_rest(table, first, last);
        if (first_is_feature == is_like_the_rest(table, last, first))
            return ask(table, first, last);
        chosen = first_is_feature ? last : first;
    } else if (of_first == POSSIBLE || of_last == POSSIBLE) {
        return ask(table, chosen, NO_COLUMN);
    }
    int64_t far = find_one_hot(table, chosen, chosen == last ? first : last);
    if (far != NO_COLUMN)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: columns %" PRId64 " to %" PRId64
                        " look one-hot; if they are the label, "
                        "save it as one column; if not, pass --labels with a column, or none",
                        table->name, ibc_min(chosen, far) + 1, ibc_max(chosen, far) + 1);
    return take(table, chosen,
                chosen == last ? "as it is last and holds few values"
                               : "as it is first and holds few values");
}

/* Several columns of words are categories. The label may be among them, or be last, as is usual
 * where there is no header. */
static ibc_status choose_beside_categories(ibc_table *table, const int64_t found[2], int64_t last)
{
    bool may_be_label = holds_classes(table, last) == LIKELY;
    if (may_be_label && (!table->has_header || count_values(&table->columns[last]) == 2))
        return take(table, last, "as it is last and holds few values");
    return ask(table, found[0], may_be_label || holds_words(table, last) ? last : found[1]);
}

static ibc_status choose_words(ibc_table *table, const int64_t found[2], int64_t first,
                               int64_t last)
{
    const ibc_column *column = &table->columns[found[0]];
    if (found[1] != NO_COLUMN)
        return choose_beside_categories(table, found, last);
    int64_t rival = NO_COLUMN;
    if (first != found[0] && holds_classes(table, first) == LIKELY)
        rival = first;
    if (last != found[0] && holds_classes(table, last) == LIKELY)
        rival = last;
    bool all_differ =
        column->distinct == IBC_COLUMN_MOST_DISTINCT || 4 * column->distinct > 3 * table->rows;
    bool at_an_end = found[0] == first || found[0] == last;
    if (all_differ && table->only_labels)
        return IBC_OK;
    if (all_differ || (rival != NO_COLUMN && !at_an_end))
        return ask(table, found[0], rival);
    return take(table, found[0], "as it alone holds words");
}

static ibc_status choose_named(ibc_table *table, const int64_t found[2])
{
    if (found[1] != NO_COLUMN)
        return ask(table, found[0], found[1]);
    char title[IBC_COLUMN_TITLE_BYTES];
    const ibc_column *column = &table->columns[found[0]];
    if (column->fractional && !ibc_column_holds_codes(column) && !column->is_nominal &&
        !table->settings->regression && !table->settings->points_only)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: %s holds fractions, not classes; pass --kind general to predict it, "
                        "--exclude %" PRId64 " to leave it out, or name the label with --labels",
                        table->name, ibc_table_column_title(table, found[0], title), found[0] + 1);
    return take(table, found[0], "by its name");
}

ibc_status ibc_table_find_label(ibc_table *table, bool features_known)
{
    int64_t found[2];
    if (find(table, is_named_as_label, found) || find(table, is_named_y, found))
        return choose_named(table, found);
    int64_t first = 0;
    int64_t last = table->width - 1;
    while (first <= last && table->columns[first].role != IBC_COLUMN_UNDECIDED)
        first++;
    while (first <= last && table->columns[last].role != IBC_COLUMN_UNDECIDED)
        last--;
    if (first > last || (first == last && !features_known))
        return IBC_OK;
    if (table->settings->regression) {
        ibc_record_append_text(table->notes, "input_notes",
                               "no column is named as a target; name any with --targets");
        return IBC_OK;
    }
    if (table->columns[last].is_nominal && table->is_declared)
        return take(table, last, "as it is last and nominal");
    if (find(table, holds_words, found))
        return choose_words(table, found, first, last);
    return choose_an_end(table, first, last);
}
