/* Weka's ARFF, which OpenML serves: attributes are declared, and the rows follow, dense or sparse.
 */
#include "input/format.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "input/table/read.h"
#include "input/text/utf8.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *name;
    ibc_names values; /* of a nominal attribute */
} attribute;

typedef struct {
    ibc_lines lines;
    attribute *attributes;
    int64_t width;
    bool *nominal;
    ibc_csv_field *fields;
    bool has_given_names;
    /* The tokens of one line, each as it was written and then normalised. */
    char *text;
    int64_t text_capacity;
    int64_t text_bytes;
} arff_reader;

/* Takes this character, if it is the next that is not blank. */
static bool take_mark(ibc_span *rest, char mark)
{
    ibc_skip_blanks(rest);
    if (rest->length == 0 || *rest->text != mark)
        return false;
    *rest = (ibc_span){rest->text + 1, rest->length - 1};
    return true;
}

static bool is_spent(ibc_span rest)
{
    ibc_skip_blanks(&rest);
    return rest.length == 0 || *rest.text == '%';
}

/* The next line that is neither blank nor a comment. */
static ibc_status next_line(arff_reader *reader, ibc_span *line)
{
    do
        IBC_TRY(ibc_lines_next(&reader->lines, line));
    while (line->text && is_spent(*line));
    if (line->text && memchr(line->text, '\0', (size_t)line->length))
        return ibc_lines_refuse(&reader->lines, *line, "has a NUL character; save the file again");
    int64_t wanted = (1 + IBC_UTF8_MOST_GROWTH) * (line->length + 2);
    reader->text_bytes = 0;
    if (wanted <= reader->text_capacity)
        return IBC_OK;
    free(reader->text);
    reader->text = ibc_allocate_bulk(wanted, 1);
    reader->text_capacity = reader->text ? wanted : 0;
    return reader->text ? IBC_OK : IBC_ERROR_MEMORY;
}

/* Returns the bytes that it took of `rest`, or 0 if the quote is never closed. */
static int64_t unquote(ibc_span rest, char *out, int64_t *length)
{
    for (int64_t at = 1; at < rest.length; at++) {
        char character = rest.text[at];
        if (character == *rest.text)
            return at + 1;
        if (character == '\\' && at + 1 < rest.length) {
            character = rest.text[++at];
            character = (char)(character == 'n'   ? '\n'
                               : character == 't' ? '\t'
                               : character == 'r' ? '\r'
                                                  : character);
        }
        out[(*length)++] = character;
    }
    return 0;
}

/* A quoted text, or a bare one that runs up to one of `ends`. A bare ? becomes empty. */
static ibc_status take_token(arff_reader *reader, ibc_span *rest, const char *ends,
                             ibc_csv_field *token)
{
    ibc_skip_blanks(rest);
    char *written = reader->text + reader->text_bytes;
    int64_t length = 0;
    int64_t taken = 0;
    if (rest->length > 0 && (*rest->text == '\'' || *rest->text == '"')) {
        taken = unquote(*rest, written, &length);
        if (taken == 0)
            return ibc_lines_refuse(&reader->lines, *rest,
                                    "has a quote that is never closed; close it");
    } else {
        for (; taken < rest->length && !strchr(ends, rest->text[taken]); taken++) {
            if (rest->text[taken] == '%' && taken > 0 && ibc_is_blank(rest->text[taken - 1]))
                break;
            written[taken] = rest->text[taken];
            length = ibc_is_blank(written[taken]) ? length : taken + 1;
        }
        length = length == 1 && *written == '?' ? 0 : length;
    }
    *rest = (ibc_span){rest->text + taken, rest->length - taken};
    char *out = written + length;
    IBC_TRY(ibc_utf8_normalize(written, 1, length, out, reader->text + reader->text_capacity - out,
                               &token->length));
    token->text = out;
    reader->text_bytes += length + token->length + 1;
    return IBC_OK;
}

/* Weka also takes blanks between values, where a line has no commas. */
static const char *value_ends(ibc_span line)
{
    return memchr(line.text, ',', (size_t)line.length)    ? ",}"
           : memchr(line.text, '\t', (size_t)line.length) ? "\t}"
                                                          : " }";
}

static ibc_status read_declared_values(arff_reader *reader, ibc_span rest, ibc_names *values)
{
    ibc_span all = rest;
    const char *ends = value_ends(rest);
    while (!take_mark(&rest, '}')) {
        ibc_csv_field value = {0};
        if (rest.length == 0 || *rest.text == '%')
            return ibc_lines_refuse(&reader->lines, all,
                                    "lacks its closing }; list the values on one line");
        IBC_TRY(take_token(reader, &rest, ends, &value));
        IBC_TRY(ibc_names_add(values, value.text, &(int32_t){0}));
        take_mark(&rest, ',');
    }
    return IBC_OK;
}

static ibc_status read_attribute(arff_reader *reader, ibc_span rest)
{
    if (reader->width == IBC_LIMIT_FEATURES)
        return ibc_lines_refuse(&reader->lines, rest, "is past the limit of 16777216 attributes");
    if ((reader->width & (reader->width - 1)) == 0) {
        attribute *more =
            ibc_reallocate(reader->attributes, ibc_max(1, 2 * reader->width), sizeof *more);
        if (!more)
            return IBC_ERROR_MEMORY;
        reader->attributes = more;
    }
    ibc_csv_field name = {0};
    IBC_TRY(take_token(reader, &rest, " \t{", &name));
    attribute *added = &reader->attributes[reader->width++];
    *added = (attribute){.name = ibc_text_copy(name.text)};
    if (!added->name)
        return IBC_ERROR_MEMORY;
    if (take_mark(&rest, '{'))
        return read_declared_values(reader, rest, &added->values);
    static const char *const TYPES[] = {"numeric", "real", "integer", "string", "date"};
    ibc_span type = ibc_take_word(&rest);
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++)
        if (ibc_span_is(type, TYPES[i]))
            return IBC_OK;
    return ibc_lines_refuse(&reader->lines, type,
                            "is none of the types numeric, string, date and {a,b}; quote a name "
                            "that has blanks, and flatten a relational attribute");
}

static ibc_status read_declarations(arff_reader *reader, const char *name)
{
    for (;;) {
        ibc_span rest;
        IBC_TRY(next_line(reader, &rest));
        if (!rest.text)
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: there is no @data line, so the file is truncated; copy or download it again",
                name);
        ibc_span keyword = ibc_take_word(&rest);
        if (ibc_span_is(keyword, "@attribute"))
            IBC_TRY(read_attribute(reader, rest));
        else if (ibc_span_is(keyword, "@data") && reader->width > 0)
            return IBC_OK;
        else if (!ibc_span_is(keyword, "@relation"))
            return ibc_lines_refuse(&reader->lines, keyword,
                                    "stands where an @attribute line is expected; mend it, or make "
                                    "it a comment with %");
    }
}

static ibc_status take_value(arff_reader *reader, ibc_span *rest, const char *ends, int64_t column)
{
    ibc_csv_field *field = &reader->fields[column];
    IBC_TRY(take_token(reader, rest, ends, field));
    if (reader->nominal[column] && field->length > 0 &&
        ibc_names_find(&reader->attributes[column].values, field->text) < 0) {
        char fault[192];
        snprintf(fault, sizeof fault,
                 "is not among the values of attribute %" PRId64 " (%.60s); mend it, or declare it",
                 column + 1, reader->attributes[column].name);
        return ibc_lines_refuse(&reader->lines, (ibc_span){field->text, field->length}, fault);
    }
    return IBC_OK;
}

static ibc_status read_dense(arff_reader *reader, ibc_span *rest)
{
    const char *ends = reader->width > 1 ? value_ends(*rest) : ",";
    ibc_span line = *rest;
    for (int64_t column = 0; column < reader->width; column++) {
        if (column > 0 && (*ends == ',' ? !take_mark(rest, ',') : is_spent(*rest)))
            return ibc_lines_refuse(&reader->lines, line,
                                    "starts a row with fewer values than there are attributes; "
                                    "mend or remove the line");
        IBC_TRY(take_value(reader, rest, ends, column));
    }
    return IBC_OK;
}

/* A value that is left out is 0, or a nominal attribute's first. */
static ibc_status read_sparse(arff_reader *reader, ibc_span *rest)
{
    for (int64_t i = 0; i < reader->width; i++) {
        const char *zero = reader->nominal[i] ? reader->attributes[i].values.names[0] : "0";
        reader->fields[i] = (ibc_csv_field){zero, (int64_t)strlen(zero)};
    }
    for (int64_t previous = -1, column = 0; !take_mark(rest, '}'); previous = column) {
        ibc_span index = ibc_take_word(rest);
        if (!ibc_span_count(index, &column) || column <= previous || column >= reader->width)
            return ibc_lines_refuse(
                &reader->lines, index,
                "is not the next attribute's index or }; indices start at 0 and rise along a line");
        IBC_TRY(take_value(reader, rest, ",}", column));
        take_mark(rest, ',');
    }
    return IBC_OK;
}

static ibc_status next_record(void *state, ibc_csv_record *record)
{
    arff_reader *reader = state;
    *record = (ibc_csv_record){reader->fields, reader->width, reader->lines.number};
    if (!reader->has_given_names) {
        reader->has_given_names = true;
        return IBC_OK;
    }
    ibc_span rest;
    IBC_TRY(next_line(reader, &rest));
    *record = (ibc_csv_record){reader->fields, rest.text ? reader->width : 0, reader->lines.number};
    if (!rest.text)
        return IBC_OK;
    IBC_TRY(take_mark(&rest, '{') ? read_sparse(reader, &rest) : read_dense(reader, &rest));
    take_mark(&rest, ',');
    if (!is_spent(rest))
        return ibc_lines_refuse(
            &reader->lines, rest,
            "follows the last attribute's value; remove it, as a row's weight is not read");
    return IBC_OK;
}

static void close_records(void *state)
{
    arff_reader *reader = state;
    for (int64_t i = 0; i < reader->width; i++) {
        free(reader->attributes[i].name);
        ibc_names_free(&reader->attributes[i].values);
    }
    ibc_lines_close(&reader->lines);
    free(reader->attributes);
    free(reader->nominal);
    free(reader->fields);
    free(reader->text);
    free(reader);
}

static ibc_status open_records(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                               void *user, ibc_records *records)
{
    (void)user;
    arff_reader *reader = ibc_allocate(1, sizeof *reader);
    if (!reader)
        return IBC_ERROR_MEMORY;
    ibc_notation notation = {.decimal_mark = '.',
                             .missing = settings->missing ? settings->missing : ""};
    *records = (ibc_records){next_record, close_records, reader, notation, .has_header = true};
    IBC_TRY(ibc_lines_open(origin, settings, &reader->lines));
    IBC_TRY(read_declarations(reader, origin->name));
    records->nominal = reader->nominal = ibc_allocate(reader->width, sizeof *reader->nominal);
    reader->fields = ibc_allocate(reader->width, sizeof *reader->fields);
    if (!reader->nominal || !reader->fields)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < reader->width; i++) {
        const attribute *declared = &reader->attributes[i];
        reader->nominal[i] = declared->values.count > 0;
        reader->fields[i] = (ibc_csv_field){declared->name, (int64_t)strlen(declared->name)};
    }
    return IBC_OK;
}

static ibc_status read_arff(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                            ibc_row_sink *rows)
{
    return ibc_table_read(&(ibc_table_format){.open = open_records, .unit = "line"}, origin,
                          settings, rows);
}

/* Comments may fill the whole head. With --skip-lines, the rows are wanted as a plain table. */
static bool recognise(const ibc_file_head *head)
{
    for (ibc_span text = head->text; text.length > 0 && head->settings->skip_lines == 0;) {
        ibc_span line = ibc_take_line(&text);
        if (!is_spent(line))
            return ibc_span_is(ibc_take_word(&line), "@relation");
    }
    return head->text.length == IBC_HEAD_BYTES && *head->text.text == '%' &&
           head->settings->skip_lines == 0;
}

const ibc_format ibc_format_arff = {.name = "arff",
                                    .priority = IBC_PRIORITY_GUESS,
                                    .uses = IBC_USES_OF_TABLES | IBC_USES_ENCODING,
                                    .recognise = recognise,
                                    .read = read_arff};
