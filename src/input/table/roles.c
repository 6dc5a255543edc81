#include "input/table/roles.h"

#include "base/numbers.h"
#include "base/warning.h"
#include "input/table/label_column.h"
#include "input/table/selection.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* Whether the column seems to hold each whole number of a run once. */
static bool counts_rows(const ibc_table *table, const ibc_column *column)
{
    return !column->fractional && column->numbers == table->rows &&
           column->greatest - column->least + 1 == (double)table->rows &&
           __builtin_popcountll(column->residues) == ibc_min(table->rows, IBC_COLUMN_RESIDUES);
}

/* pandas leaves its index unnamed, and calls it "Unnamed: 0" on reading that back. In
 * Parquet it has a third name. */
static bool is_unnamed(const char *name)
{
    return !*name || strncmp(name, "Unnamed: 0", 10) == 0 ||
           strncmp(name, "__index_level_", 14) == 0;
}

static bool names_rows(const ibc_table *table, int64_t index)
{
    const char *name = table->first[index];
    const ibc_column *column = &table->columns[index];
    if (!table->has_header || column->is_nominal)
        return false;
    bool is_text = ibc_column_is_text(column);
    bool differ =
        column->distinct == IBC_COLUMN_MOST_DISTINCT || 4 * column->distinct > 3 * table->rows;
    if (is_text ? !differ : column->fractional && column->long_integers == 0)
        return false;
    if (is_unnamed(name))
        return *name || index == 0 || counts_rows(table, column);
    return ibc_table_name_is(name, " id idx index rowid sampleid imageid ") ||
           (is_text && !ibc_table_names_label(name) &&
            ibc_table_name_ends_in(
                name, " id uuid key name file filename path url image sample barcode word "));
}

/* What becomes of a column that can be neither a feature nor the label, and why. */
static const char *reason_to_set_aside(ibc_table *table, int64_t index)
{
    ibc_column *column = &table->columns[index];
    const char *name = ibc_table_column_name(table, index);
    if (column->numbers + column->texts == 0 && (!*name || table->only_labels)) {
        column->role = IBC_COLUMN_UNUSED;
        return "is empty";
    }
    if (names_rows(table, index)) {
        column->role =
            ibc_column_is_text(column) || !is_unnamed(name) ? IBC_COLUMN_NAME : IBC_COLUMN_UNUSED;
        return "only tells the rows apart";
    }
    if (column->texts == table->rows && column->distinct == 1 && !column->is_nominal &&
        !ibc_table_names_label(name)) {
        column->role = IBC_COLUMN_UNUSED;
        return "holds one text throughout";
    }
    return NULL;
}

static void set_aside(ibc_table *table)
{
    enum { MOST_NOTES = 10 };
    int64_t count = 0;
    for (int64_t i = 0; i < table->width; i++) {
        if (table->columns[i].role != IBC_COLUMN_UNDECIDED)
            continue;
        char title[IBC_COLUMN_TITLE_BYTES];
        const char *reason = reason_to_set_aside(table, i);
        if (reason && !table->only_labels && count++ < MOST_NOTES)
            ibc_record_append_text(table->notes, "input_notes", "%s is not a feature, as it %s",
                                   ibc_table_column_title(table, i, title), reason);
    }
    if (count > MOST_NOTES)
        ibc_record_append_text(table->notes, "input_notes", "nor are %" PRId64 " more such columns",
                               count - MOST_NOTES);
}

/* Of several columns that tell the rows apart, the first of text gives their names. */
static void keep_one_name(ibc_table *table, const ibc_column *kept)
{
    for (int texts = 1; texts >= 0 && !kept; texts--)
        for (int64_t i = 0; i < table->width && !kept; i++)
            if (table->columns[i].role == IBC_COLUMN_NAME &&
                ibc_column_is_text(&table->columns[i]) == texts)
                kept = &table->columns[i];
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == IBC_COLUMN_NAME && &table->columns[i] != kept)
            table->columns[i].role = IBC_COLUMN_UNUSED;
}

static bool take_by_prefix(ibc_table *table, const char *prefix, ibc_column_role role,
                           const char *use)
{
    int64_t count = 0;
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == IBC_COLUMN_UNDECIDED &&
            strncasecmp(ibc_table_column_name(table, i), prefix, strlen(prefix)) == 0) {
            table->columns[i].role = role;
            count++;
        }
    if (count > 0)
        ibc_record_append_text(table->notes, "input_notes",
                               "the columns named %s* (%" PRId64 ") were taken as the %s", prefix,
                               count, use);
    return count > 0;
}

static void find_groups(ibc_table *table)
{
    char title[IBC_COLUMN_TITLE_BYTES];
    for (int64_t i = 0; i < table->width; i++) {
        ibc_column *column = &table->columns[i];
        if (column->role == IBC_COLUMN_UNDECIDED && !column->fractional &&
            ibc_table_name_is(ibc_table_column_name(table, i), " group groups ")) {
            column->role = IBC_COLUMN_GROUP;
            ibc_record_append_text(table->notes, "input_notes",
                                   "%s was taken as the group, by its name",
                                   ibc_table_column_title(table, i, title));
            return;
        }
    }
}

static bool dwarfs_the_rest(const ibc_table *table, const ibc_column *column)
{
    enum { RATIO = 100 };
    for (const ibc_column *other = table->columns; other < table->columns + table->width; other++)
        if (other != column && other->role == IBC_COLUMN_FEATURE &&
            RATIO * (other->greatest - other->least) > column->greatest - column->least)
            return false;
    return ibc_table_count_role(table, IBC_COLUMN_FEATURE) > 1;
}

static bool seems_to_identify(const ibc_table *table, int64_t index)
{
    const ibc_column *column = &table->columns[index];
    if (index == 0 && counts_rows(table, column))
        return true;
    bool differ = column->distinct_numbers == IBC_COLUMN_MOST_DISTINCT ||
                  10 * column->distinct_numbers >= 9 * table->rows;
    if (column->long_integers == 0 && (column->fractional || column->least < 0 || !differ))
        return false;
    if (table->has_header)
        return ibc_table_names_number(table->first[index]);
    return index == 0 && dwarfs_the_rest(table, column);
}

/* Only a warning, as a count or a price can look the same. */
static void warn_of_identifiers(const ibc_table *table)
{
    enum { TELLING_ROWS = 20 };
    char title[IBC_COLUMN_TITLE_BYTES];
    for (int64_t i = 0; i < table->width && table->rows >= TELLING_ROWS; i++)
        if (table->columns[i].role == IBC_COLUMN_FEATURE && table->columns[i].may_identify &&
            seems_to_identify(table, i))
            ibc_warn(table->notes, "identifier-column",
                     "%s is a feature, but looks like an identifier of the rows; if so, pass "
                     "--exclude %" PRId64,
                     ibc_table_column_title(table, i, title), i + 1);
}

/* Not sentences, identifiers, dates or quantities, nor numbers with a word for the unknown ones. */
static bool looks_categorical(const ibc_table *table, int64_t index)
{
    enum { MOST_VALUES = 1000, FEW_VALUES = 3, LONGEST_MEAN_BYTES = 60 };
    const ibc_column *column = &table->columns[index];
    return ibc_column_is_text(column) && !ibc_column_holds_truths(column) &&
           2 * column->words > column->texts &&
           (column->numbers == 0 || (column->distinct > 1 && !column->fractional)) &&
           column->distinct <= ibc_min(MOST_VALUES, ibc_max(FEW_VALUES, column->texts / 2)) &&
           column->distinct < column->texts &&
           column->text_bytes <= LONGEST_MEAN_BYTES * column->texts &&
           !ibc_table_name_ends_in(ibc_table_column_name(table, index), " id ");
}

static void settle(ibc_table *table, int64_t index, bool features_known, bool label_is_target)
{
    ibc_column *column = &table->columns[index];
    if (column->role == IBC_COLUMN_UNDECIDED)
        column->role = features_known ? IBC_COLUMN_UNUSED : IBC_COLUMN_FEATURE;
    if (column->role == IBC_COLUMN_FEATURE && !column->is_placed &&
        (column->is_nominal || looks_categorical(table, index)))
        column->role = IBC_COLUMN_CATEGORY;
    if (column->role == IBC_COLUMN_LABEL && label_is_target)
        column->role = IBC_COLUMN_TARGET;
}

static ibc_status follow_options(ibc_table *table)
{
    const ibc_import_settings *settings = table->settings;
    const char *labels = settings->unlabelled ? NULL : settings->labels;
    IBC_TRY(ibc_table_select(table, "exclude", settings->exclude, IBC_COLUMN_UNUSED));
    IBC_TRY(ibc_table_select(table, "categorical", settings->categorical, IBC_COLUMN_CATEGORY));
    IBC_TRY(ibc_table_select(table, "row-names", settings->row_names, IBC_COLUMN_NAME));
    IBC_TRY(ibc_table_select(table, "labels", labels, IBC_COLUMN_LABEL));
    IBC_TRY(ibc_table_select(table, "groups", settings->groups, IBC_COLUMN_GROUP));
    IBC_TRY(ibc_table_select(table, settings->control ? "actions" : "targets", settings->targets,
                             IBC_COLUMN_TARGET));
    return ibc_table_select(table, "features", settings->features, IBC_COLUMN_FEATURE);
}

ibc_status ibc_table_assign_roles(ibc_table *table, bool features_known)
{
    const ibc_import_settings *settings = table->settings;
    IBC_TRY(follow_options(table));
    const ibc_column *named = ibc_table_find_role(table, IBC_COLUMN_NAME);
    set_aside(table);
    keep_one_name(table, named);
    features_known = features_known || settings->features || table->only_labels;
    if (settings->control) {
        if (!settings->targets)
            take_by_prefix(table, "action", IBC_COLUMN_TARGET, "actions");
        if (!features_known)
            features_known = take_by_prefix(table, "obs", IBC_COLUMN_FEATURE, "observations");
    } else if (!settings->labels && !settings->unlabelled && !settings->targets) {
        IBC_TRY(ibc_table_find_label(table, features_known));
    }
    if (!settings->groups && !settings->ungrouped && ibc_table_find_role(table, IBC_COLUMN_LABEL))
        find_groups(table);
    for (int64_t i = 0; i < table->width; i++)
        settle(table, i, features_known, settings->regression && !settings->targets);
    if (!settings->features)
        warn_of_identifiers(table);
    if (table->only_labels || ibc_table_find_role(table, IBC_COLUMN_FEATURE) ||
        ibc_table_find_role(table, IBC_COLUMN_CATEGORY))
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: no column is left to be a feature; check --exclude and --delimiter",
                    table->name);
}
