/* Which feature each column, and each value of a category, becomes. Every feature has a name, such
 * as "mass" or "island=Biscoe", by which a joined table or a test table follows the first. */
#include "input/table/steps.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/warning.h"
#include "input/array/dictionary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_KEY_BYTES = 256, NAME_BYTES = LONGEST_KEY_BYTES + IBC_LIMIT_TEXT_BYTES + 2 };

static ibc_status make_keys(ibc_table *table, ibc_names *keys)
{
    IBC_EACH_COLUMN (column, table) {
        const char *name = column->name;
        bool serves = *name && strlen(name) <= LONGEST_KEY_BYTES && !strchr(name, '=') &&
                      !ibc_name_is_position(name) && ibc_names_find(keys, name) < 0;
        column->key = serves ? ibc_text_copy(name)
                             : ibc_text_format("column %" PRId64, ibc_column_number(table, column));
        IBC_TRY(column->key ? ibc_names_add(keys, column->key, &(int32_t){0}) : IBC_ERROR_MEMORY);
    }
    return IBC_OK;
}

static const char *const *earlier_features(const ibc_table *table, int64_t *count)
{
    const ibc_training_set *training = &table->settings->training;
    *count = training->feature_count;
    return training->is_given ? training->features
                              : ibc_record_texts(table->notes, "feature_names", count);
}

/* Numbers without names go by their order, and so do those of a test table with no name in common.
 */
static bool goes_by_name(const ibc_table *table, const ibc_names *keys, const char *const *names,
                         int64_t count)
{
    for (int64_t i = 0; i < count; i++)
        if (strchr(names[i], '=') ||
            (table->has_header && !ibc_name_is_position(names[i]) &&
             (!table->settings->training.is_given || ibc_names_find(keys, names[i]) >= 0)))
            return true;
    return false;
}

/* `index` is the column of the feature before, from which a search in any letter case goes on. */
static ibc_status claim_column(ibc_table *table, const ibc_names *keys, const char *feature,
                               int64_t *index)
{
    char key[LONGEST_KEY_BYTES + 1];
    size_t length = (size_t)ibc_min((int64_t)strcspn(feature, "="), LONGEST_KEY_BYTES);
    *(char *)mempcpy(key, feature, length) = '\0';
    int64_t found = ibc_names_find(keys, key);
    for (int64_t i = 0; found < 0 && i < table->width; i++)
        if (strcasecmp(table->columns[(*index + i) % table->width].key, key) == 0)
            found = (*index + i) % table->width;
    ibc_column *column = &table->columns[found < 0 ? 0 : found];
    if (found < 0 || (column->role == IBC_COLUMN_FEATURE && strcmp(column->key, key) != 0))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: lacks \"%.*s\", a feature of the table before it; give the tables the "
                        "same columns",
                        table->name, ibc_quoted_length(key), key);
    *index = found;
    memcpy(column->key, key, length);
    column->role = IBC_COLUMN_FEATURE;
    column->type = feature[length] ? IBC_TYPE_CATEGORY : IBC_TYPE_NUMBER;
    column->why_left_out = NULL;
    return ibc_names_add(&table->feature_names, feature, &(int32_t){0});
}

ibc_status ibc_table_follow_earlier(ibc_table *table)
{
    int64_t count = 0;
    const char *const *names = earlier_features(table, &count);
    ibc_names keys = {0};
    ibc_status status = make_keys(table, &keys);
    table->follows = goes_by_name(table, &keys, names, count);
    for (int64_t i = 0, index = 0; status == IBC_OK && table->follows && i < count; i++)
        status = claim_column(table, &keys, names[i], &index);
    ibc_names_free(&keys);
    return status;
}

static char *name_value(const ibc_column *column, const char *value, char name[NAME_BYTES])
{
    char *end = stpcpy(name, column->key);
    *end++ = '=';
    *(char *)mempcpy(end, value, strnlen(value, IBC_LIMIT_TEXT_BYTES)) = '\0';
    return name;
}

static ibc_status place_values(ibc_table *table, const ibc_column *column, ibc_names *values)
{
    int32_t *order = NULL;
    for (int64_t i = 0; i < column->texts.count; i++)
        IBC_TRY(ibc_names_add(values, column->texts.entries[i].text, &(int32_t){0}));
    IBC_TRY(ibc_dictionary_sort(values, false, &order));
    free(order);
    char name[NAME_BYTES];
    for (int32_t i = 0; i < values->count; i++) {
        const char *value = values->names[i];
        if (!table->follows || !table->settings->training.is_given) {
            IBC_TRY(ibc_names_add(&table->feature_names, name_value(column, value, name),
                                  &(int32_t){0}));
        } else if (ibc_names_find(&table->feature_names, name_value(column, value, name)) < 0) {
            ibc_warn(table->notes, "unknown-category",
                     "%s has values that the training table lacks, such as \"%.*s\"; they are 0 in "
                     "all its features",
                     ibc_column_title(table, column, name), ibc_quoted_length(value), value);
            break;
        }
    }
    return IBC_OK;
}

static bool is_encoded(const ibc_table *table, const ibc_column *column, const char *note)
{
    (void)table, (void)note;
    return ibc_column_is_encoded(column);
}

/* The note tells which of the two types is meant. */
static const char GAPS_IN_NUMBERS[] =
    "gaps take the column's mean, unless --drop-missing leaves their rows out";

static bool is_filled_in(const ibc_table *table, const ibc_column *column, const char *note)
{
    return column->role == IBC_COLUMN_FEATURE && !table->settings->drop_missing &&
           column->type == (note == GAPS_IN_NUMBERS ? IBC_TYPE_NUMBER : IBC_TYPE_CATEGORY) &&
           ibc_column_filled(column) < table->rows;
}

/* The narrowest type that is known to hold a column's features. */
static ibc_element element_of(const ibc_table *table, const ibc_column *column)
{
    const ibc_column_counts *counts = &column->counts;
    if (is_filled_in(table, column, GAPS_IN_NUMBERS))
        return IBC_FLOAT64;
    bool holds_bytes = ibc_column_is_whole(column) && counts->least >= 0 &&
                       counts->greatest <= UINT8_MAX &&
                       (counts->texts == 0 || column->holds_truths ||
                        (column->stated != IBC_TYPE_CATEGORY && !*column->unit));
    return holds_bytes || column->type == IBC_TYPE_CATEGORY ? IBC_UINT8 : column->element;
}

static ibc_status place_column(ibc_table *table, ibc_column *column, bool has_names)
{
    ibc_row_layout own = {.features = 1, .scale = 1};
    if (column->type == IBC_TYPE_LIST && column->stated != IBC_TYPE_LIST)
        IBC_TRY(ibc_table_prepare_lists(table, column));
    if (column->type == IBC_TYPE_LIST && column->length > 0)
        own.features = column->length;
    else if (column->type == IBC_TYPE_LIST)
        IBC_TRY(table->reader->describe_list(table, column, &own));
    column->length = own.features;
    ibc_row_layout *layout = &table->layout;
    if (column->role == IBC_COLUMN_TARGET) {
        column->place = layout->targets;
        layout->targets += own.features;
        return IBC_OK;
    }
    table->element = ibc_element_holding(table->element, element_of(table, column));
    layout->has_gaps |= is_filled_in(table, column, GAPS_IN_NUMBERS);
    if (has_names && column->type == IBC_TYPE_CATEGORY) {
        ibc_names values = {0};
        ibc_status status = place_values(table, column, &values);
        ibc_names_free(&values);
        return status;
    }
    int32_t place = 0;
    if (has_names)
        IBC_TRY(ibc_names_add(&table->feature_names, column->key, &place));
    column->place = has_names ? place : layout->features;
    if (layout->features == 0 && own.row_axes > 0) {
        own.targets = layout->targets;
        *layout = own;
    } else if (own.row_axes > 0 || layout->row_axes > 0 || column->type == IBC_TYPE_CATEGORY) {
        ibc_table_ask(table, column, -1,
                      "neither images nor categories can be features beside "
                      "lists; name others with --features");
    } else {
        layout->features += own.features;
    }
    return ibc_table_check_questions(table);
}

static ibc_status name_features(ibc_table *table)
{
    ibc_row_layout *layout = &table->layout;
    const char *const *names = layout->feature_names =
        (const char *const *)table->feature_names.names;
    layout->features = table->feature_names.count;
    IBC_EACH_COLUMN (column, table)
        layout->sparse |= ibc_column_is_encoded(column); /* a joined table may add categories */
    int64_t earlier_count = 0;
    earlier_features(table, &earlier_count);
    if (layout->sparse && earlier_count > 0 && !table->follows)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: has columns of categories, unlike the table before it; name them with "
                        "--categorical, or leave them out with --exclude",
                        table->name);
    if (table->follows || earlier_count == 0 || table->settings->training.is_given)
        ibc_record_set_texts(table->notes, "feature_names", names, layout->features);
    ibc_table_note_columns(table, "categories became a 0 or 1 feature for each value", is_encoded);
    return IBC_OK;
}

ibc_status ibc_table_place_features(ibc_table *table)
{
    bool has_names = true;
    IBC_EACH_COLUMN (column, table) {
        column->is_wanted = column->role != IBC_COLUMN_UNUSED;
        has_names &= column->role != IBC_COLUMN_FEATURE || column->type != IBC_TYPE_LIST;
    }
    const ibc_column *label = table->roles[IBC_COLUMN_LABEL];
    table->layout =
        (ibc_row_layout){.scale = 1, .literal_labels = label && label->type != IBC_TYPE_NUMBER};
    table->element = IBC_UINT8;
    IBC_EACH_COLUMN (column, table)
        if (column->role <= IBC_COLUMN_TARGET)
            IBC_TRY(place_column(table, column, has_names));
    if (has_names)
        IBC_TRY(name_features(table));
    ibc_table_note_columns(table, GAPS_IN_NUMBERS, is_filled_in);
    ibc_table_note_columns(table, "gaps are a category of their own", is_filled_in);
    if (table->settings->training.feature_count == table->layout.features)
        table->means = table->settings->training.means;
    table->values =
        ibc_allocate(table->layout.features + table->layout.targets, sizeof *table->values);
    return table->values ? IBC_OK : IBC_ERROR_MEMORY;
}

static void encode_category(const ibc_table *table, const ibc_table_record *record,
                            const ibc_column *column)
{
    char room[IBC_CELL_NAME_BYTES];
    char name[NAME_BYTES];
    const char *value = ibc_table_category(table, record, column, room);
    int32_t feature = ibc_names_find(&table->feature_names,
                                     name_value(column, value ? value : IBC_GAP_CATEGORY, name));
    if (feature >= 0)
        table->values[feature] = 1;
}

void ibc_table_encode_row(const ibc_table *table, const ibc_table_record *record, ibc_row *row)
{
    double *features = table->values;
    double *targets = features + table->layout.features;
    if (table->layout.sparse)
        memset(features, 0, (size_t)table->layout.features * sizeof *features);
    IBC_EACH_COLUMN (column, table) {
        if (column->role > IBC_COLUMN_TARGET)
            continue;
        bool is_feature = column->role == IBC_COLUMN_FEATURE;
        double *out = (is_feature ? features : targets) + column->place;
        if (column->type == IBC_TYPE_NUMBER) {
            ibc_cell cell = column->counts.texts == 0
                                ? ibc_table_cell(table, record, column, out)
                                : ibc_table_amount(table, record, column, out);
            if (cell != IBC_CELL_NUMBER)
                *out = table->means && is_feature ? table->means[column->place] : NAN;
        } else if (column->type == IBC_TYPE_LIST) {
            ibc_element_to_doubles(column->element, ibc_table_list(table, record, column).text,
                                   column->length, out);
        } else {
            encode_category(table, record, column);
        }
    }
    if (table->element != IBC_FLOAT64)
        ibc_element_convert(IBC_FLOAT64, features, table->layout.features, table->element,
                            features);
    row->features = features;
    row->element = table->element;
    row->targets = targets;
}
