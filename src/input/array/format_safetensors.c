/* safetensors: the length of a JSON header, the header, and the values of all arrays, which are
 * little-endian and in C order. */
#include "base/numbers.h"
#include "input/array/raw.h"

#include <string.h>

enum { LENGTH_BYTES = 8, MOST_HEADER_BYTES = 100000000 /* the format's own limit */ };

/* Negative if the file does not start as one should. */
static int64_t header_bytes(const uint8_t *bytes, int64_t count)
{
    if (count <= LENGTH_BYTES || bytes[LENGTH_BYTES] != '{')
        return -1;
    uint64_t length = 0;
    for (int i = LENGTH_BYTES - 1; i >= 0; i--)
        length = length << 8 | bytes[i];
    return length >= 2 && length <= MOST_HEADER_BYTES ? (int64_t)length : -1;
}

static bool recognise(const ibc_file_head *head)
{
    return header_bytes(head->bytes, head->count) > 0 && head->count > LENGTH_BYTES + 1 &&
           head->bytes[LENGTH_BYTES + 1] && strchr("\"} \n", head->bytes[LENGTH_BYTES + 1]);
}

#ifdef IBC_HAVE_JANSSON

#include <jansson.h>

static const struct {
    const char *name;
    ibc_element element;
} TYPES[] = {{"U8", IBC_UINT8},     {"I8", IBC_INT8},     {"U16", IBC_UINT16},
             {"I16", IBC_INT16},    {"U32", IBC_UINT32},  {"I32", IBC_INT32},
             {"U64", IBC_UINT64},   {"I64", IBC_INT64},   {"F16", IBC_FLOAT32},
             {"BF16", IBC_FLOAT32}, {"F32", IBC_FLOAT32}, {"F64", IBC_FLOAT64},
             {"BOOL", IBC_UINT8}};

static ibc_status damaged(const ibc_catalog *catalog, const char *cause)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the safetensors header is damaged (%s); copy or save it again",
                    catalog->file_name, cause);
}

static void describe_type(const char *type, ibc_catalog_entry *entry)
{
    entry->encoding = (ibc_value_layout){.swapped = IBC_HOST_IS_BIG_ENDIAN,
                                         .half = strcmp(type, "F16") == 0,
                                         .brain = strcmp(type, "BF16") == 0};
    ibc_entry_set_type(entry, strcmp(type, "BOOL") == 0 ? "bool" : "");
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        entry->element = TYPES[i].element;
        if (strcmp(type, TYPES[i].name) == 0)
            return;
    }
    ibc_entry_set_type(entry, "other");
    entry->problem = "holds reals of under 16 bits, or complex numbers; save it through .float()";
}

static ibc_status list_tensor(ibc_catalog *catalog, const char *name, json_t *tensor, int64_t start,
                              int64_t file_bytes)
{
    const char *type = NULL;
    json_t *shape = NULL;
    json_int_t first = 0;
    json_int_t end = 0;
    if (json_unpack(tensor, "{s:s, s:o, s:[II]}", "dtype", &type, "shape", &shape, "data_offsets",
                    &first, &end) != 0 ||
        !json_is_array(shape) || first < 0 || end < first || end > INT64_MAX - start)
        return damaged(catalog, name);
    ibc_catalog_entry entry = {
        .offset = start + first,
        .axes = (int)ibc_min((int64_t)json_array_size(shape), IBC_ARRAY_MAX_AXES)};
    describe_type(type, &entry);
    if (json_array_size(shape) > IBC_ARRAY_MAX_AXES)
        entry.problem = "has more than 9 axes; flatten its rows";
    for (int axis = 0; axis < entry.axes; axis++) {
        entry.shape[axis] = json_integer_value(json_array_get(shape, (size_t)axis));
        if (entry.shape[axis] < 0)
            return damaged(catalog, name);
    }
    IBC_TRY(ibc_raw_check_promise(catalog->file_name, &entry, file_bytes));
    if (!entry.problem && ibc_shape_product(entry.shape, entry.axes) *
                                  ibc_stored_bytes(entry.element, entry.encoding) !=
                              end - first)
        return damaged(catalog, name);
    return ibc_catalog_add(catalog, name, &entry);
}

static ibc_status list_tensors(ibc_stream *stream, ibc_catalog *catalog)
{
    const uint8_t *bytes = NULL;
    int64_t count = 0;
    IBC_TRY(ibc_stream_peek(stream, LENGTH_BYTES + 1, &bytes, &count));
    int64_t start = LENGTH_BYTES + header_bytes(bytes, count);
    IBC_TRY(ibc_stream_peek(stream, start, &bytes, &count));
    if (start < LENGTH_BYTES || count < start)
        return damaged(catalog, "it is absent or truncated");
    json_error_t error;
    json_t *header = json_loadb((const char *)bytes + LENGTH_BYTES, (size_t)(start - LENGTH_BYTES),
                                JSON_REJECT_DUPLICATES, &error);
    ibc_status status = header ? IBC_OK : damaged(catalog, error.text);
    for (void *item = json_object_iter(header); status == IBC_OK && item;
         item = json_object_iter_next(header, item))
        if (strcmp(json_object_iter_key(item), "__metadata__") != 0)
            status = list_tensor(catalog, json_object_iter_key(item), json_object_iter_value(item),
                                 start, ibc_stream_most_bytes(stream));
    json_decref(header);
    return status;
}

#else

static ibc_status list_tensors(ibc_stream *stream, ibc_catalog *catalog)
{
    (void)stream;
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "%s: this build cannot read safetensors; install Jansson and build again",
                    catalog->file_name);
}

#endif

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    IBC_TRY(ibc_raw_catalog_start((ibc_raw_file){.origin = *origin}, settings, catalog));
    catalog->random_access = !origin->bytes;
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(origin, settings->max_unpacked_bytes, &stream));
    ibc_status status = list_tensors(stream, catalog);
    ibc_stream_close(stream);
    return status;
}

/* Its first bytes are a length, which may happen to be another format's signature. */
const ibc_format ibc_format_safetensors = {.name = "safetensors",
                                           .uses = IBC_USES_OF_ARRAYS,
                                           .priority = IBC_PRIORITY_SPECIAL,
                                           .seeks = true,
                                           .recognise = recognise,
                                           .list = list};
