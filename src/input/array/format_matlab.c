/* MATLAB's v5 format, which save -v6 and -v7 write. It is read here and not through matio, which
 * has to hold a compressed variable whole, or else unpack it again for every block of rows. */
#include "base/numbers.h"
#include "input/array/matlab_elements.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    HEADER_BYTES = 128,
    VERSION_AT = 124,
    TAG_BYTES = 8,
    MOST_DEPTH = 4,
    MOST_FIELD_BYTES = 1 << 14,
    PATH_BYTES = (MOST_DEPTH + 2) * IBC_MAT_NAME_BYTES,
};

static const char *const NUMERIC_CLASSES[] = {"float64", "float32", "int8",   "uint8", "int16",
                                              "uint16",  "int32",   "uint32", "int64", "uint64"};

typedef struct {
    ibc_mat_reader reader;
    ibc_catalog *catalog;
    ibc_catalog_entry variable; /* what all the entries in one variable share */
} lister;

static bool has_order(const uint8_t *header, bool big_endian)
{
    return memcmp(header + VERSION_AT, big_endian ? "\1\0MI" : "\0\1IM", 4) == 0;
}

static bool recognise(const ibc_file_head *head)
{
    return head->count >= HEADER_BYTES &&
           (has_order(head->bytes, false) || has_order(head->bytes, true));
}

/* Notes where the next element's values are, and gives their number. */
static ibc_status locate_values(const lister *self, int64_t limit, ibc_catalog_entry *entry,
                                int64_t *count, int64_t *end)
{
    ibc_mat_tag tag;
    IBC_TRY(ibc_mat_read_tag(&self->reader, limit, &tag));
    if (!ibc_mat_element(tag.type, &entry->element))
        return ibc_mat_damaged(&self->reader);
    entry->offset = ibc_stream_position(self->reader.stream);
    *count = tag.bytes / (int64_t)ibc_element_bytes(entry->element);
    *end = tag.end;
    return IBC_OK;
}

static ibc_status describe_values(const lister *self, const ibc_mat_matrix *matrix,
                                  ibc_catalog_entry *entry)
{
    int64_t count = 0;
    int64_t end = 0;
    IBC_TRY(locate_values(self, matrix->end, entry, &count, &end));
    bool counted = count == ibc_shape_product(entry->shape, entry->axes);
    if (matrix->class != IBC_MAT_CHAR) {
        ibc_entry_set_type(
            entry, matrix->is_logical ? "bool" : NUMERIC_CLASSES[matrix->class - IBC_MAT_DOUBLE]);
        return counted ? IBC_OK : ibc_mat_damaged(&self->reader);
    }
    ibc_entry_set_type(entry, "text");
    entry->holds = IBC_HOLDS_CHARACTERS;
    if (counted && entry->axes == 2 && ibc_element_bytes(entry->element) <= sizeof(uint32_t))
        entry->characters = entry->shape[--entry->axes];
    else
        entry->problem = "is a character array that is not plain rows; save it with cellstr";
    return IBC_OK;
}

static ibc_status list_sparse(const lister *self, const ibc_mat_matrix *matrix, const char *path)
{
    static const char *const PARTS[] = {"ir", "jc", "data"};
    for (int64_t i = 0, end = 0, stored = 0; i < IBC_COUNT_OF(PARTS); i++) {
        if (i > 0)
            IBC_TRY(ibc_mat_skip_to(&self->reader, end));
        ibc_catalog_entry part = self->variable;
        part.axes = 1;
        part.is_part = true;
        IBC_TRY(locate_values(self, matrix->end, &part, &part.shape[0], &end));
        /* MATLAB tags a logical matrix's bytes as doubles, of which there seem to be too few. */
        if (i == 0)
            stored = part.shape[0];
        if (matrix->is_logical && i == 2 && part.shape[0] < stored) {
            part.shape[0] = end - part.offset;
            part.element = IBC_UINT8;
        }
        /* Doubles that happen to be stored as bytes are not pixels. */
        ibc_entry_set_type(&part, "part");
        char name[PATH_BYTES + sizeof "/data"];
        snprintf(name, sizeof name, "%s/%s", path, PARTS[i]);
        IBC_TRY(ibc_catalog_add(self->catalog, name, &part));
    }
    ibc_catalog_entry entry;
    double shape[] = {(double)matrix->shape[0], (double)matrix->shape[1]};
    ibc_entry_set_sparse(&entry, IBC_HOLDS_MATLAB_SPARSE, shape, true);
    return ibc_catalog_add(self->catalog, path, &entry);
}

static ibc_status list_matrix(const lister *self, const ibc_mat_matrix *matrix, const char *path,
                              int depth);

static ibc_status list_fields(const lister *self, const ibc_mat_matrix *matrix, const char *path,
                              int depth)
{
    uint32_t name_bytes = 0;
    int count = 0;
    ibc_mat_tag tag;
    char names[MOST_FIELD_BYTES];
    IBC_TRY(ibc_mat_read_words(&self->reader, matrix->end, &name_bytes, 1, &count));
    IBC_TRY(ibc_mat_read_tag(&self->reader, matrix->end, &tag));
    if (name_bytes == 0 || name_bytes >= IBC_MAT_NAME_BYTES)
        return tag.bytes == 0 ? IBC_OK : ibc_mat_damaged(&self->reader);
    int64_t listed_bytes = ibc_min(tag.bytes, sizeof names);
    IBC_TRY(ibc_stream_read(self->reader.stream, names, listed_bytes));
    for (int64_t at = 0, next = tag.end; at + name_bytes <= listed_bytes; at += name_bytes) {
        IBC_TRY(ibc_mat_skip_to(&self->reader, next));
        ibc_mat_matrix field;
        IBC_TRY(ibc_mat_read_matrix(&self->reader, matrix->end, &field));
        char name[PATH_BYTES];
        snprintf(name, sizeof name, "%s/%.*s", path, (int)name_bytes, names + at);
        IBC_TRY(list_matrix(self, &field, name, depth + 1));
        next = field.end;
    }
    return IBC_OK;
}

/* A few matrices, such as the views of one data set, are each an array. Other cells are texts. */
static ibc_status list_cells(const lister *self, const ibc_mat_matrix *matrix, const char *path,
                             int depth, ibc_catalog_entry *entry)
{
    int64_t count = ibc_shape_product(entry->shape, entry->axes);
    ibc_entry_set_type(entry, "cell");
    entry->holds = IBC_HOLDS_TEXTS;
    entry->offset = ibc_stream_position(self->reader.stream);
    if (count > (matrix->end - entry->offset) / TAG_BYTES)
        return ibc_mat_damaged(&self->reader);
    if (count > IBC_LIMIT_CELL_ARRAYS || depth >= MOST_DEPTH)
        return ibc_catalog_add(self->catalog, path, entry);
    for (int64_t i = 0, next = entry->offset; i < count; i++) {
        IBC_TRY(ibc_mat_skip_to(&self->reader, next));
        ibc_mat_matrix cell;
        IBC_TRY(ibc_mat_read_matrix(&self->reader, matrix->end, &cell));
        if (i == 0 && (cell.class == IBC_MAT_CHAR || ibc_shape_product(cell.shape, 2) <= 1))
            return ibc_catalog_add(self->catalog, path, entry);
        char name[PATH_BYTES];
        snprintf(name, sizeof name, "%s{%" PRId64 "}", path, i + 1);
        IBC_TRY(list_matrix(self, &cell, name, depth + 1));
        next = cell.end;
    }
    return IBC_OK;
}

static ibc_status list_matrix(const lister *self, const ibc_mat_matrix *matrix, const char *path,
                              int depth)
{
    ibc_catalog_entry entry = self->variable;
    entry.axes = (int)ibc_min(matrix->axes, IBC_ARRAY_MAX_AXES);
    memcpy(entry.shape, matrix->shape, sizeof entry.shape);
    int64_t count = ibc_shape_product(entry.shape, entry.axes);
    int class = matrix->class;
    if (matrix->axes > IBC_ARRAY_MAX_AXES) {
        entry.problem = "has more than 9 axes; flatten its rows";
    } else if (matrix->is_complex) {
        ibc_entry_set_type(&entry, "complex");
        entry.problem = "holds complex numbers; save their real and imaginary parts side by side";
    } else if (count == 0) {
        ibc_entry_set_type(&entry, "empty");
        entry.problem = "is empty";
    } else if (class == IBC_MAT_CHAR || (class >= IBC_MAT_DOUBLE && class <= IBC_MAT_UINT64)) {
        IBC_TRY(describe_values(self, matrix, &entry));
    } else if (class == IBC_MAT_SPARSE) {
        return list_sparse(self, matrix, path);
    } else if (class == IBC_MAT_STRUCT && count == 1 && depth < MOST_DEPTH) {
        return list_fields(self, matrix, path, depth);
    } else if (class == IBC_MAT_CELL) {
        return list_cells(self, matrix, path, depth, &entry);
    } else {
        ibc_entry_set_type(&entry, class == IBC_MAT_STRUCT ? "struct" : "object");
        entry.problem = "is a MATLAB object or an array of structs; save it through double, "
                        "table2array or cellstr";
    }
    return ibc_catalog_add(self->catalog, path, &entry);
}

/* `start` and `tag` are those of the variable's element in the file. */
static ibc_status list_variable(ibc_catalog *catalog, bool swapped, int64_t start,
                                const ibc_mat_tag *tag)
{
    lister self = {.reader.swapped = swapped,
                   .catalog = catalog,
                   .variable = {.reversed = true, .encoding.swapped = swapped}};
    bool compressed = tag->type == IBC_MAT_COMPRESSED;
    if (compressed) {
        self.variable.member = start + TAG_BYTES;
        self.variable.member_bytes = tag->bytes;
        catalog->random_access = false;
    }
    IBC_TRY(ibc_mat_open_variable(catalog->state, &self.variable, &self.reader.stream));
    ibc_status status = compressed ? IBC_OK : ibc_mat_skip_to(&self.reader, start);
    ibc_mat_matrix matrix;
    if (status == IBC_OK)
        status = ibc_mat_read_matrix(
            &self.reader, compressed ? tag->bytes * IBC_DEFLATE_BEST_RATIO : tag->end, &matrix);
    if (status == IBC_OK && matrix.name[0]) /* the one with no name holds objects' insides */
        status = list_matrix(&self, &matrix, matrix.name, 0);
    ibc_stream_close(self.reader.stream);
    return status;
}

static ibc_status list_variables(ibc_stream *stream, ibc_catalog *catalog)
{
    uint8_t header[HEADER_BYTES];
    IBC_TRY(ibc_stream_read(stream, header, sizeof header));
    bool big_endian = has_order(header, true);
    if (!big_endian && !has_order(header, false))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: is not a MATLAB v5 file; save it with -v7 or -v7.3",
                        catalog->file_name);
    ibc_mat_reader reader = {stream, big_endian != IBC_HOST_IS_BIG_ENDIAN};
    for (;;) {
        const uint8_t *bytes = NULL;
        int64_t count = 0;
        IBC_TRY(ibc_stream_peek(stream, 1, &bytes, &count));
        if (count == 0)
            return IBC_OK;
        int64_t start = ibc_stream_position(stream);
        ibc_mat_tag tag;
        IBC_TRY(ibc_mat_read_tag(&reader, ibc_stream_most_bytes(stream), &tag));
        if (tag.bytes > TAG_BYTES)
            IBC_TRY(list_variable(catalog, reader.swapped, start, &tag));
        IBC_TRY(ibc_mat_skip_to(&reader, tag.end));
    }
}

static ibc_status open_entry(const ibc_catalog *catalog, const ibc_catalog_entry *entry,
                             const char *place, ibc_array **array)
{
    if (entry->holds == IBC_HOLDS_TEXTS)
        return ibc_mat_open_cells(catalog->state, entry, place, array);
    return ibc_raw_array_open(catalog, entry, place, array);
}

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    ibc_raw_file raw_file = {.origin = *origin, .open_member = ibc_mat_open_variable};
    IBC_TRY(ibc_raw_catalog_start(raw_file, settings, catalog));
    catalog->open = open_entry;
    catalog->from_matlab = true;
    catalog->random_access = !origin->bytes;
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(origin, settings->max_unpacked_bytes, &stream));
    ibc_status status = list_variables(stream, catalog);
    ibc_stream_close(stream);
    return status;
}

const ibc_format ibc_format_matlab = {.name = "matlab",
                                      .uses = IBC_USES_OF_ARRAYS,
                                      .priority = IBC_PRIORITY_SIGNATURE,
                                      .seeks = true,
                                      .recognise = recognise,
                                      .list = list};
