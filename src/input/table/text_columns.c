/* A text file of labels, one a line or in a column of a table, as a catalog of its columns. */
#include "input/table/text_columns.h"

#include "base/memory.h"
#include "base/text.h"
#include "input/array/dictionary.h"
#include "input/array/names.h"
#include "input/table/csv.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLUMNS = 1 << 12 };

typedef struct {
    ibc_stream_origin origin;
    ibc_import_settings settings;
    bool has_header;
    bool has_words[MOST_COLUMNS]; /* below the first record */
} table;

typedef struct {
    table source;
    int64_t column;
    ibc_csv *csv;
    ibc_csv_record record;
    int64_t row; /* of `record` */
} column_reader;

static void release_column(void *state)
{
    ibc_csv_close(((column_reader *)state)->csv);
}

static ibc_status read_cell(ibc_array *array, int64_t row, char text[IBC_TEXT_CAPACITY])
{
    column_reader *self = array->state;
    if (!self->csv || row < self->row) {
        ibc_csv_close(self->csv);
        self->csv = NULL;
        IBC_TRY(ibc_csv_open_origin(&self->source.origin, &self->source.settings, &self->csv));
        self->row = self->source.has_header ? -2 : -1;
    }
    for (; self->row < row; self->row++)
        IBC_TRY(ibc_csv_next(self->csv, &self->record));
    if (self->record.count <= self->column)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: changed while it was read", array->place);
    ibc_csv_field field = self->record.fields[self->column];
    double number = 0;
    ibc_cell cell = ibc_csv_number(self->csv, field, &number);
    char name[IBC_CELL_NAME_BYTES];
    const char *label = cell == IBC_CELL_MISSING ? "" : field.text;
    if (cell == IBC_CELL_NUMBER)
        label = ibc_cell_number_name(&ibc_csv_dialect_of(self->csv)->notation, field, number, name);
    IBC_TRY(ibc_decode_text(array->place, label, 1, (int64_t)strlen(label), text));
    if (!self->source.has_words[self->column])
        ibc_plain_whole_number(text);
    return IBC_OK;
}

static ibc_status open_column(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                              const char *place, ibc_array **array)
{
    *array = ibc_array_create(place, sizeof(column_reader));
    if (!*array)
        return IBC_ERROR_MEMORY;
    *(column_reader *)(*array)->state =
        (column_reader){.source = *(const table *)catalog->state, .column = entry->member};
    (*array)->release = release_column;
    (*array)->read_text = read_cell;
    ibc_entry_describe_stored(entry, *array);
    return IBC_OK;
}

static bool is_number(const ibc_csv *csv, ibc_csv_field field)
{
    double number = 0;
    return ibc_csv_number(csv, field, &number) == IBC_CELL_NUMBER;
}

/* Names the columns after the first record, and marks in `offset` those where it has text. */
static ibc_status list_first_record(ibc_csv *csv, table *self, ibc_catalog *catalog)
{
    ibc_csv_record record;
    IBC_TRY(ibc_csv_next(csv, &record));
    if (record.count == 0 || record.count > MOST_COLUMNS)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: holds no list of labels", catalog->file_name);
    const char *wanted = self->settings.labels;
    for (int64_t column = 0; column < record.count; column++) {
        ibc_csv_field field = record.fields[column];
        ibc_catalog_entry entry = {
            .holds = IBC_HOLDS_TEXTS, .type = "text", .axes = 1, .member = column};
        entry.offset = !is_number(csv, field);
        if (entry.offset && (ibc_name_suits(field.text, IBC_ARRAY_LABELS) ||
                             (wanted && strcmp(wanted, field.text) == 0)))
            self->has_header = true;
        IBC_TRY(ibc_catalog_add(catalog, field.text, &entry));
    }
    return IBC_OK;
}

static ibc_status number_column(ibc_catalog_entry *entry)
{
    char *name = ibc_text_format("%" PRId64, entry->member + 1);
    if (!name)
        return IBC_ERROR_MEMORY;
    free(entry->name);
    entry->name = name;
    return IBC_OK;
}

/* The first record is a header if it names the labels, or has text above a column of numbers. */
static ibc_status scan(ibc_csv *csv, table *self, ibc_catalog *catalog)
{
    IBC_TRY(list_first_record(csv, self, catalog));
    int64_t records = 1;
    for (;; records++) {
        ibc_csv_record record;
        IBC_TRY(ibc_csv_next(csv, &record));
        if (record.count == 0)
            break;
        for (int64_t column = 0; column < catalog->count; column++) {
            ibc_cell cell = ibc_csv_number(csv, record.fields[column], &(double){0});
            self->has_words[column] = self->has_words[column] || cell == IBC_CELL_TEXT;
            if (cell != IBC_CELL_NUMBER)
                catalog->entries[column].offset = 0;
        }
    }
    for (int64_t column = 0; records > 1 && column < catalog->count; column++)
        self->has_header = self->has_header || catalog->entries[column].offset;
    const char *header = self->settings.header;
    if (header && strcmp(header, "auto") != 0)
        self->has_header = strcmp(header, "yes") == 0;

    int64_t wanted = 0;
    bool by_number = self->settings.labels && ibc_parse_integer(self->settings.labels, &wanted);
    for (int64_t column = 0; column < catalog->count; column++) {
        ibc_catalog_entry *entry = &catalog->entries[column];
        entry->shape[0] = records - self->has_header;
        entry->is_part = self->has_header && !entry->name[0]; /* pandas' index */
        if (!self->has_header || by_number)
            IBC_TRY(number_column(entry));
    }
    return IBC_OK;
}

/* Whether a line is a row's number or a file's name, and then a number: "cat/1.png 3". */
static ibc_status starts_with_key(ibc_csv *csv, bool *keyed)
{
    ibc_csv_record record;
    IBC_TRY(ibc_csv_next(csv, &record));
    *keyed = record.count == 2 && is_number(csv, record.fields[1]) &&
             (is_number(csv, record.fields[0]) || strpbrk(record.fields[0].text, "./_"));
    return IBC_OK;
}

/* A space is part of a label, as in "Ankle boot", unless the user has spoken of columns. */
static ibc_status open_table(table *self, ibc_csv **csv)
{
    ibc_import_settings *settings = &self->settings;
    IBC_TRY(ibc_csv_open_origin(&self->origin, settings, csv));
    bool guessed = !settings->delimiter || strcmp(settings->delimiter, "auto") == 0;
    if (!guessed || settings->labels || ibc_csv_dialect_of(*csv)->separator != ' ')
        return IBC_OK;
    bool keyed = false;
    ibc_status status = starts_with_key(*csv, &keyed);
    ibc_csv_close(*csv);
    *csv = NULL;
    IBC_TRY(status);
    if (!keyed)
        settings->delimiter = "tab";
    return ibc_csv_open_origin(&self->origin, settings, csv);
}

ibc_status ibc_text_columns_list(const ibc_stream_origin *origin,
                                 const ibc_import_settings *settings, ibc_catalog *catalog)
{
    table *self = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    *self = (table){.origin = *origin, .settings = *settings};
    self->settings.skip_lines = 0;
    catalog->state = self;
    catalog->release = free;
    catalog->open = open_column;
    ibc_csv *csv = NULL;
    IBC_TRY(open_table(self, &csv));
    ibc_status status = scan(csv, self, catalog);
    ibc_csv_close(csv);
    return status;
}
