/* LIBSVM and SVMlight text: a label, then index:value for each feature that is not 0.
 * One pass finds the range of the indices, and a second gives the rows. */
#include "input/format.h"

#include "base/convert.h"
#include "base/numbers.h"
#include "input/array/decode.h"
#include "input/table/csv.h"

#include <math.h>
#include <string.h>

enum { LABEL_BYTES = 64 };

typedef struct {
    const ibc_import_settings *settings;
    ibc_lines lines;
    ibc_row_sink *rows; /* NULL in the first pass */
    ibc_row_layout layout;
    ibc_element element;
    ibc_sparse_row row;
} libsvm_reader;

static ibc_span without_comment(ibc_span line)
{
    const char *mark = memchr(line.text, '#', (size_t)line.length);
    return (ibc_span){line.text, mark ? mark - line.text : line.length};
}

static bool split_pair(ibc_span word, int64_t *index, ibc_span *value)
{
    const char *colon = memchr(word.text, ':', (size_t)word.length);
    if (!colon)
        return false;
    *value = (ibc_span){colon + 1, word.text + word.length - colon - 1};
    return ibc_span_count((ibc_span){word.text, colon - word.text}, index);
}

static ibc_span take_first_pair(ibc_span *rest)
{
    ibc_span word = ibc_take_word(rest);
    return word.length > 4 && memcmp(word.text, "qid:", 4) == 0 ? ibc_take_word(rest) : word;
}

static ibc_status read_pairs(libsvm_reader *reader, ibc_span rest)
{
    ibc_row_layout *layout = &reader->layout;
    int64_t previous = -1;
    for (ibc_span word = take_first_pair(&rest); word.length > 0; word = ibc_take_word(&rest)) {
        int64_t index = 0;
        ibc_span text = {0};
        double value = 0;
        const char *fault =
            !split_pair(word, &index, &text) ? "is not index:value; mend or remove the line"
            : index <= previous              ? "is out of order; indices must rise along a line"
            : index > IBC_LIMIT_FEATURES
                ? "is past the limit of 16777216 features; hash or project the features to fewer"
            : reader->rows && (index < layout->first_index || index >= layout->features)
                ? "was written while the file was read; try again"
                : NULL;
        if (fault)
            return ibc_lines_refuse(&reader->lines, word, fault);
        IBC_TRY(ibc_lines_number(&reader->lines, text, &value));
        IBC_TRY(ibc_sparse_row_add(&reader->row, (int32_t)index, value));
        previous = index;
        layout->first_index = (int)ibc_min(layout->first_index, index);
        layout->features = ibc_max(layout->features, index + 1);
        if (!isnan(value) && (value < 0 || value > UINT8_MAX || value != (uint8_t)value))
            reader->element = IBC_FLOAT64;
    }
    return IBC_OK;
}

static ibc_status read_line(libsvm_reader *reader, ibc_span rest)
{
    ibc_span word = ibc_take_word(&rest);
    char label[LABEL_BYTES] = "";
    if (word.length >= LABEL_BYTES || !ibc_decimal_parse(word.text, word.length, '.', &(double){0}))
        return ibc_lines_refuse(&reader->lines, word,
                                "is not a label; start each line with exactly one number");
    memcpy(label, word.text, (size_t)word.length);
    ibc_sparse_row *pairs = &reader->row;
    pairs->count = 0;
    IBC_TRY(read_pairs(reader, rest));
    if (!reader->rows) {
        reader->layout.rows++;
        return IBC_OK;
    }
    if (ibc_values_have_gap(IBC_FLOAT64, pairs->values, pairs->count))
        return reader->rows->drop(reader->rows);
    ibc_element_convert(IBC_FLOAT64, pairs->values, pairs->count, reader->element, pairs->values);
    ibc_row row = {pairs->values,
                   reader->element,
                   pairs->columns,
                   pairs->count,
                   .line = reader->lines.number,
                   .label = reader->settings->unlabelled ? NULL : label};
    return reader->rows->add(reader->rows, &row);
}

static ibc_status make_pass(libsvm_reader *reader, const ibc_stream_origin *origin,
                            const char *action)
{
    IBC_TRY(ibc_lines_start(origin, reader->settings, action, &reader->lines));
    for (ibc_span line;;) {
        IBC_TRY(ibc_lines_next_filled(&reader->lines, '#', &line));
        if (!line.text)
            return IBC_OK;
        IBC_TRY(read_line(reader, without_comment(line)));
    }
}

static ibc_status read_libsvm(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                              ibc_row_sink *rows)
{
    /* Indices start at 1, unless a 0 is seen, as scikit-learn writes them. */
    libsvm_reader reader = {
        settings, .layout = {.scale = 1, .sparse = true, .indexed = true, .first_index = 1},
        .element = IBC_UINT8};
    ibc_status status = make_pass(&reader, origin, "scanning");
    if (status == IBC_OK && reader.layout.features == 0)
        status = IBC_FAIL(IBC_ERROR_INPUT, "%s: there is no index:value pair; is this LIBSVM text?",
                          origin->name);
    reader.rows = rows;
    if (status == IBC_OK)
        status = rows->begin(rows, &reader.layout);
    if (status == IBC_OK)
        status = make_pass(&reader, origin, "converting");
    ibc_lines_close(&reader.lines);
    ibc_sparse_row_free(&reader.row);
    return status;
}

/* By the first line that has more than a label. */
static bool recognise(const ibc_file_head *head)
{
    for (ibc_span text = head->text; text.length > 0;) {
        ibc_span rest = without_comment(ibc_take_line(&text));
        ibc_span label = ibc_take_word(&rest);
        ibc_span word = take_first_pair(&rest);
        for (int64_t i = 0; i < label.length; i++)
            if ((!ibc_is_digit(label.text[i]) && !strchr("+-.,eE", label.text[i])) ||
                (i > 0 && label.text[i] == '-' && ibc_is_digit(label.text[i - 1]))) /* a date */
                return false;
        if (word.length == 0)
            continue;
        int64_t index = 0;
        ibc_span value = {0};
        /* A column of times, such as 12:30, is followed by plain numbers. */
        ibc_span second = ibc_take_word(&rest);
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
