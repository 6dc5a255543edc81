#include "input/table/read.h"

#include "base/memory.h"
#include "input/table/features.h"
#include "input/table/label_tally.h"
#include "input/table/roles.h"
#include "input/table/scan.h"
#include "input/table/values.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const ibc_table_format *format;
    const ibc_stream_origin *origin;
    ibc_row_sink *rows;
    ibc_table table;
    ibc_features features;
    ibc_names *categories;     /* by column: its values */
    ibc_label_tally **tallies; /* by column, for the label and the categories */
    int64_t label_column;
    ibc_element element;
    double *values;
    uint8_t *bytes;
    double *targets;
    char label[IBC_CELL_NAME_BYTES];
    char group[IBC_CELL_NAME_BYTES];
} table_reader;

typedef ibc_status (*record_visitor)(table_reader *reader, const ibc_csv_record *record);

static ibc_status visit_records(table_reader *reader, const ibc_records *records,
                                record_visitor visit)
{
    const ibc_table *table = &reader->table;
    for (int64_t row = table->has_header ? -1 : 0;;) {
        ibc_csv_record record;
        IBC_TRY(records->next(records->state, &record));
        if (record.count == 0 && row == table->rows)
            return IBC_OK;
        if (record.count != table->width)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file changed while it was read; try again",
                            table->name);
        if (row >= 0)
            IBC_TRY(visit(reader, &record));
        row += row < 0 || !table->header_repeats || !ibc_table_repeats_first(table, &record);
    }
}

static ibc_status scan_records(ibc_table *table, const ibc_records *records)
{
    IBC_TRY(ibc_table_scan(table, records));
    if (records->has_title)
        ibc_record_append_text(table->notes, "input_notes",
                               "the text above line %" PRId64 " was taken as a title",
                               table->first_line);
    if (records->notation.decimal_mark == ',')
        ibc_record_append_text(table->notes, "input_notes", "commas were read as decimal marks");
    return IBC_OK;
}

/* With no visitor, this is the first pass. */
static ibc_status make_pass(table_reader *reader, const char *action, record_visitor visit)
{
    const ibc_import_settings *settings = reader->table.settings;
    ibc_stream_origin watched = ibc_origin_watched(reader->origin, settings->progress, action);
    ibc_records records = {0};
    ibc_status status = reader->format->open(&watched, settings, reader->format->user, &records);
    if (status == IBC_OK)
        status =
            visit ? visit_records(reader, &records, visit) : scan_records(&reader->table, &records);
    if (records.close)
        records.close(records.state);
    return status;
}

static bool is_readable(const ibc_table *table, int64_t column, ibc_csv_field field)
{
    ibc_column_role role = table->columns[column].role;
    if (role == IBC_COLUMN_FEATURE || role == IBC_COLUMN_TARGET)
        return ibc_table_number(table, column, field, &(double){0});
    return role == IBC_COLUMN_NAME || role == IBC_COLUMN_UNUSED ||
           ibc_table_category(table, column, field, (char[IBC_CELL_NAME_BYTES]){0});
}

static ibc_status gather_value(table_reader *reader, const ibc_csv_record *record, int64_t column)
{
    const ibc_table *table = &reader->table;
    char name[IBC_COLUMN_TITLE_BYTES];
    const char *value = ibc_table_category(table, column, record->fields[column], name);
    if (reader->categories[column].count == IBC_LIMIT_CATEGORIES &&
        ibc_names_find(&reader->categories[column], value) < 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: %s has more categories than the limit of %" PRId64
                        "; leave it out with --exclude %" PRId64,
                        table->name, ibc_table_column_title(table, column, name),
                        IBC_LIMIT_CATEGORIES, column + 1);
    if (record->fields[column].length > IBC_LIMIT_TEXT_BYTES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s, %s %" PRId64 ": a category is longer than the limit of %" PRId64
                        " bytes; leave its column out with --exclude %" PRId64,
                        table->name, table->unit, record->line, IBC_LIMIT_TEXT_BYTES, column + 1);
    IBC_TRY(ibc_names_add(&reader->categories[column], value, &(int32_t){0}));
    return ibc_label_tally_add(&reader->tallies[column], value, record->line);
}

/* A row that is left out adds no category. */
static ibc_status gather_values(table_reader *reader, const ibc_csv_record *record)
{
    const ibc_table *table = &reader->table;
    if (!ibc_table_is_data(table, record))
        return ibc_table_refuse(table, record, table->width);
    for (int64_t i = 0; i < table->width; i++)
        if (!is_readable(table, i, record->fields[i]))
            return ibc_table_refuse(table, record, i);
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == IBC_COLUMN_CATEGORY)
            IBC_TRY(gather_value(reader, record, i));
    return IBC_OK;
}

static bool read_category(table_reader *reader, int64_t column, ibc_csv_field field)
{
    char name[IBC_CELL_NAME_BYTES];
    const char *value = ibc_table_category(&reader->table, column, field, name);
    int32_t feature = value ? ibc_features_find(&reader->features, column, value) : -1;
    if (feature >= 0)
        reader->values[feature] = 1;
    return value;
}

/* Returns the first column that cannot be read, or the table's width. */
static int64_t read_fields(table_reader *reader, const ibc_csv_field *fields, ibc_row *row)
{
    const ibc_table *table = &reader->table;
    double *target = reader->targets;
    if (reader->features.names.count > 0)
        memset(reader->values, 0, (size_t)reader->features.count * sizeof *reader->values);
    for (int64_t i = 0; i < table->width; i++) {
        ibc_column_role role = table->columns[i].role;
        bool sound = true;
        if (role == IBC_COLUMN_FEATURE) {
            sound =
                ibc_table_number(table, i, fields[i], &reader->values[reader->features.places[i]]);
        } else if (role == IBC_COLUMN_CATEGORY) {
            sound = read_category(reader, i, fields[i]);
        } else if (role == IBC_COLUMN_TARGET) {
            sound = ibc_table_number(table, i, fields[i], target++);
            row->targets = reader->targets;
        } else if (role == IBC_COLUMN_LABEL) {
            row->label = ibc_table_category(table, i, fields[i], reader->label);
            sound = row->label;
        } else if (role == IBC_COLUMN_GROUP) {
            row->group = ibc_table_category(table, i, fields[i], reader->group);
            sound = row->group;
        } else if (role == IBC_COLUMN_NAME) {
            row->name = fields[i].text;
        }
        if (!sound)
            return i;
    }
    return table->width;
}

static ibc_status give_row(table_reader *reader, const ibc_csv_record *record)
{
    const ibc_table *table = &reader->table;
    ibc_row row = {.features = reader->values, .element = reader->element};
    bool is_data = ibc_table_is_data(table, record);
    int64_t unread = is_data ? read_fields(reader, record->fields, &row) : table->width;
    if (!is_data || unread < table->width) {
        IBC_TRY(ibc_table_refuse(table, record, unread));
        return reader->rows->drop(reader->rows);
    }
    if (row.element == IBC_UINT8) {
        uint8_t *bytes = reader->bytes;
        const double *values = reader->values;
        for (int64_t i = 0, count = reader->features.count; i < count; i++)
            bytes[i] = (uint8_t)values[i];
        row.features = bytes;
    }
    if (row.label && !table->settings->regression && !table->settings->points_only)
        IBC_TRY(
            ibc_label_tally_add(&reader->tallies[reader->label_column], row.label, record->line));
    return reader->rows->add(reader->rows, &row);
}

static ibc_element feature_element(const ibc_table *table)
{
    for (int64_t i = 0; i < table->width; i++) {
        const ibc_column *column = &table->columns[i];
        if (column->role == IBC_COLUMN_FEATURE &&
            (column->fractional || column->least < 0 || column->greatest > UINT8_MAX))
            return IBC_FLOAT64;
    }
    return IBC_UINT8;
}

static ibc_status check_tallies(const table_reader *reader, ibc_column_role role)
{
    for (int64_t i = 0; i < reader->table.width; i++)
        if (reader->tallies[i] && reader->table.columns[i].role == role)
            IBC_TRY(ibc_label_tally_check(reader->tallies[i], &reader->table, i));
    return IBC_OK;
}

static ibc_status place_features(table_reader *reader)
{
    ibc_table *table = &reader->table;
    reader->tallies = ibc_allocate(table->width, sizeof(ibc_label_tally *));
    reader->categories = ibc_allocate(table->width, sizeof *reader->categories);
    if (!reader->tallies || !reader->categories)
        return IBC_ERROR_MEMORY;
    if (ibc_table_find_role(table, IBC_COLUMN_CATEGORY))
        IBC_TRY(make_pass(reader, "listing categories in", gather_values));
    IBC_TRY(check_tallies(reader, IBC_COLUMN_CATEGORY));
    return ibc_features_place(&reader->features, table, reader->categories);
}

static ibc_status give_rows(table_reader *reader)
{
    const ibc_table *table = &reader->table;
    const ibc_features *features = &reader->features;
    ibc_row_layout layout = {.features = features->count,
                             .targets = ibc_table_count_role(table, IBC_COLUMN_TARGET),
                             .scale = 1};
    ibc_features_describe(features, &layout);
    reader->element = feature_element(table);
    reader->values = ibc_allocate(layout.features, sizeof *reader->values);
    reader->bytes = ibc_allocate(layout.features, 1);
    reader->targets = ibc_allocate(layout.targets, sizeof *reader->targets);
    if (!reader->values || !reader->bytes || !reader->targets)
        return IBC_ERROR_MEMORY;
    IBC_TRY(reader->rows->begin(reader->rows, &layout));
    IBC_TRY(make_pass(reader, "converting", give_row));
    return check_tallies(reader, IBC_COLUMN_LABEL);
}

static ibc_status read_table(table_reader *reader)
{
    ibc_table *table = &reader->table;
    IBC_TRY(make_pass(reader, "scanning", NULL));
    if (table->only_labels)
        table->columns[reader->format->feature_column - 1].role = IBC_COLUMN_UNUSED;
    IBC_TRY(ibc_features_follow(&reader->features, table));
    IBC_TRY(ibc_table_assign_roles(table, reader->features.names.count > 0));
    const ibc_column *label = ibc_table_find_role(table, IBC_COLUMN_LABEL);
    reader->label_column = label ? label - table->columns : 0;
    IBC_TRY(place_features(reader));
    return give_rows(reader);
}

ibc_status ibc_table_read(const ibc_table_format *format, const ibc_stream_origin *origin,
                          const ibc_import_settings *settings, ibc_row_sink *rows)
{
    table_reader reader = {.format = format,
                           .origin = origin,
                           .rows = rows,
                           .table = {.name = origin->name,
                                     .settings = settings,
                                     .notes = rows->notes,
                                     .unit = format->unit,
                                     .only_labels = format->feature_column > 0}};
    ibc_status status = read_table(&reader);
    for (int64_t i = 0; reader.tallies && reader.categories && i < reader.table.width; i++) {
        ibc_label_tally_free(reader.tallies[i]);
        ibc_names_free(&reader.categories[i]);
    }
    free((void *)reader.tallies);
    free(reader.categories);
    free(reader.targets);
    free(reader.bytes);
    free(reader.values);
    ibc_features_free(&reader.features);
    ibc_table_free(&reader.table);
    return status;
}
