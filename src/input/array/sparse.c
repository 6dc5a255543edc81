/* Compressed sparse rows, read as dense ones. As in SciPy, repeated entries add up. */
#include "input/array/array.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_VALUES = 1 << 14 };

/* A moving window on one of the three parts, so that each is read forwards and in bulk. */
typedef struct {
    ibc_array *array;
    int64_t first;
    int64_t count;
    double values[WINDOW_VALUES];
} window;

typedef struct {
    window values;
    window indices;
    window starts;
} sparse;

static void release_sparse(void *state)
{
    sparse *self = state;
    ibc_array_close(self->values.array);
    ibc_array_close(self->indices.array);
    ibc_array_close(self->starts.array);
}

static inline ibc_status value_at(window *part, int64_t index, double *value)
{
    if (index < part->first || index >= part->first + part->count) {
        int64_t count = ibc_min(WINDOW_VALUES, part->array->shape[0] - index);
        part->count = 0;
        IBC_TRY(ibc_array_read_doubles(part->array, index, count, part->values));
        part->first = index;
        part->count = count;
    }
    *value = part->values[index - part->first];
    return IBC_OK;
}

static inline ibc_status index_at(window *part, int64_t index, int64_t least, int64_t most,
                                  int64_t *found)
{
    double value = 0;
    IBC_TRY(value_at(part, index, &value));
    if (!(value >= (double)least && value <= (double)most))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: entry %" PRId64 " is %.0f, outside %" PRId64 " to %" PRId64
                        "; the sparse matrix is damaged, so save it again",
                        part->array->place, index, value, least, most);
    *found = (int64_t)value;
    return IBC_OK;
}

static ibc_status read_part(ibc_array *array, int64_t first_row, int64_t rows, int64_t first_column,
                            int64_t columns, void *out)
{
    sparse *self = array->state;
    int64_t entries = ibc_min(self->values.array->shape[0], self->indices.array->shape[0]);
    memset(out, 0, (size_t)(rows * columns) * ibc_element_bytes(array->element));
    int64_t entry = 0;
    IBC_TRY(index_at(&self->starts, first_row, 0, entries, &entry));
    for (int64_t row = 0; row < rows; row++) {
        int64_t end = 0;
        IBC_TRY(index_at(&self->starts, first_row + row + 1, entry, entries, &end));
        for (; entry < end; entry++) {
            int64_t column = 0;
            IBC_TRY(index_at(&self->indices, entry, 0, array->shape[1] - 1, &column));
            column -= first_column;
            if (column < 0 || column >= columns)
                continue;
            double value = 0;
            IBC_TRY(value_at(&self->values, entry, &value));
            if (array->element == IBC_FLOAT32)
                ((float *)out)[row * columns + column] += (float)value;
            else
                ((double *)out)[row * columns + column] += value;
        }
    }
    return IBC_OK;
}

static ibc_status read_rows(ibc_array *array, int64_t first, int64_t count, void *out)
{
    return read_part(array, first, count, 0, array->shape[1], out);
}

static ibc_status read_columns(ibc_array *array, int64_t first, int64_t count, void *out)
{
    return read_part(array, 0, array->shape[0], first, count, out);
}

ibc_status ibc_array_from_sparse(const char *place, const int64_t shape[2], ibc_array *values,
                                 ibc_array *indices, ibc_array *starts, ibc_array **array)
{
    *array = ibc_array_create(place, sizeof(sparse));
    if (!*array) {
        ibc_array_close(values);
        ibc_array_close(indices);
        ibc_array_close(starts);
        return IBC_ERROR_MEMORY;
    }
    ibc_array *made = *array;
    sparse *self = made->state;
    self->values.array = values;
    self->indices.array = indices;
    self->starts.array = starts;
    made->release = release_sparse;
    made->read = read_rows;
    made->read_columns = read_columns;
    made->axes = 2;
    made->shape[0] = shape[0];
    made->shape[1] = shape[1];
    made->scale = values->scale;
    bool narrow = values->element == IBC_FLOAT32 || ibc_element_bytes(values->element) <= 2;
    made->element = narrow ? IBC_FLOAT32 : IBC_FLOAT64;

    const ibc_array *parts[] = {values, indices, starts};
    bool sound = shape[0] >= 0 && shape[1] >= 0 && shape[0] <= IBC_LIMIT_ROWS &&
                 shape[1] <= IBC_LIMIT_ROWS && starts->shape[0] - 1 == shape[0];
    for (int part = 0; part < IBC_COUNT_OF(parts); part++)
        sound = sound && parts[part]->read && ibc_array_width(parts[part]) == 1;
    if (sound)
        return IBC_OK;
    return ibc_array_keep(array, IBC_FAIL(IBC_ERROR_INPUT,
                                          "%s: the parts of the sparse matrix do not fit its "
                                          "shape; save it again",
                                          place));
}
