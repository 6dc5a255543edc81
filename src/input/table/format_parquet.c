/* Parquet, through DuckDB. Columns of single values are read as a table's are. A column of lists or
 * of encoded images gives the features, and then the others give only labels and names. */
#include "input/format.h"

#include <string.h>

#ifdef IBC_HAVE_DUCKDB

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "base/warning.h"
#include "input/table/parquet_arrays.h"
#include "input/table/read.h"
#include "input/text/utf8.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

typedef enum { AS_TEXT, REAL, LIST, NESTED_LIST, IMAGE, IMAGE_WITH_PATH } column_type;

typedef struct {
    char *name;
    column_type type;
    ibc_element element; /* of a list */
} column;

enum { MOST_COLUMNS = 1 << 16, FIELD_BYTES = IBC_LIMIT_TEXT_BYTES / IBC_UTF8_MOST_GROWTH };

typedef struct {
    const ibc_import_settings *settings;
    ibc_parquet *parquet;
    column *columns;
    int64_t width;
    bool *nominal; /* none is: a column's values say whether they are categories */
    int64_t row;   /* -1 for the names */
    ibc_csv_field *fields;
    char *text;
    int64_t text_capacity;

    /* If one column holds the features. */
    int64_t chosen;
    ibc_parquet_arrays arrays;
    ibc_row_sink *rows;
    bool is_last_pass;
} parquet_reader;

static column describe(const char *type)
{
    static const char NUMBERS[] = "@(FLOAT|DOUBLE|BOOLEAN|?(U)*INT|?(U)INTEGER)";
    static const struct {
        const char *prefix, *suffix;
        column_type type;
    } TYPES[] = {{"@(FLOAT|DOUBLE)", "", REAL},
                 {NUMBERS, "\\[*([0-9])\\]", LIST},
                 {NUMBERS, "\\[*([0-9])\\]\\[*([0-9])\\]", NESTED_LIST},
                 {"BLOB", "", IMAGE},
                 {"STRUCT\\(bytes BLOB, path ", "*", IMAGE_WITH_PATH}};
    column described = {.element = strncmp(type, "FLOAT", 5) == 0 ? IBC_FLOAT32 : IBC_FLOAT64};
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        char pattern[128];
        snprintf(pattern, sizeof pattern, "%s%s", TYPES[i].prefix, TYPES[i].suffix);
        if (fnmatch(pattern, type, FNM_EXTMATCH) == 0)
            described.type = TYPES[i].type;
    }
    return described;
}

static ibc_status list_columns(parquet_reader *reader, const char *name)
{
    reader->columns = ibc_allocate(MOST_COLUMNS, sizeof *reader->columns);
    if (!reader->columns)
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_parquet_query(reader->parquet, "DESCRIBE SELECT *"));
    for (;;) {
        bool found = false;
        IBC_TRY(ibc_parquet_next(reader->parquet, &found));
        if (!found)
            return IBC_OK;
        if (reader->width == MOST_COLUMNS)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: has more columns than the limit of %d; save the features as one "
                            "column of lists",
                            name, MOST_COLUMNS);
        char texts[2][FIELD_BYTES]; /* its name and its type */
        for (int i = 0; i < 2; i++) {
            int64_t count = 0;
            const char *bytes = ibc_parquet_bytes(reader->parquet, i, &count);
            snprintf(texts[i], FIELD_BYTES, "%.*s", (int)count, bytes ? bytes : "");
        }
        column *added = &reader->columns[reader->width++];
        *added = describe(texts[1]);
        added->name = ibc_utf8_copy(texts[0]);
        if (!added->name)
            return IBC_ERROR_MEMORY;
    }
}

/* A column of features has no text, but for an image's path. */
static void print_cell(FILE *query, column_type type, int64_t number)
{
    if (type == REAL) /* a FLOAT's own shortest digits would be read as another number */
        fprintf(query, "CAST(nullif(CAST(#%" PRId64 " AS DOUBLE), 'NaN') AS VARCHAR), ", number);
    else if (type == IMAGE_WITH_PATH)
        fprintf(query, "CAST(struct_extract(#%" PRId64 ", 'path') AS VARCHAR), ", number);
    else if (type == AS_TEXT)
        fprintf(query, "CAST(#%" PRId64 " AS VARCHAR), ", number);
    else
        fputs("'', ", query);
}

static ibc_status start_pass(parquet_reader *reader)
{
    char *select = NULL;
    size_t bytes = 0;
    FILE *query = open_memstream(&select, &bytes);
    if (!query)
        return IBC_FAIL(IBC_ERROR_MEMORY, "out of memory");
    fputs("SELECT ", query);
    for (int64_t i = 0; i < reader->width; i++)
        print_cell(query, reader->columns[i].type, i + 1);
    fputs(reader->is_last_pass ? reader->arrays.select : "0", query);
    ibc_status status = fclose(query) == 0 ? ibc_parquet_query(reader->parquet, select)
                                           : IBC_FAIL(IBC_ERROR_MEMORY, "out of memory");
    free(select);
    return status;
}

static ibc_status copy_cells(parquet_reader *reader)
{
    int64_t wanted = 0;
    for (int64_t i = 0, count = 0; i < reader->width; i++) {
        ibc_parquet_bytes(reader->parquet, i, &count);
        wanted += IBC_UTF8_MOST_GROWTH * ibc_min(count, IBC_LIMIT_TEXT_BYTES + 1) + 1;
    }
    if (wanted > reader->text_capacity) {
        free(reader->text);
        reader->text = ibc_allocate_bulk(2 * wanted, 1);
        reader->text_capacity = reader->text ? 2 * wanted : 0;
    }
    char *out = reader->text;
    for (int64_t i = 0; out && i < reader->width; i++) {
        int64_t count = 0;
        const char *bytes = ibc_parquet_bytes(reader->parquet, i, &count);
        /* A text that is cut here is still too long to be a name. */
        IBC_TRY(ibc_utf8_normalize(bytes ? bytes : "", 1, ibc_min(count, IBC_LIMIT_TEXT_BYTES + 1),
                                   out, reader->text + reader->text_capacity - out, &count));
        reader->fields[i] = (ibc_csv_field){out, (int64_t)strlen(out)};
        out += count + 1;
    }
    return out ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status next_record(void *state, ibc_csv_record *record)
{
    parquet_reader *reader = state;
    bool found = true;
    if (++reader->row >= 0)
        IBC_TRY(ibc_parquet_next(reader->parquet, &found));
    *record = (ibc_csv_record){reader->fields, found ? reader->width : 0, reader->row};
    return found && reader->row >= 0 ? copy_cells(reader) : IBC_OK;
}

static ibc_status open_records(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               void *user, ibc_records *records)
{
    (void)origin;
    parquet_reader *reader = user;
    ibc_notation notation = {.decimal_mark = '.',
                             .missing = settings->missing ? settings->missing : ""};
    *records = (ibc_records){
        next_record, NULL, reader, notation, .has_header = true, .nominal = reader->nominal};
    reader->row = -2;
    for (int64_t i = 0; i < reader->width; i++)
        reader->fields[i] =
            (ibc_csv_field){reader->columns[i].name, (int64_t)strlen(reader->columns[i].name)};
    return start_pass(reader);
}

/* These three stand between the table and the real sink, and add the features. */
static ibc_status begin_rows(ibc_row_sink *rows, const ibc_row_layout *layout)
{
    parquet_reader *reader = rows->state;
    reader->is_last_pass = true;
    reader->arrays.layout.targets = layout->targets;
    return reader->rows->begin(reader->rows, &reader->arrays.layout);
}

static ibc_status drop_row(ibc_row_sink *rows)
{
    const parquet_reader *reader = rows->state;
    return reader->rows->drop(reader->rows);
}

static ibc_status add_row(ibc_row_sink *rows, const ibc_row *given)
{
    const parquet_reader *reader = rows->state;
    ibc_row row = *given;
    row.element = reader->arrays.element;
    if (!row.name && reader->fields[reader->chosen].length > 0)
        row.name = reader->fields[reader->chosen].text;
    IBC_TRY(ibc_parquet_arrays_read(&reader->arrays, reader->parquet, reader->width, reader->row,
                                    reader->settings->drop_missing, &row.features));
    return row.features ? reader->rows->add(reader->rows, &row) : drop_row(rows);
}

static ibc_status choose_arrays(parquet_reader *reader, const char *name)
{
    const char *wanted = reader->settings->features;
    int64_t number = 0;
    if (wanted && !ibc_parse_integer(wanted, &number))
        number = 0;
    reader->chosen = -1;
    for (int64_t i = 0; i < reader->width; i++) {
        const column *candidate = &reader->columns[i];
        if (candidate->type < LIST ||
            (wanted && number != i + 1 && strcasecmp(wanted, candidate->name) != 0))
            continue;
        if (reader->chosen >= 0)
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: the features may be \"%s\" or \"%s\"; name them, as in --features %" PRId64,
                name, reader->columns[reader->chosen].name, candidate->name, i + 1);
        reader->chosen = i;
    }
    return IBC_OK;
}

static ibc_status read_with_arrays(parquet_reader *reader, const ibc_stream_origin *origin,
                                   ibc_table_format format)
{
    static const char *const FORMS[][2] = {[LIST] = {"CAST(", ""},
                                           [NESTED_LIST] = {"CAST(flatten(", ")"},
                                           [IMAGE] = {"", ""},
                                           [IMAGE_WITH_PATH] = {"struct_extract(", ", 'bytes')"}};
    const column *chosen = &reader->columns[reader->chosen];
    char place[IBC_MESSAGE_BYTES];
    snprintf(place, sizeof place, "%s, column \"%s\"", origin->name, chosen->name);
    ibc_parquet_arrays *arrays = &reader->arrays;
    *arrays = (ibc_parquet_arrays){place, .holds_images = chosen->type >= IMAGE,
                                   .element = chosen->element};
    const char *cast = chosen->element == IBC_FLOAT32 ? " AS FLOAT[])" : " AS DOUBLE[])";
    snprintf(arrays->select, sizeof arrays->select, "%s#%" PRId64 "%s%s", FORMS[chosen->type][0],
             reader->chosen + 1, FORMS[chosen->type][1], arrays->holds_images ? "" : cast);
    IBC_TRY(ibc_parquet_arrays_scan(arrays, reader->parquet, reader->settings));
    if (!reader->settings->features)
        ibc_record_append_text(reader->rows->notes, "input_notes",
                               "column \"%s\" was taken as the features; --features picks others",
                               chosen->name);
    ibc_import_settings settings = *reader->settings;
    settings.features = NULL;
    format.feature_column = reader->chosen + 1;
    ibc_row_sink rows = {begin_rows, add_row, drop_row, reader->rows->notes, reader};
    return ibc_table_read(&format, origin, &settings, &rows);
}

static ibc_status read_columns(parquet_reader *reader, const ibc_stream_origin *origin)
{
    IBC_TRY(ibc_parquet_open(origin, &reader->parquet));
    IBC_TRY(list_columns(reader, origin->name));
    reader->fields = ibc_allocate(reader->width, sizeof *reader->fields);
    reader->nominal = ibc_allocate(reader->width, sizeof *reader->nominal);
    if (!reader->fields || !reader->nominal)
        return IBC_ERROR_MEMORY;
    IBC_TRY(choose_arrays(reader, origin->name));
    ibc_table_format format = {.open = open_records, .user = reader, .unit = "row"};
    if (reader->chosen >= 0)
        return read_with_arrays(reader, origin, format);
    return ibc_table_read(&format, origin, reader->settings, reader->rows);
}

static ibc_status read_parquet(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               ibc_row_sink *rows)
{
    parquet_reader reader = {.settings = settings, .rows = rows};
    ibc_status status = read_columns(&reader, origin);
    ibc_parquet_close(reader.parquet);
    for (int64_t i = 0; i < reader.width; i++)
        free(reader.columns[i].name);
    free(reader.columns);
    free(reader.nominal);
    free(reader.fields);
    free(reader.text);
    free(reader.arrays.pixels);
    return status;
}

#else

static ibc_status read_parquet(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               ibc_row_sink *rows)
{
    (void)settings;
    (void)rows;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: is a Parquet file, and this ibc was built without DuckDB; build it in the "
                    "conda environment of environment.yml, or convert the file: "
                    "pandas.read_parquet(PATH).to_csv('table.csv', index=False)",
                    origin->name);
}

#endif

/* A table of text may have a first column named PAR1. */
static bool recognise(const ibc_file_head *head)
{
    return head->count > 4 && memcmp(head->bytes, "PAR1", 4) == 0 &&
           (head->bytes[4] < '\t' || head->bytes[4] == 0x15 || head->text.length == 0);
}

const ibc_format ibc_format_parquet = {.name = "parquet",
                                       .priority = IBC_PRIORITY_SIGNATURE,
                                       .uses = IBC_USES_OF_TABLES,
                                       .seeks = true,
                                       .recognise = recognise,
                                       .read = read_parquet};
