/* Arrays whose axes are stored in another order, and arrays of characters. */
#include "input/array/array.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/decode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Each block of columns costs a pass over the stored array, so it is larger than other blocks. */
enum { COLUMN_BLOCK_BYTES = 16 << 20, TILE_ROWS = 32 };

typedef struct {
    ibc_array *inner;
    bool rows_last;
    int32_t *stored_index; /* of each value of a row; NULL if they are stored in order */
    uint8_t *block;
    int64_t block_capacity;
    int64_t block_first;
    int64_t block_rows;
} view;

static void release_view(void *state)
{
    view *self = state;
    ibc_array_close(self->inner);
    free(self->stored_index);
    free(self->block);
}

/* Puts a view in the place of *array, with a block of rows that is made on first use. */
static ibc_status wrap(ibc_array **array)
{
    ibc_array *inner = *array;
    ibc_array *outer = ibc_array_create(inner->place, sizeof(view));
    if (!outer)
        return IBC_ERROR_MEMORY;
    ((view *)outer->state)->inner = inner;
    outer->release = release_view;
    outer->element = inner->element;
    outer->scale = inner->scale;
    outer->value_names = inner->value_names;
    inner->value_names = (ibc_value_names){0};
    *array = outer;
    return IBC_OK;
}

static ibc_status load_block(view *self, int64_t row, int64_t rows, int64_t width)
{
    if (row >= self->block_first && row < self->block_first + self->block_rows)
        return IBC_OK;
    ibc_array *inner = self->inner;
    if (!self->block)
        self->block =
            ibc_allocate_bulk(self->block_capacity * width, ibc_element_bytes(inner->element));
    if (!self->block)
        return IBC_ERROR_MEMORY;
    int64_t count = ibc_min(self->block_capacity, rows - row);
    self->block_rows = 0;
    IBC_TRY((self->rows_last ? inner->read_columns : inner->read)(inner, row, count, self->block));
    self->block_first = row;
    self->block_rows = count;
    return IBC_OK;
}

/* Inlined for each size of value, and tiled so that both sides stay in the cache. */
static inline void gather(const view *self, int64_t first, int64_t count, int64_t width,
                          size_t bytes, uint8_t *out)
{
    int64_t row_step = self->rows_last ? 1 : width;
    int64_t value_step = self->rows_last ? self->block_rows : 1;
    for (int64_t tile_row = 0; tile_row < count; tile_row += TILE_ROWS) {
        int64_t end_row = ibc_min(count, tile_row + TILE_ROWS);
        for (int64_t value = 0; value < width; value++) {
            int64_t stored = self->stored_index ? self->stored_index[value] : value;
            const uint8_t *from = self->block + (stored * value_step + first * row_step) * bytes;
            for (int64_t row = tile_row; row < end_row; row++)
                memcpy(out + (row * width + value) * bytes, from + row * row_step * bytes, bytes);
        }
    }
}

static ibc_status read_oriented(ibc_array *array, int64_t first, int64_t count, void *out)
{
    view *self = array->state;
    int64_t width = ibc_array_width(array);
    size_t bytes = ibc_element_bytes(array->element);
    for (int64_t done = 0; done < count;) {
        IBC_TRY(load_block(self, first + done, array->shape[0], width));
        int64_t offset = first + done - self->block_first;
        int64_t rows = ibc_min(count - done, self->block_rows - offset);
        uint8_t *next = (uint8_t *)out + done * width * bytes;
        if (bytes == 1)
            gather(self, offset, rows, width, 1, next);
        else if (bytes == 2)
            gather(self, offset, rows, width, 2, next);
        else if (bytes == 4)
            gather(self, offset, rows, width, 4, next);
        else
            gather(self, offset, rows, width, 8, next);
        done += rows;
    }
    return IBC_OK;
}

static ibc_status index_reversed_row(const ibc_array *array, view *self)
{
    int64_t width = ibc_array_width(array);
    self->stored_index = ibc_allocate(width, sizeof *self->stored_index);
    if (!self->stored_index)
        return IBC_ERROR_MEMORY;
    for (int64_t value = 0; value < width; value++) {
        int64_t rest = value;
        int64_t stored = 0;
        for (int axis = array->axes - 1; axis > 0; axis--) {
            stored = stored * array->shape[axis] + rest % array->shape[axis];
            rest /= array->shape[axis];
        }
        self->stored_index[value] = (int32_t)stored;
    }
    return IBC_OK;
}

static ibc_status orient(ibc_array **array, bool rows_last, bool reverse_row)
{
    const ibc_array *inner = *array;
    int row_axes = inner->axes - 1;
    const int64_t *row_shape = inner->shape + !rows_last;
    int64_t width = ibc_shape_product(row_shape, row_axes);
    if (width > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: a row has more values than the limit of %" PRId64
                        "; if the rows lie along the other end of the shape, give --row-axis",
                        inner->place, IBC_LIMIT_FEATURES);
    rows_last = rows_last && row_axes > 0;
    reverse_row = reverse_row && row_axes > 1;
    if (!rows_last && !reverse_row)
        return IBC_OK;
    if (rows_last && !inner->read_columns)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: its rows can lie only along the first axis; drop --row-axis",
                        inner->place);

    IBC_TRY(wrap(array));
    ibc_array *outer = *array;
    outer->read = read_oriented;
    outer->axes = inner->axes;
    outer->shape[0] = inner->shape[rows_last ? row_axes : 0];
    for (int axis = 0; axis < row_axes; axis++)
        outer->shape[1 + axis] = row_shape[reverse_row ? row_axes - 1 - axis : axis];

    view *self = outer->state;
    self->rows_last = rows_last;
    self->block_capacity = ibc_array_block_rows(outer);
    if (rows_last && width > 1) {
        int64_t rows = COLUMN_BLOCK_BYTES / (width * (int64_t)ibc_element_bytes(inner->element));
        self->block_capacity = ibc_max(1, ibc_min(rows, outer->shape[0]));
    }
    return reverse_row ? index_reversed_row(outer, self) : IBC_OK;
}

ibc_status ibc_array_orient(ibc_array **array, bool rows_last, bool reverse_row)
{
    return ibc_array_keep(array, orient(array, rows_last, reverse_row));
}

static ibc_status read_joined(ibc_array *array, int64_t row, char text[IBC_TEXT_CAPACITY])
{
    view *self = array->state;
    int64_t width = ibc_array_width(self->inner);
    size_t bytes = ibc_element_bytes(self->inner->element);
    IBC_TRY(load_block(self, row, array->shape[0], width));
    return ibc_decode_text(array->place, self->block + (row - self->block_first) * width * bytes,
                           bytes, width, text);
}

ibc_status ibc_array_join_characters(ibc_array **array)
{
    ibc_status status = wrap(array);
    if (status != IBC_OK)
        return ibc_array_keep(array, status);
    view *self = (*array)->state;
    self->block_capacity = ibc_array_block_rows(self->inner);
    (*array)->axes = 1;
    (*array)->shape[0] = self->inner->shape[0];
    (*array)->read_text = read_joined;
    return IBC_OK;
}
