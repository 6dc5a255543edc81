/* IDX, the format of MNIST: two zero bytes, a type, a count of axes, their lengths, and the values,
 * all big-endian. */
#include "base/numbers.h"
#include "input/array/raw.h"

enum { MAGIC_BYTES = 4 };

static const struct {
    uint8_t code;
    ibc_element element;
} TYPES[] = {{0x08, IBC_UINT8}, {0x09, IBC_INT8},    {0x0b, IBC_INT16},
             {0x0c, IBC_INT32}, {0x0d, IBC_FLOAT32}, {0x0e, IBC_FLOAT64}};

static bool parse_magic(const uint8_t magic[MAGIC_BYTES], ibc_catalog_entry *entry)
{
    entry->axes = magic[3];
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        if (magic[2] == TYPES[i].code) {
            entry->element = TYPES[i].element;
            return magic[0] == 0 && magic[1] == 0 && entry->axes >= 1 &&
                   entry->axes <= IBC_ARRAY_MAX_AXES;
        }
    }
    return false;
}

static bool recognise(const ibc_file_head *head)
{
    ibc_catalog_entry entry;
    return head->count >= MAGIC_BYTES && parse_magic(head->bytes, &entry);
}

static ibc_status read_header(ibc_stream *stream, ibc_catalog_entry *entry)
{
    uint8_t word[MAGIC_BYTES];
    IBC_TRY(ibc_stream_read(stream, word, sizeof word));
    if (!parse_magic(word, entry))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: is not an IDX file", ibc_stream_name(stream));
    entry->encoding.swapped = !IBC_HOST_IS_BIG_ENDIAN;
    for (int axis = 0; axis < entry->axes; axis++) {
        IBC_TRY(ibc_stream_read(stream, word, sizeof word));
        for (size_t i = 0; i < sizeof word; i++)
            entry->shape[axis] = entry->shape[axis] << 8 | word[i];
    }
    return IBC_OK;
}

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    return ibc_raw_list_single(origin, settings, read_header, catalog);
}

const ibc_format ibc_format_idx = {.name = "idx",
                                   .uses = IBC_USES_OF_ARRAYS,
                                   .priority = IBC_PRIORITY_SIGNATURE,
                                   .recognise = recognise,
                                   .list = list};
