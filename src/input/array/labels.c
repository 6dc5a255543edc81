#include "input/array/labels.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/decode.h"
#include "input/array/dictionary.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static ibc_status find_row(ibc_labels *labels, int64_t row, const char **values)
{
    ibc_array *array = labels->array;
    size_t row_bytes = (size_t)ibc_array_width(array) * ibc_element_bytes(array->element);
    if (row < labels->block_first || row >= labels->block_first + labels->block_rows) {
        int64_t capacity = ibc_array_block_rows(array);
        if (!labels->block)
            labels->block = ibc_allocate(capacity, row_bytes);
        if (!labels->block)
            return IBC_ERROR_MEMORY;
        int64_t count = ibc_min(capacity, array->shape[0] - row);
        labels->block_rows = 0;
        IBC_TRY(array->read(array, row, count, labels->block));
        labels->block_first = row;
        labels->block_rows = count;
    }
    *values = (const char *)labels->block + (row - labels->block_first) * row_bytes;
    return IBC_OK;
}

/* The other columns may be 0 or, as support vector machines like it, -1. */
static ibc_status find_hot_column(const ibc_array *array, int64_t row, const char *values,
                                  int64_t *hot)
{
    int64_t width = ibc_array_width(array);
    size_t bytes = ibc_element_bytes(array->element);
    int64_t ones = 0;
    bool plain = true;
    for (int64_t column = 0; column < width; column++) {
        double value = 0;
        ibc_element_to_doubles(array->element, values + column * bytes, 1, &value);
        plain = plain && (value == 0 || fabs(value) == 1);
        if (value == 1) {
            ones++;
            *hot = column;
        }
    }
    if (plain && ones == 1)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: has %" PRId64 " values a row, but row %" PRId64 " is not one-hot; give "
                    "one class a row, or use --kind general if these are values to predict",
                    array->place, width, row);
}

static const char *name_of(const ibc_value_names *names, double value)
{
    if (!names->values)
        return value >= 0 && value < (double)names->count ? names->names[(int64_t)value] : NULL;
    for (int64_t i = 0; i < names->count; i++)
        if ((double)names->values[i] == value)
            return names->names[i];
    return NULL;
}

/* Gives the label's number, and writes it as the text. */
static ibc_status read_number(ibc_labels *labels, int64_t row, double *number)
{
    const ibc_array *array = labels->array;
    const char *values = NULL;
    IBC_TRY(find_row(labels, row, &values));
    if (ibc_array_width(array) != 1) {
        int64_t hot = 0;
        IBC_TRY(find_hot_column(array, row, values, &hot));
        *number = (double)hot;
        ibc_format_value(IBC_INT64, &hot, labels->text);
        return IBC_OK;
    }
    ibc_element_to_doubles(array->element, values, 1, number);
    if (ibc_format_value(array->element, values, labels->text) && *number != trunc(*number))
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s: row %" PRId64 " has the label %g, which is not a whole number; use "
            "--kind general if these are values to predict, or pick others with --labels",
            array->place, row, *number);
    return IBC_OK;
}

ibc_status ibc_labels_read(ibc_labels *labels, int64_t row, bool may_be_missing, const char **text)
{
    ibc_array *array = labels->array;
    *text = labels->text;
    if (array->read_text) {
        IBC_TRY(array->read_text(array, row, labels->text));
    } else {
        double number = 0;
        IBC_TRY(read_number(labels, row, &number));
        if (array->value_names.names)
            *text = name_of(&array->value_names, number);
    }
    if (*text && **text)
        return IBC_OK;
    *text = NULL;
    if (may_be_missing)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the label of row %" PRId64
                    " is missing; --drop-missing leaves such rows out",
                    array->place, row);
}

static ibc_status names_fit(ibc_labels *labels, const ibc_value_names *names, bool *fit)
{
    ibc_names distinct = {0};
    ibc_status status = IBC_OK;
    for (int64_t i = 0; status == IBC_OK && i < names->count; i++) {
        int32_t code = 0;
        if (names->names[i][0])
            status = ibc_dictionary_add(&distinct, names->names[i], &code);
    }
    *fit = distinct.count == names->count;
    ibc_names_free(&distinct);
    for (int64_t row = 0; status == IBC_OK && *fit && row < labels->array->shape[0]; row++) {
        double number = 0;
        status = read_number(labels, row, &number);
        *fit = name_of(names, number) != NULL;
    }
    return status;
}

ibc_status ibc_labels_name(ibc_labels *labels, ibc_array *names)
{
    if (labels->array->read_text || labels->array->value_names.names)
        return IBC_OK;
    ibc_value_names found = {0};
    bool fit = false;
    ibc_status status = ibc_value_names_read(names, &found);
    if (status == IBC_OK)
        status = names_fit(labels, &found, &fit);
    if (status == IBC_OK && fit)
        labels->array->value_names = found;
    else
        ibc_value_names_free(&found);
    return status;
}

static ibc_status read_codes(ibc_labels *labels, int64_t first, int64_t count,
                             ibc_names *dictionary, int32_t *codes)
{
    for (int64_t row = 0; row < count; row++) {
        const char *text = NULL;
        IBC_TRY(ibc_labels_read(labels, first + row, false, &text));
        ibc_status status = ibc_dictionary_add(dictionary, text, &codes[row]);
        if (status != IBC_OK)
            return IBC_FAIL(status, "%s: %s", labels->array->place, ibc_error_message());
    }
    int32_t *new_codes = NULL;
    IBC_TRY(ibc_dictionary_sort(dictionary, false, &new_codes));
    for (int64_t row = 0; row < count; row++)
        codes[row] = new_codes[codes[row]];
    free(new_codes);
    return IBC_OK;
}

ibc_status ibc_labels_to_categories(ibc_labels *labels, int64_t first, int64_t count,
                                    ibc_categories *categories)
{
    categories->codes = ibc_allocate(count, sizeof *categories->codes);
    if (!categories->codes)
        return IBC_ERROR_MEMORY;
    ibc_names dictionary = {0};
    ibc_status status = read_codes(labels, first, count, &dictionary, categories->codes);
    categories->names = dictionary.names;
    categories->count = dictionary.count;
    free(dictionary.slots);
    return status;
}

void ibc_labels_close(ibc_labels *labels)
{
    ibc_array_close(labels->array);
    free(labels->block);
    labels->array = NULL;
    labels->block = NULL;
    labels->block_rows = 0;
}
