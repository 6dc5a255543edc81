/* Tables of delimited text. One pass learns the columns, and a second gives the rows. */
#include "input/format.h"

#include "base/memory.h"
#include "base/text.h"
#include "input/table/label_tally.h"
#include "input/table/roles.h"
#include "input/table/scan.h"
#include "input/table/text_columns.h"
#include "input/text/encoding.h"

#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const ibc_table *table;
    ibc_csv *csv;
    ibc_row_sink *rows;
    ibc_row_layout layout;
    ibc_element element;
    double *features;
    uint8_t *bytes;
    double *targets;
    ibc_label_tally *tally;
    char label[IBC_NUMBER_TEXT_BYTES];
    char group[IBC_NUMBER_TEXT_BYTES];
} table_reader;

static bool holds_truths(const ibc_column *column)
{
    return column->booleans > 0 && column->booleans == column->texts;
}

static bool read_number(const table_reader *reader, int64_t index, ibc_csv_field field,
                        double *value)
{
    return ibc_table_cell(reader->csv, field, value) == IBC_CELL_NUMBER ||
           (holds_truths(&reader->table->columns[index]) && ibc_table_boolean(field, value));
}

/* The name of a class or group, or NULL if the field is missing, or is text among numbers. */
static const char *read_category(const table_reader *reader, int64_t index, ibc_csv_field field,
                                 char number[IBC_NUMBER_TEXT_BYTES])
{
    const ibc_table *table = reader->table;
    const ibc_column *column = &table->columns[index];
    double value = 0;
    ibc_cell cell = ibc_csv_number(reader->csv, field, &value);
    if (cell == IBC_CELL_MISSING)
        return NULL;
    if (cell ==
        IBC_CELL_NUMBER) /* as written where it can be, for a long number may not be exact */
        return ibc_decimal_parse(field.text, field.length, '.', &(double){0}) &&
                       ibc_csv_dialect_of(reader->csv)->decimal_mark == '.'
                   ? field.text
                   : ibc_format_real(value, number);
    if (holds_truths(column) && ibc_table_boolean(field, &value))
        return value == 1 ? "true" : "false";
    bool is_label = column->role == IBC_COLUMN_LABEL;
    bool named_by_user = is_label ? table->settings->labels : table->settings->groups;
    bool is_stray = !named_by_user && column->texts * 20 < column->numbers;
    return is_stray || (is_label && table->settings->regression) ? NULL : field.text;
}

/* Returns the first column that cannot be read, or the table's width. */
static int64_t read_fields(table_reader *reader, const ibc_csv_field *fields, ibc_row *row)
{
    const ibc_table *table = reader->table;
    double *feature = reader->features;
    double *target = reader->targets;
    for (int64_t i = 0; i < table->width; i++) {
        ibc_column_role role = table->columns[i].role;
        bool sound = true;
        if (role == IBC_COLUMN_FEATURE) {
            sound = read_number(reader, i, fields[i], feature++);
        } else if (role == IBC_COLUMN_TARGET) {
            sound = read_number(reader, i, fields[i], target++);
        } else if (role == IBC_COLUMN_LABEL) {
            row->label = read_category(reader, i, fields[i], reader->label);
            sound = row->label;
        } else if (role == IBC_COLUMN_GROUP) {
            row->group = read_category(reader, i, fields[i], reader->group);
            sound = row->group;
        } else if (role == IBC_COLUMN_NAME) {
            row->name = fields[i].text;
        }
        if (!sound)
            return i;
    }
    return table->width;
}

/* The decimal mark under which the field would be a number, or NULL. */
static const char *mark_that_would_do(const ibc_csv *csv, ibc_csv_field field)
{
    char mark = ibc_csv_dialect_of(csv)->decimal_mark;
    char other = mark == '.' ? ',' : '.';
    double value = 0;
    if (ibc_decimal_parse_typeset(field.text, field.length, mark, other, &value))
        return mark == '.' ? "point" : "comma";
    if (ibc_decimal_parse_typeset(field.text, field.length, other, mark, &value))
        return other == '.' ? "point" : "comma";
    return NULL;
}

/* Drops the row if that is allowed and can be right, and otherwise says what is wrong with it. */
static ibc_status refuse_row(table_reader *reader, const ibc_csv_record *record, int64_t index)
{
    const ibc_table *table = reader->table;
    const ibc_column *column = &table->columns[index];
    ibc_csv_field field = record->fields[index];
    bool missing = ibc_csv_number(reader->csv, field, &(double){0}) == IBC_CELL_MISSING;
    const char *mark = mark_that_would_do(reader->csv, field);
    bool whole_column = missing ? column->numbers + column->texts == 0
                                : ibc_column_is_text(column) && !holds_truths(column);
    if (table->settings->drop_missing && !mark && !whole_column)
        return reader->rows->drop(reader->rows);

    char title[IBC_COLUMN_TITLE_BYTES];
    ibc_set_message("%s, line %" PRId64 ", %s: \"%.*s\" is %s", table->name, record->line,
                    ibc_table_column_title(table, index, title),
                    ibc_table_quoted_length(field.text), field.text,
                    missing ? "a missing value" : "not a number");
    if (mark)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s as the others are written; mend it, or if the file's decimal mark is a "
                        "%s, pass --decimal %s",
                        ibc_error_message(), mark, mark);
    if (whole_column)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s, like most of its column; leave that out with --exclude %" PRId64
                        ", make it numbers, or if it is the label, pass --labels %" PRId64,
                        ibc_error_message(), index + 1, index + 1);
    bool may_be_header = !missing && record->line == table->first_line;
    return IBC_FAIL(IBC_ERROR_INPUT, "%s; mend it, or leave out such rows with --drop-missing%s",
                    ibc_error_message(),
                    may_be_header ? "; if this line is a header, pass --header yes" : "");
}

static ibc_status give_row(table_reader *reader, const ibc_csv_record *record)
{
    const ibc_table *table = reader->table;
    if (record->line == table->totals_line)
        return table->settings->drop_missing
                   ? reader->rows->drop(reader->rows)
                   : IBC_FAIL(IBC_ERROR_INPUT,
                              "%s, line %" PRId64 ": \"%s\" looks like a row of totals, not data; "
                              "remove it, or leave it out with --drop-missing",
                              table->name, record->line, record->fields[0].text);
    ibc_row row = {.features = reader->features, .element = reader->element};
    if (reader->layout.targets > 0)
        row.targets = reader->targets;
    int64_t unread = read_fields(reader, record->fields, &row);
    if (unread < table->width)
        return refuse_row(reader, record, unread);
    if (row.element == IBC_UINT8) {
        uint8_t *bytes = reader->bytes;
        const double *features = reader->features;
        for (int64_t i = 0, count = reader->layout.features; i < count; i++)
            bytes[i] = (uint8_t)features[i];
        row.features = bytes;
    }
    if (row.label && !table->settings->regression && !table->settings->points_only)
        IBC_TRY(ibc_label_tally_add(reader->tally, row.label, record->line));
    return reader->rows->add(reader->rows, &row);
}

static ibc_status give_rows(table_reader *reader)
{
    const ibc_table *table = reader->table;
    IBC_TRY(reader->rows->begin(reader->rows, &reader->layout));
    for (int64_t row = table->has_header ? -1 : 0; row <= table->rows; row++) {
        ibc_csv_record record;
        IBC_TRY(ibc_csv_next(reader->csv, &record));
        if (record.count != (row < table->rows ? table->width : 0))
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file changed while it was read; try again",
                            table->name);
        if (row >= 0 && row < table->rows)
            IBC_TRY(give_row(reader, &record));
    }
    return ibc_label_tally_check(reader->tally, table->name, table->settings->labels, table->notes);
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

static ibc_status read_rows(const ibc_stream_origin *origin, const ibc_table *table,
                            ibc_row_sink *rows)
{
    table_reader reader = {.table = table, .rows = rows, .element = feature_element(table)};
    reader.layout = (ibc_row_layout){.features = ibc_table_count_role(table, IBC_COLUMN_FEATURE),
                                     .targets = ibc_table_count_role(table, IBC_COLUMN_TARGET),
                                     .scale = 1};
    reader.features = ibc_allocate(reader.layout.features, sizeof *reader.features);
    reader.bytes = ibc_allocate(reader.layout.features, 1);
    reader.targets = ibc_allocate(reader.layout.targets, sizeof *reader.targets);
    reader.tally = ibc_label_tally_create();
    ibc_stream_origin watched = ibc_origin_watched(origin, table->settings->progress, "converting");
    ibc_status status = reader.features && reader.bytes && reader.targets && reader.tally
                            ? ibc_csv_open_origin(&watched, table->settings, &reader.csv)
                            : IBC_ERROR_MEMORY;
    if (status == IBC_OK)
        status = give_rows(&reader);
    ibc_csv_close(reader.csv);
    ibc_label_tally_free(reader.tally);
    free(reader.targets);
    free(reader.bytes);
    free(reader.features);
    return status;
}

/* Sources are joined column by column, so each must have the columns of those before it. */
static ibc_status match_earlier_sources(const ibc_table *table, const char **names, int64_t count)
{
    int64_t earlier_count = 0;
    const char *const *earlier = ibc_record_texts(table->notes, "feature_names", &earlier_count);
    for (int64_t i = 0; i < count && earlier_count == count; i++)
        if (strcasecmp(names[i], earlier[i]) != 0)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: feature %" PRId64 " is \"%.*s\", but \"%.*s\" in an earlier file; "
                            "give the files the same columns in the same order",
                            table->name, i + 1, ibc_table_quoted_length(names[i]), names[i],
                            ibc_table_quoted_length(earlier[i]), earlier[i]);
    ibc_record_set_texts(table->notes, "feature_names", names, count);
    return IBC_OK;
}

static ibc_status note_feature_names(const ibc_table *table)
{
    const char **names = ibc_allocate(table->width, sizeof *names);
    if (!names)
        return IBC_ERROR_MEMORY;
    int64_t count = 0;
    for (int64_t i = 0; i < table->width; i++)
        if (table->columns[i].role == IBC_COLUMN_FEATURE)
            names[count++] = table->first[i];
    ibc_status status = match_earlier_sources(table, names, count);
    free((void *)names);
    return status;
}

static void note_dialect(const ibc_csv_dialect *dialect, const ibc_table *table)
{
    if (dialect->title_rows > 0)
        ibc_record_append_text(table->notes, "input_notes",
                               "the text above line %" PRId64 " was taken as a title",
                               table->first_line);
    if (dialect->decimal_mark == ',')
        ibc_record_append_text(table->notes, "input_notes", "commas were read as decimal marks");
}

static ibc_status read_table(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                             ibc_row_sink *rows)
{
    ibc_table table = {.name = origin->name, .settings = settings, .notes = rows->notes};
    ibc_csv *csv = NULL;
    ibc_stream_origin watched = ibc_origin_watched(origin, settings->progress, "scanning");
    IBC_TRY(ibc_csv_open_origin(&watched, settings, &csv));
    ibc_status status = ibc_table_scan(&table, csv);
    if (status == IBC_OK)
        note_dialect(ibc_csv_dialect_of(csv), &table);
    ibc_csv_close(csv);
    if (status == IBC_OK)
        status = ibc_table_assign_roles(&table);
    if (status == IBC_OK && table.has_header)
        status = note_feature_names(&table);
    if (status == IBC_OK)
        status = read_rows(origin, &table, rows);
    ibc_table_free(&table);
    return status;
}

static bool recognise(const ibc_file_head *head)
{
    return ibc_starts_as_text(head->bytes, head->count);
}

const ibc_format ibc_format_csv = {.name = "csv",
                                   .uses = IBC_USES_OF_TEXT_TABLES,
                                   .priority = IBC_PRIORITY_FALLBACK,
                                   .recognise = recognise,
                                   .read = read_table,
                                   .list_columns = ibc_text_columns_list};
