/* A NumPy .npy file. */
#include "input/array/npy_header.h"
#include "input/array/raw.h"

static bool recognise(const ibc_file_head *head)
{
    return ibc_npy_has_magic(head->bytes, head->count);
}

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    return ibc_raw_list_single(origin, settings, ibc_npy_read_header, catalog);
}

const ibc_format ibc_format_npy = {.name = "npy",
                                   .uses = IBC_USES_OF_ARRAYS,
                                   .priority = IBC_PRIORITY_SIGNATURE,
                                   .recognise = recognise,
                                   .list = list};
