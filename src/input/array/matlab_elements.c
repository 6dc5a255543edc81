#include "input/array/matlab_elements.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <inttypes.h>
#include <stdlib.h>

enum { ALIGNMENT = 8, SMALL_BYTES = 4, COMPLEX_FLAG = 0x800, LOGICAL_FLAG = 0x200, MOST_AXES = 64 };

ibc_status ibc_mat_damaged(const ibc_mat_reader *reader)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the MATLAB file is truncated or damaged; copy it or save it again",
                    ibc_stream_name(reader->stream));
}

static ibc_status read_word(const ibc_mat_reader *reader, uint32_t *word)
{
    IBC_TRY(ibc_stream_read(reader->stream, word, sizeof *word));
    if (reader->swapped)
        *word = __builtin_bswap32(*word);
    return IBC_OK;
}

ibc_status ibc_mat_read_tag(const ibc_mat_reader *reader, int64_t limit, ibc_mat_tag *tag)
{
    uint32_t word = 0;
    IBC_TRY(read_word(reader, &word));
    *tag = (ibc_mat_tag){.type = word & 0xffff, .bytes = word >> 16};
    bool small = tag->bytes > 0; /* then the bytes take the place of the tag's second word */
    if (!small) {
        IBC_TRY(read_word(reader, &word));
        tag->bytes = word;
    }
    int64_t start = ibc_stream_position(reader->stream);
    if (tag->bytes > limit - start || (small && tag->bytes > SMALL_BYTES))
        return ibc_mat_damaged(reader);
    int64_t padded =
        tag->type == IBC_MAT_COMPRESSED ? tag->bytes : ibc_round_up(tag->bytes, ALIGNMENT);
    tag->end = ibc_min(limit, start + (small ? SMALL_BYTES : padded));
    return IBC_OK;
}

ibc_status ibc_mat_skip_to(const ibc_mat_reader *reader, int64_t position)
{
    int64_t ahead = position - ibc_stream_position(reader->stream);
    return ahead < 0 ? ibc_mat_damaged(reader) : ibc_stream_skip(reader->stream, ahead);
}

ibc_status ibc_mat_read_words(const ibc_mat_reader *reader, int64_t limit, uint32_t *words,
                              int capacity, int *count)
{
    ibc_mat_tag tag;
    IBC_TRY(ibc_mat_read_tag(reader, limit, &tag));
    if (tag.bytes == 0 || tag.bytes % 4 != 0 || tag.bytes / 4 > capacity)
        return ibc_mat_damaged(reader);
    *count = (int)(tag.bytes / 4);
    for (int i = 0; i < *count; i++)
        IBC_TRY(read_word(reader, &words[i]));
    return ibc_mat_skip_to(reader, tag.end);
}

ibc_status ibc_mat_read_matrix(const ibc_mat_reader *reader, int64_t limit, ibc_mat_matrix *matrix)
{
    ibc_mat_tag tag;
    IBC_TRY(ibc_mat_read_tag(reader, limit, &tag));
    if (tag.type != IBC_MAT_MATRIX)
        return ibc_mat_damaged(reader);
    *matrix = (ibc_mat_matrix){.class = IBC_MAT_DOUBLE, .axes = 2, .end = tag.end};
    if (tag.bytes == 0)
        return IBC_OK;
    uint32_t words[MOST_AXES] = {0};
    int count = 0;
    IBC_TRY(ibc_mat_read_words(reader, matrix->end, words, 2, &count));
    matrix->class = (int)(words[0] & 0xff);
    matrix->is_complex = words[0] & COMPLEX_FLAG;
    matrix->is_logical = words[0] & LOGICAL_FLAG;
    matrix->axes = 0;
    if (matrix->class != IBC_MAT_OPAQUE)
        IBC_TRY(ibc_mat_read_words(reader, matrix->end, words, MOST_AXES, &matrix->axes));
    for (int axis = 0; axis < matrix->axes && axis < IBC_ARRAY_MAX_AXES; axis++)
        matrix->shape[axis] = words[axis];
    IBC_TRY(ibc_mat_read_tag(reader, matrix->end, &tag));
    IBC_TRY(
        ibc_stream_read(reader->stream, matrix->name, ibc_min(tag.bytes, IBC_MAT_NAME_BYTES - 1)));
    return ibc_mat_skip_to(reader, tag.end);
}

bool ibc_mat_element(uint32_t type, ibc_element *element)
{
    static const struct {
        uint32_t type;
        ibc_element element;
    } TYPES[] = {{1, IBC_INT8},   {2, IBC_UINT8},   {3, IBC_INT16},   {4, IBC_UINT16},
                 {5, IBC_INT32},  {6, IBC_UINT32},  {7, IBC_FLOAT32}, {9, IBC_FLOAT64},
                 {12, IBC_INT64}, {13, IBC_UINT64}, {16, IBC_UINT8},  {17, IBC_UINT16},
                 {18, IBC_UINT32}}; /* the last three are UTF-8, UTF-16 and UTF-32 */
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        *element = TYPES[i].element;
        if (TYPES[i].type == type)
            return true;
    }
    return false;
}

typedef struct {
    ibc_stream *file;
    int64_t left;
} slice;

static ibc_status read_slice(void *state, void *out, int64_t capacity, int64_t *got)
{
    slice *self = state;
    IBC_TRY(ibc_stream_read_some(self->file, out, ibc_min(capacity, self->left), got));
    self->left -= *got;
    return IBC_OK;
}

static void close_slice(void *state)
{
    ibc_stream_close(((slice *)state)->file);
    free(state);
}

ibc_status ibc_mat_open_variable(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                                 ibc_stream **stream)
{
    if (entry->member_bytes == 0)
        return ibc_stream_open(&raw_file->origin, raw_file->max_unpacked_bytes, stream);
    slice *self = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    self->left = entry->member_bytes;
    ibc_status status =
        ibc_stream_open(&raw_file->origin, raw_file->max_unpacked_bytes, &self->file);
    if (status == IBC_OK)
        status = ibc_stream_skip(self->file, entry->member);
    if (status != IBC_OK) {
        close_slice(self);
        return status;
    }
    return ibc_stream_wrap(raw_file->origin.name, (ibc_byte_reader){read_slice, close_slice, self},
                           true, raw_file->max_unpacked_bytes, stream);
}

typedef struct {
    ibc_raw_file raw_file;
    ibc_catalog_entry entry;
    ibc_mat_reader reader;
    int64_t next_cell;
} cells;

static void release_cells(void *state)
{
    ibc_stream_close(((cells *)state)->reader.stream);
}

static ibc_status read_next_cell(const ibc_array *array, char text[IBC_TEXT_CAPACITY])
{
    cells *self = array->state;
    ibc_mat_matrix cell;
    IBC_TRY(ibc_mat_read_matrix(&self->reader, INT64_MAX, &cell));
    self->next_cell++;
    text[0] = '\0';
    if (cell.shape[0] > 0 && cell.shape[1] > 0) {
        ibc_mat_tag tag;
        ibc_element element = IBC_UINT8;
        uint32_t units[IBC_LIMIT_TEXT_BYTES];
        IBC_TRY(ibc_mat_read_tag(&self->reader, cell.end, &tag));
        if (cell.class != IBC_MAT_CHAR || cell.shape[0] > 1 || tag.bytes > (int64_t)sizeof units ||
            !ibc_mat_element(tag.type, &element) || ibc_element_bytes(element) > sizeof *units)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: cell %" PRId64 " is not a short text; save the array with cellstr "
                            "or cell2mat",
                            array->place, self->next_cell);
        size_t unit_bytes = ibc_element_bytes(element);
        int64_t count = tag.bytes / (int64_t)unit_bytes;
        IBC_TRY(ibc_stream_read(self->reader.stream, units, tag.bytes));
        ibc_decode_values(element, self->entry.encoding, units, count);
        IBC_TRY(ibc_decode_text(array->place, units, unit_bytes, count, text));
    }
    return ibc_mat_skip_to(&self->reader, cell.end);
}

static ibc_status read_cell(ibc_array *array, int64_t row, char text[IBC_TEXT_CAPACITY])
{
    cells *self = array->state;
    if (!self->reader.stream || row < self->next_cell) {
        ibc_stream_close(self->reader.stream);
        self->reader.stream = NULL;
        self->next_cell = 0;
        IBC_TRY(ibc_mat_open_variable(&self->raw_file, &self->entry, &self->reader.stream));
        IBC_TRY(ibc_mat_skip_to(&self->reader, self->entry.offset));
    }
    while (self->next_cell <= row)
        IBC_TRY(read_next_cell(array, text));
    return IBC_OK;
}

ibc_status ibc_mat_open_cells(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                              const char *place, ibc_array **array)
{
    if (!ibc_entry_is_vector(entry))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: is a table of cells; save one column of it", place);
    *array = ibc_array_create(place, sizeof(cells));
    if (!*array)
        return IBC_ERROR_MEMORY;
    *(cells *)(*array)->state =
        (cells){.raw_file = *raw_file, .entry = *entry, .reader.swapped = entry->encoding.swapped};
    (*array)->release = release_cells;
    (*array)->read_text = read_cell;
    ibc_entry_describe_stored(entry, *array);
    return IBC_OK;
}
