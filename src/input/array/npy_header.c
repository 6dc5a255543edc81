/* The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), } */
#include "input/array/npy_header.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { MAGIC_BYTES = 6, MOST_HEADER_BYTES = 1 << 20 };

static const struct {
    const char *code;
    ibc_element element;
} TYPES[] = {{"u1", IBC_UINT8},   {"i1", IBC_INT8},    {"u2", IBC_UINT16},  {"i2", IBC_INT16},
             {"u4", IBC_UINT32},  {"i4", IBC_INT32},   {"u8", IBC_UINT64},  {"i8", IBC_INT64},
             {"f2", IBC_FLOAT32}, {"f4", IBC_FLOAT32}, {"f8", IBC_FLOAT64}, {"b1", IBC_UINT8}};

bool ibc_npy_has_magic(const uint8_t *bytes, int64_t count)
{
    return count >= MAGIC_BYTES && memcmp(bytes, "\x93NUMPY", MAGIC_BYTES) == 0;
}

static bool is_quote(char c)
{
    return c == '\'' || c == '"';
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

/* What follows a key's colon, or NULL. */
static const char *find_value(const char *header, const char *key)
{
    for (const char *at = header; (at = strstr(at, key)); at++) {
        const char *end = at + strlen(key);
        if (at > header && is_quote(at[-1]) && is_quote(*end) && *skip_spaces(end + 1) == ':')
            return skip_spaces(skip_spaces(end + 1) + 1);
    }
    return NULL;
}

static bool parse_length(const char **text, int64_t *length)
{
    if (**text < '0' || **text > '9')
        return false;
    char *end = NULL;
    *length = strtoll(*text, &end, 10); /* too large a number stays large, and is refused later */
    *text = end;
    return true;
}

static bool parse_shape(const char *text, ibc_catalog_entry *entry)
{
    if (*text++ != '(')
        return false;
    for (text = skip_spaces(text); *text != ')'; text = skip_spaces(text + (*text == ','))) {
        int64_t length = 0;
        if (!parse_length(&text, &length))
            return false;
        if (entry->axes < IBC_ARRAY_MAX_AXES)
            entry->shape[entry->axes++] = length;
        else
            entry->problem = "has more than 9 axes; flatten its rows";
        text = skip_spaces(text + (*text == 'L')); /* Python 2's long integers */
    }
    return true;
}

static void set_type(ibc_catalog_entry *entry, const char *type, const char *problem)
{
    ibc_entry_set_type(entry, type);
    if (problem)
        entry->problem = problem;
}

static bool parse_text_type(const char *code, ibc_catalog_entry *entry)
{
    entry->element = *code++ == 'U' ? IBC_UINT32 : IBC_UINT8;
    entry->holds = IBC_HOLDS_CHARACTERS;
    entry->reversed = false;
    set_type(entry, "text",
             ibc_entry_is_vector(entry) ? NULL : "is a table of texts; save one column of it");
    if (!parse_length(&code, &entry->characters))
        return false;
    if (entry->characters == 0)
        entry->problem = "holds only empty texts";
    return true;
}

static bool parse_type(const char *text, ibc_catalog_entry *entry)
{
    if (*text == '[') {
        set_type(entry, "structured",
                 "is a structured array; save its fields as plain arrays, with numpy.savez");
        return true;
    }
    if (!is_quote(*text++) || !*text)
        return false;
    entry->encoding.swapped = *text == (IBC_HOST_IS_BIG_ENDIAN ? '<' : '>');
    text += strchr("<>|=", *text) != NULL;
    if (*text == 'U' || *text == 'S')
        return parse_text_type(text, entry);
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        if (strncmp(text, TYPES[i].code, 2) == 0 && is_quote(text[2])) {
            entry->element = TYPES[i].element;
            entry->encoding.half = strncmp(text, "f2", 2) == 0;
            set_type(entry, *text == 'b' ? "bool" : "", NULL);
            return true;
        }
    }
    if (strncmp(text, "V2", 2) == 0 && is_quote(text[2]))
        set_type(entry, "bfloat16",
                 "holds two raw bytes a value, which is how NumPy saves bfloat16; if it is that, "
                 "convert it with numpy.save('out.npy', (numpy.load(FILE).view('u2').astype('u4') "
                 "<< 16).view('f4'))");
    else if (*text == 'O')
        set_type(entry, "object",
                 "is an object array, which is a pickle that only Python can read; save it with "
                 ".astype(float) or .astype(str)");
    else
        set_type(
            entry, *text == 'c' ? "complex" : "other",
            "holds neither integers, reals of up to 64 bits nor texts; convert it with .astype");
    return true;
}

static bool parse_header(const char *header, ibc_catalog_entry *entry)
{
    const char *type = find_value(header, "descr");
    const char *order = find_value(header, "fortran_order");
    const char *shape = find_value(header, "shape");
    if (!type || !order || !shape)
        return false;
    entry->reversed = strncmp(order, "True", 4) == 0;
    return (entry->reversed || strncmp(order, "False", 5) == 0) && parse_shape(shape, entry) &&
           parse_type(type, entry);
}

ibc_status ibc_npy_read_header(ibc_stream *stream, ibc_catalog_entry *entry)
{
    const char *name = ibc_stream_name(stream);
    uint8_t start[MAGIC_BYTES + 2];
    IBC_TRY(ibc_stream_read(stream, start, sizeof start));
    int version = start[MAGIC_BYTES];
    if (!ibc_npy_has_magic(start, sizeof start) || version < 1 || version > 3)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: is not a NumPy array of format version 1 to 3", name);
    uint8_t size[4] = {0};
    IBC_TRY(ibc_stream_read(stream, size, version == 1 ? 2 : 4));
    int64_t bytes = size[0] | size[1] << 8 | size[2] << 16 | (int64_t)size[3] << 24;
    char *header = ibc_allocate(ibc_min(bytes, MOST_HEADER_BYTES) + 1, 1);
    if (!header)
        return IBC_ERROR_MEMORY;
    ibc_status status =
        bytes <= MOST_HEADER_BYTES ? ibc_stream_read(stream, header, bytes) : IBC_OK;
    if (status == IBC_OK && !parse_header(header, entry))
        status = IBC_FAIL(IBC_ERROR_INPUT, "%s: the NumPy header is damaged; save it again", name);
    free(header);
    return status;
}
