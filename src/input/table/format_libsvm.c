/* LIBSVM and SVMlight text: a label, then index:value for each feature that is not 0.
 * One pass finds the width, and a second gives the rows. */
#include "input/format.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/text.h"
#include "input/table/text_columns.h"
#include "input/text/decimal.h"
#include "input/text/encoding.h"
#include "input/text/lines.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { QUOTED_BYTES = 40, LONGEST_INDEX_DIGITS = 18 };

typedef struct {
    const char *text;
    int64_t length;
} span;

typedef struct {
    const char *name;
    const ibc_import_settings *settings;
    ibc_row_sink *rows;
    int64_t line;
    /* Found by the first pass. */
    int64_t least_index;
    int64_t greatest_index;
    bool beyond_bytes;
    /* For the second; NULL in the first. */
    double *values;
    uint8_t *bytes;
} libsvm_reader;

static span take_word(span *rest)
{
    const char *next = rest->text;
    const char *end = next + rest->length;
    while (next < end && (*next == ' ' || *next == '\t'))
        next++;
    if (next < end && *next == '#')
        next = end;
    const char *start = next;
    while (next < end && *next != ' ' && *next != '\t' && *next != '#')
        next++;
    *rest = (span){next, end - next};
    return (span){start, next - start};
}

static bool split_pair(span word, int64_t *index, span *value)
{
    int64_t at = 0;
    for (*index = 0; at < word.length && at < LONGEST_INDEX_DIGITS && ibc_is_digit(word.text[at]);)
        *index = 10 * *index + (word.text[at++] - '0');
    if (at == 0 || at == word.length || word.text[at] != ':')
        return false;
    *value = (span){word.text + at + 1, word.length - at - 1};
    return true;
}

static span take_first_pair(span *rest)
{
    span word = take_word(rest);
    return word.length > 4 && memcmp(word.text, "qid:", 4) == 0 ? take_word(rest) : word;
}

static ibc_status refuse(const libsvm_reader *reader, span word, const char *fault)
{
    char quoted[QUOTED_BYTES + 1] = "";
    for (int64_t i = 0; i < ibc_min(word.length, QUOTED_BYTES); i++)
        quoted[i] = (char)(word.text[i] >= ' ' && word.text[i] <= '~' ? word.text[i] : '?');
    return IBC_FAIL(IBC_ERROR_INPUT, "%s, line %" PRId64 ": \"%s\" %s", reader->name, reader->line,
                    quoted, fault);
}

static ibc_status keep_value(libsvm_reader *reader, span word, int64_t index, double value)
{
    if (index > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s, line %" PRId64 ": index %" PRId64 " is past the limit of %" PRId64
                        " features; hash or project the features to fewer",
                        reader->name, reader->line, index, IBC_LIMIT_FEATURES);
    if (!reader->values) {
        reader->least_index = ibc_min(reader->least_index, index);
        reader->greatest_index = ibc_max(reader->greatest_index, index);
        if (value < 0 || value > UINT8_MAX || value != (uint8_t)value)
            reader->beyond_bytes = true;
    } else if (index < reader->least_index || index > reader->greatest_index) {
        return refuse(reader, word, "was written while the file was read; try again");
    } else if (reader->beyond_bytes) {
        reader->values[index - reader->least_index] = value;
    } else {
        reader->bytes[index - reader->least_index] = (uint8_t)value;
    }
    return IBC_OK;
}

static ibc_status read_pairs(libsvm_reader *reader, span rest, bool *complete)
{
    int64_t previous = -1;
    for (span word = take_first_pair(&rest); word.length > 0; word = take_word(&rest)) {
        int64_t index = 0;
        span text = {0};
        double value = 0;
        if (!split_pair(word, &index, &text))
            return refuse(reader, word, "is not index:value; mend or remove the line");
        if (index <= previous)
            return refuse(reader, word, "is out of order; indices must rise along a line");
        previous = index;
        if (!ibc_decimal_parse(text.text, text.length, '.', &value)) {
            if (!reader->settings->drop_missing)
                return refuse(reader, word,
                              "has no finite number as its value; mend it, or leave out such rows "
                              "with --drop-missing");
            *complete = false;
            value = 0;
        }
        IBC_TRY(keep_value(reader, word, index, value));
    }
    return IBC_OK;
}

static ibc_status read_line(libsvm_reader *reader, span rest)
{
    span word = take_word(&rest);
    if (word.length == 0)
        return IBC_OK;
    char label[2 * IBC_NUMBER_TEXT_BYTES] = "";
    if (word.length >= (int64_t)sizeof label ||
        !ibc_decimal_parse(word.text, word.length, '.', &(double){0}))
        return refuse(reader, word, "is not a label; start each line with exactly one number");
    memcpy(label, word.text, (size_t)word.length);
    size_t width = (size_t)(reader->greatest_index - reader->least_index + 1);
    ibc_row row = {.features = reader->values,
                   .element = reader->beyond_bytes ? IBC_FLOAT64 : IBC_UINT8,
                   .label = reader->settings->unlabelled ? NULL : label};
    if (reader->values)
        memset(reader->values, 0, width * ibc_element_bytes(row.element));
    bool complete = true;
    IBC_TRY(read_pairs(reader, rest, &complete));
    if (!reader->values)
        return IBC_OK;
    return complete ? reader->rows->add(reader->rows, &row) : reader->rows->drop(reader->rows);
}

static ibc_status read_lines(libsvm_reader *reader, ibc_stream *input)
{
    reader->line = 1;
    for (int64_t wanted = 1;;) {
        const uint8_t *bytes = NULL;
        int64_t count = 0;
        IBC_TRY(ibc_stream_peek(input, wanted, &bytes, &count));
        if (count == 0)
            return IBC_OK;
        span line = {(const char *)bytes, ibc_line_end((const char *)bytes, count)};
        if (line.length > IBC_LIMIT_LINE_BYTES)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s, line %" PRId64 ": longer than the limit of %" PRId64
                            " MiB; save such wide data as .npy or HDF5",
                            reader->name, reader->line, IBC_LIMIT_LINE_BYTES >> 20);
        if (line.length + 1 >= count && count >= wanted) {
            wanted = ibc_min(2 * count, IBC_LIMIT_LINE_BYTES + 2);
            continue;
        }
        IBC_TRY(read_line(reader, line));
        bool two_bytes = line.length + 1 < count && !memcmp(bytes + line.length, "\r\n", 2);
        ibc_stream_consume(input, ibc_min(line.length + 1 + two_bytes, count));
        reader->line++;
        wanted = 1;
    }
}

static ibc_status make_pass(libsvm_reader *reader, const ibc_stream_origin *origin,
                            const char *action)
{
    ibc_stream_origin watched = ibc_origin_watched(origin, reader->settings->progress, action);
    ibc_stream *input = NULL;
    IBC_TRY(ibc_encoding_open(&watched, reader->settings, &input));
    ibc_status status = read_lines(reader, input);
    ibc_stream_close(input);
    return status;
}

/* A file that counts from 0 need not hold a 0, so joined files all count as the first does. */
static ibc_status match_earlier_sources(libsvm_reader *reader)
{
    int64_t earlier = ibc_record_integer(reader->rows->notes, "least_index", reader->least_index);
    if (earlier > reader->least_index)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: its indices start at 0, but those of an earlier file seemed to start "
                        "at 1; if all start at 0, name this file first",
                        reader->name);
    reader->least_index = earlier;
    ibc_record_set_integer(reader->rows->notes, "least_index", earlier);
    return IBC_OK;
}

static ibc_status read_libsvm(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                              ibc_row_sink *rows)
{
    /* Indices start at 1, unless a 0 is seen, as scikit-learn writes them. */
    libsvm_reader reader = {origin->name, settings, rows, .least_index = 1, .greatest_index = -1};
    IBC_TRY(make_pass(&reader, origin, "scanning"));
    if (reader.greatest_index < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: there is no index:value pair; is this LIBSVM text?",
                        origin->name);
    IBC_TRY(match_earlier_sources(&reader));
    ibc_row_layout layout = {
        .features = reader.greatest_index - reader.least_index + 1, .scale = 1, .sparse = true};
    IBC_TRY(rows->begin(rows, &layout));
    reader.values = ibc_allocate(layout.features, sizeof *reader.values);
    reader.bytes = (uint8_t *)reader.values;
    ibc_status status = reader.values ? make_pass(&reader, origin, "converting") : IBC_ERROR_MEMORY;
    free(reader.values);
    return status;
}

/* By the first line that has more than a label. */
static bool recognise(const ibc_file_head *head)
{
    span text = {(const char *)head->bytes, head->count};
    int64_t at = text.length >= 3 && memcmp(text.text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    while (at < text.length) {
        span rest = {text.text + at, ibc_line_end(text.text + at, text.length - at)};
        at += rest.length + 1;
        span label = take_word(&rest);
        span word = take_first_pair(&rest);
        if (word.length == 0)
            continue;
        int64_t index = 0;
        span value = {0};
        for (int64_t i = 0; i < label.length; i++)
            if (!ibc_is_digit(label.text[i]) && !strchr("+-.,eE", label.text[i]))
                return false;
        /* A column of times, such as 12:30, is followed by plain numbers. */
        span second = take_word(&rest);
        return split_pair(word, &index, &value) &&
               ibc_decimal_parse(value.text, value.length, '.', &(double){0}) &&
               (second.length == 0 || split_pair(second, &index, &value));
    }
    return false;
}

const ibc_format ibc_format_libsvm = {.name = "libsvm",
                                      .uses = IBC_USES_ENCODING,
                                      .priority = IBC_PRIORITY_GUESS,
                                      .recognise = recognise,
                                      .read = read_libsvm,
                                      .list_columns = ibc_text_columns_list};
