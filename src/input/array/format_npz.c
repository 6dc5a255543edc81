/* A NumPy .npz file, which is a zip of .npy files, and the sparse matrix that SciPy keeps in one.
 */
#include "base/memory.h"
#include "input/archive/members.h"
#include "input/array/npy_header.h"
#include "input/array/raw.h"

#include <stdlib.h>
#include <string.h>

enum { ZIP_NAME_LENGTH_AT = 26, ZIP_NAME_AT = 30, SUFFIX_BYTES = 4 };

static bool is_array_name(const char *name, size_t length)
{
    return length >= SUFFIX_BYTES &&
           memcmp(name + length - SUFFIX_BYTES, ".npy", SUFFIX_BYTES) == 0;
}

static bool recognise(const ibc_file_head *head)
{
    const uint8_t *bytes = head->bytes;
    if (head->count < ZIP_NAME_AT || memcmp(bytes, "PK\3\4", 4) != 0)
        return false;
    int64_t length = bytes[ZIP_NAME_LENGTH_AT] | bytes[ZIP_NAME_LENGTH_AT + 1] << 8;
    return ZIP_NAME_AT + length <= head->count &&
           is_array_name((const char *)bytes + ZIP_NAME_AT, (size_t)length);
}

static ibc_status open_member(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                              ibc_stream **stream)
{
    return ibc_member_open(&raw_file->origin, entry->member, raw_file->max_unpacked_bytes, stream);
}

static ibc_status list_member(void *user, const ibc_member *member, ibc_stream *stream)
{
    ibc_catalog *catalog = user;
    size_t length = strlen(member->name);
    if (member->link || !is_array_name(member->name, length) ||
        strncmp(member->name, "__MACOSX/", 9) == 0)
        return IBC_OK;
    ibc_catalog_entry entry = {.member = member->index};
    IBC_TRY(ibc_npy_read_header(stream, &entry));
    entry.offset = ibc_stream_position(stream);
    IBC_TRY(ibc_raw_check_promise(catalog->file_name, &entry, member->most_bytes));
    char *name = ibc_text_format("%.*s", (int)(length - SUFFIX_BYTES), member->name);
    ibc_status status = name ? ibc_catalog_add(catalog, name, &entry) : IBC_ERROR_MEMORY;
    free(name);
    return status;
}

static ibc_status describe_sparse(const ibc_catalog *catalog, const ibc_catalog_entry *format,
                                  const ibc_catalog_entry *shape, ibc_catalog_entry *matrix)
{
    char text[IBC_TEXT_CAPACITY] = "";
    double lengths[2] = {-1, -1};
    ibc_array *array = NULL;
    IBC_TRY(ibc_catalog_open(catalog, format, false, &array));
    ibc_status status = array->read_text(array, 0, text);
    ibc_array_close(array);
    IBC_TRY(status);
    IBC_TRY(ibc_catalog_open(catalog, shape, false, &array));
    status = ibc_array_read_doubles(array, 0, 2, lengths);
    ibc_array_close(array);
    bool coordinates = strcmp(text, "coo") == 0;
    ibc_entry_set_sparse(matrix, coordinates ? IBC_HOLDS_COORDINATES : IBC_HOLDS_SPARSE, lengths,
                         strcmp(text, "csc") == 0);
    if (!coordinates && strcmp(text, "csr") != 0 && strcmp(text, "csc") != 0)
        matrix->problem = "is a sparse matrix that is not CSR, CSC or COO; save it with .tocsr()";
    return status;
}

/* scipy.sparse.save_npz saves a matrix as its parts, one of which has the usual name "data". */
static ibc_status gather_sparse(ibc_catalog *catalog)
{
    ibc_catalog_sort(catalog);
    const ibc_catalog_entry *format = ibc_catalog_find(catalog, "format");
    const ibc_catalog_entry *shape = ibc_catalog_find(catalog, "shape");
    if (!format || !shape || !ibc_catalog_find(catalog, "data") || format->axes != 0 ||
        format->holds != IBC_HOLDS_CHARACTERS || shape->holds != IBC_HOLDS_NUMBERS ||
        shape->axes != 1 || shape->shape[0] != 2)
        return IBC_OK;
    ibc_catalog_entry matrix;
    IBC_TRY(describe_sparse(catalog, format, shape, &matrix));
    for (int64_t i = 0; i < catalog->count; i++) {
        ibc_catalog_entry *part = &catalog->entries[i];
        char *name = ibc_text_format("matrix/%s", part->name);
        if (!name)
            return IBC_ERROR_MEMORY;
        free(part->name);
        part->name = name;
        part->is_part = true;
    }
    return ibc_catalog_add(catalog, "matrix", &matrix);
}

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    ibc_raw_file raw_file = {
        .origin = *origin, .open_member = open_member, .ends_with_array = true};
    IBC_TRY(ibc_raw_catalog_start(raw_file, settings, catalog));
    IBC_TRY(ibc_members_visit(origin, INT64_MAX, list_member, catalog));
    return gather_sparse(catalog);
}

const ibc_format ibc_format_npz = {.name = "npz",
                                   .uses = IBC_USES_OF_ARRAYS,
                                   .priority = IBC_PRIORITY_SPECIAL,
                                   .seeks = true,
                                   .recognise = recognise,
                                   .list = list};
