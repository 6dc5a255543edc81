#include "input/array/sparse.h"

#include "base/convert.h"
#include "base/numbers.h"
#include "input/array/entry_sorter.h"

#include <inttypes.h>
#include <string.h>

enum { WINDOW_VALUES = 1 << 12 };

/* A moving window on one of the three parts, so that each is read forwards and in bulk. */
typedef struct {
    ibc_array *array;
    int64_t first;
    int64_t count;
    double values[WINDOW_VALUES];
} window;

typedef struct {
    ibc_sparse_parts parts;
    window values;
    window positions;
    window lines;
    ibc_entry_sorter *sorter; /* made on first use, unless the matrix is stored by rows */
    ibc_sparse_row row;
} sparse;

static void close_parts(const ibc_sparse_parts *parts)
{
    ibc_array_close(parts->values);
    ibc_array_close(parts->positions);
    ibc_array_close(parts->lines);
}

static void release_sparse(void *state)
{
    sparse *self = state;
    close_parts(&self->parts);
    ibc_entry_sorter_free(self->sorter);
    ibc_sparse_row_free(&self->row);
}

static inline ibc_status value_at(window *part, int64_t index, double *value)
{
    if (index < part->first || index >= part->first + part->count) {
        int64_t first = index - index % WINDOW_VALUES;
        int64_t count = ibc_min(WINDOW_VALUES, part->array->shape[0] - first);
        part->count = 0;
        IBC_TRY(ibc_array_read_doubles(part->array, first, count, part->values));
        part->first = first;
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

static ibc_status find_line(const ibc_array *array, int64_t line, int64_t *first, int64_t *end)
{
    sparse *self = array->state;
    IBC_TRY(index_at(&self->lines, line, 0, array->entries, first));
    return index_at(&self->lines, line + 1, *first, array->entries, end);
}

static inline ibc_status read_entry(sparse *self, int64_t entry, int64_t *position, double *value)
{
    IBC_TRY(index_at(&self->positions, entry, 0, self->parts.shape[1] - 1, position));
    return value_at(&self->values, entry, value);
}

static ibc_status read_line(ibc_array *array, int64_t row, ibc_sparse_row *out)
{
    int64_t first = 0;
    int64_t end = 0;
    IBC_TRY(find_line(array, row, &first, &end));
    IBC_TRY(ibc_sparse_row_reserve(out, end - first));
    for (out->count = 0; first < end; first++) {
        int64_t column = 0;
        IBC_TRY(read_entry(array->state, first, &column, &out->values[out->count]));
        out->columns[out->count] = (int32_t)column;
        out->count += column < array->shape[1]; /* its last columns may have been cut off */
    }
    return IBC_OK;
}

static ibc_status sort_entry(sparse *self, int64_t line, int64_t entry)
{
    int64_t at[2] = {line, 0};
    double value = 0;
    IBC_TRY(read_entry(self, entry, &at[1], &value));
    return ibc_entry_sorter_add(self->sorter, at[self->parts.transposed],
                                (int32_t)at[!self->parts.transposed], value);
}

static ibc_status sort_entries(const ibc_array *array, sparse *self)
{
    int64_t lines = self->parts.shape[0];
    for (int64_t entry = 0, line = 0; self->parts.coordinates && entry < array->entries; entry++) {
        IBC_TRY(index_at(&self->lines, entry, 0, lines - 1, &line));
        IBC_TRY(sort_entry(self, line, entry));
    }
    for (int64_t line = 0, entry = 0, end = 0; !self->parts.coordinates && line < lines; line++) {
        IBC_TRY(find_line(array, line, &entry, &end));
        for (; entry < end; entry++)
            IBC_TRY(sort_entry(self, line, entry));
    }
    return IBC_OK;
}

static ibc_status read_sorted(ibc_array *array, int64_t row, ibc_sparse_row *out)
{
    sparse *self = array->state;
    if (!self->sorter) {
        self->sorter = ibc_entry_sorter_create(self->parts.temporary_directory);
        ibc_status status = self->sorter ? sort_entries(array, self) : IBC_ERROR_MEMORY;
        if (status != IBC_OK) {
            ibc_entry_sorter_free(self->sorter);
            self->sorter = NULL;
            return status;
        }
    }
    return ibc_entry_sorter_row(self->sorter, row, out);
}

static ibc_status read_dense(ibc_array *array, int64_t first, int64_t count, void *out)
{
    ibc_sparse_row *row = &((sparse *)array->state)->row;
    size_t row_bytes = (size_t)array->shape[1] * ibc_element_bytes(array->element);
    for (int64_t i = 0; i < count; i++) {
        IBC_TRY(array->read_sparse(array, first + i, row));
        char *dense = memset((char *)out + i * row_bytes, 0, row_bytes);
        ibc_element_convert(IBC_FLOAT64, row->values, row->count, array->element, row->values);
        ibc_element_scatter(array->element, row->values, row->columns, row->count, dense);
    }
    return IBC_OK;
}

static ibc_status check_parts(const ibc_array *array, const ibc_sparse_parts *parts)
{
    const ibc_array *lists[] = {parts->values, parts->positions, parts->lines};
    bool sound =
        parts->lines->shape[0] == (parts->coordinates ? array->entries : parts->shape[0] + 1);
    for (int i = 0; i < IBC_COUNT_OF(lists); i++)
        sound = sound && lists[i]->read && ibc_array_width(lists[i]) == 1;
    if (!sound)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the parts of the sparse matrix do not fit its shape; save it again",
                        array->place);
    if (array->shape[1] > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: has more columns than the limit of %" PRId64
                        "; save only those in use, as matrix.tocsc()[:, matrix.getnnz(0) > 0]",
                        array->place, IBC_LIMIT_FEATURES);
    return IBC_OK;
}

ibc_status ibc_array_from_sparse(const char *place, const ibc_sparse_parts *parts,
                                 ibc_array **array)
{
    ibc_array *made = *array = ibc_array_create(place, sizeof(sparse));
    if (!made) {
        close_parts(parts);
        return IBC_ERROR_MEMORY;
    }
    sparse *self = made->state;
    self->parts = *parts;
    self->values.array = parts->values;
    self->positions.array = parts->positions;
    self->lines.array = parts->lines;
    made->release = release_sparse;
    made->read = read_dense;
    made->read_sparse = parts->coordinates || parts->transposed ? read_sorted : read_line;
    made->entries = ibc_min(parts->values->shape[0], parts->positions->shape[0]);
    made->axes = 2;
    made->shape[0] = parts->shape[parts->transposed];
    made->shape[1] = parts->shape[!parts->transposed];
    made->scale = parts->values->scale;
    made->element = parts->values->element;
    if (!parts->keeps_type && ibc_element_is_integer(made->element))
        made->element = ibc_element_bytes(made->element) <= 2 ? IBC_FLOAT32 : IBC_FLOAT64;
    return ibc_array_keep(array, check_parts(made, parts));
}
