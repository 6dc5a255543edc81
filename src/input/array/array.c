#include "input/array/array.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/decode.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 20, BLOCK_MOST_ROWS = 1 << 16 };

ibc_array *ibc_array_create(const char *place, size_t state_bytes)
{
    ibc_array *array = ibc_allocate(1, sizeof *array);
    if (!array)
        return NULL;
    array->scale = 1;
    array->place = ibc_text_copy(place);
    array->state = ibc_allocate(1, state_bytes);
    if (array->place && array->state)
        return array;
    ibc_array_close(array);
    return NULL;
}

void ibc_array_close(ibc_array *array)
{
    if (!array)
        return;
    if (array->release)
        array->release(array->state);
    ibc_value_names_free(&array->value_names);
    free(array->state);
    free(array->place);
    free(array);
}

ibc_status ibc_array_keep(ibc_array **array, ibc_status status)
{
    if (status != IBC_OK) {
        ibc_array_close(*array);
        *array = NULL;
    }
    return status;
}

int64_t ibc_shape_product(const int64_t *shape, int axes)
{
    int64_t product = 1;
    for (int axis = 0; axis < axes; axis++)
        if (__builtin_mul_overflow(product, shape[axis], &product))
            product = INT64_MAX;
    return product;
}

int64_t ibc_array_width(const ibc_array *array)
{
    return ibc_shape_product(array->shape + 1, array->axes - 1);
}

int64_t ibc_array_block_rows(const ibc_array *array)
{
    int64_t values = BLOCK_BYTES / (int64_t)ibc_element_bytes(array->element);
    int64_t rows = values / ibc_max(1, ibc_array_width(array));
    return ibc_max(1, ibc_min(ibc_min(rows, BLOCK_MOST_ROWS), array->shape[0]));
}

ibc_status ibc_array_read_doubles(ibc_array *array, int64_t first, int64_t count, double *out)
{
    IBC_TRY(array->read(array, first, count, out));
    ibc_element_convert(array->element, out, count * ibc_array_width(array), IBC_FLOAT64, out);
    return IBC_OK;
}

void ibc_value_names_free(ibc_value_names *names)
{
    for (int64_t i = 0; i < names->count; i++)
        free(names->names[i]);
    free(names->names);
    free(names->values);
    *names = (ibc_value_names){0};
}

static ibc_status read_name(ibc_array *array, int64_t row, char text[IBC_TEXT_CAPACITY])
{
    if (array->read_text)
        return array->read_text(array, row, text);
    uint64_t value = 0;
    IBC_TRY(array->read(array, row, 1, &value));
    ibc_format_value(array->element, &value, text);
    return IBC_OK;
}

ibc_status ibc_value_names_read(ibc_array *array, ibc_value_names *names)
{
    if (array->shape[0] > IBC_LIMIT_FEATURES || ibc_array_width(array) != 1)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: is not a list of at most %" PRId64 " names",
                        array->place, IBC_LIMIT_FEATURES);
    names->names = ibc_allocate(array->shape[0], sizeof *names->names);
    if (!names->names)
        return IBC_ERROR_MEMORY;
    for (; names->count < array->shape[0]; names->count++) {
        char text[IBC_TEXT_CAPACITY];
        IBC_TRY(read_name(array, names->count, text));
        names->names[names->count] = ibc_text_copy(text);
        if (!names->names[names->count])
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}
