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

/* pandas leaves its index unnamed, and calls it "Unnamed: 0" on reading that back. */
static bool names_rows(const ibc_table *table, int64_t index)
{
    if (!table->has_header)
        return false;
    const char *name = table->first[index];
    const ibc_column *column = &table->columns[index];
    bool is_text = ibc_column_is_text(column);
    bool all_differ =
        column->distinct == table->rows || column->distinct == IBC_COLUMN_MOST_DISTINCT;
    if (is_text ? !all_differ : column->fractional)
        return false;
    return (!*name && (index == 0 || counts_rows(table, column))) ||
           strncmp(name, "Unnamed: 0", 10) == 0 ||
           ibc_table_name_is(name, " id idx index rowid sampleid imageid ") ||
           (is_text && ibc_table_name_is(name, " name file filename path image sample "));
}

/* What becomes of a column that can be neither a feature nor the label, and why. */
static const char *reason_to_set_aside(ibc_table *table, int64_t index, bool *named)
{
    ibc_column *column = &table->columns[index];
    const char *name = ibc_table_column_name(table, index);
    if (column->numbers + column->texts == 0 && !*name) {
        column->role = IBC_COLUMN_UNUSED;
        return "is empty";
    }
    if (names_rows(table, index)) {
        column->role = ibc_column_is_text(column) && !*named ? IBC_COLUMN_NAME : IBC_COLUMN_UNUSED;
        *named = *named || column->role == IBC_COLUMN_NAME;
        return "only tells the rows apart";
    }
    if (column->texts == table->rows && column->distinct == 1 && !ibc_table_names_label(name)) {
        column->role = IBC_COLUMN_UNUSED;
        return "holds one text throughout";
    }
    return NULL;
}

static void set_aside(ibc_table *table)
{
    enum { MOST_NOTES = 10 };
    int64_t count = 0;
    bool named = false;
    for (int64_t i = 0; i < table->width; i++) {
        if (table->columns[i].role != IBC_COLUMN_UNDECIDED)
            continue;
        char title[IBC_COLUMN_TITLE_BYTES];
        const char *reason = reason_to_set_aside(table, i, &named);
        if (reason && count++ < MOST_NOTES)
            ibc_record_append_text(table->notes, "input_notes", "%s is not a feature, as it %s",
                                   ibc_table_column_title(table, i, title), reason);
    }
    if (count > MOST_NOTES)
        ibc_record_append_text(table->notes, "input_notes", "nor are %" PRId64 " more such columns",
                               count - MOST_NOTES);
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

static void warn_of_row_numbers(const ibc_table *table)
{
    enum { TELLING_ROWS = 20 };
    const ibc_column *first = &table->columns[0];
    char title[IBC_COLUMN_TITLE_BYTES];
    if (first->role == IBC_COLUMN_FEATURE && !table->settings->features &&
        table->rows >= TELLING_ROWS && counts_rows(table, first))
        ibc_warn(table->notes, "identifier-column",
                 "%s is a feature, but seems to number the rows; if so, pass "
                 "--exclude 1",
                 ibc_table_column_title(table, 0, title));
}

static ibc_status follow_options(ibc_table *table)
{
    const ibc_import_settings *settings = table->settings;
    const char *labels = settings->unlabelled ? NULL : settings->labels;
    IBC_TRY(ibc_table_select(table, "exclude", settings->exclude, IBC_COLUMN_UNUSED));
    IBC_TRY(ibc_table_select(table, "labels", labels, IBC_COLUMN_LABEL));
    IBC_TRY(ibc_table_select(table, "groups", settings->groups, IBC_COLUMN_GROUP));
    IBC_TRY(ibc_table_select(table, settings->control ? "actions" : "targets", settings->targets,
                             IBC_COLUMN_TARGET));
    return ibc_table_select(table, "features", settings->features, IBC_COLUMN_FEATURE);
}

ibc_status ibc_table_assign_roles(ibc_table *table)
{
    const ibc_import_settings *settings = table->settings;
    IBC_TRY(follow_options(table));
    set_aside(table);
    bool features_known = settings->features;
    if (settings->control) {
        if (!settings->targets)
            take_by_prefix(table, "action", IBC_COLUMN_TARGET, "actions");
        if (!features_known)
            features_known = take_by_prefix(table, "obs", IBC_COLUMN_FEATURE, "observations");
    } else if (!settings->labels && !settings->unlabelled && !settings->targets) {
        IBC_TRY(ibc_table_find_label(table));
    }
    if (!settings->groups && !settings->ungrouped &&
        ibc_table_count_role(table, IBC_COLUMN_LABEL) > 0)
        find_groups(table);
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == IBC_COLUMN_UNDECIDED)
            table->columns[i].role = features_known ? IBC_COLUMN_UNUSED : IBC_COLUMN_FEATURE;
    warn_of_row_numbers(table);
    if (ibc_table_count_role(table, IBC_COLUMN_FEATURE) == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: no column is left to be a feature; check --exclude and --delimiter",
                        table->name);
    return IBC_OK;
}
