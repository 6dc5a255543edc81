/* HDF5, which takes in AnnData, Fuel and MATLAB v7.3. */
#include "input/format.h"
#include "input/hdf5/catalog.h"

#include <string.h>

enum { LEAST_USER_BLOCK_BYTES = 512 };

static const char SIGNATURE[] = "\x89HDF\r\n\x1a\n";
static const char MATLAB[] = "MATLAB "; /* then 7.3, or in its first years 7.0 */

/* The signature follows the user's block, which is empty or a power of two. */
static bool recognise(const ibc_file_head *head)
{
    int64_t length = sizeof SIGNATURE - 1;
    for (int64_t at = 0; at + length <= head->count; at = at ? 2 * at : LEAST_USER_BLOCK_BYTES)
        if (memcmp(head->bytes + at, SIGNATURE, (size_t)length) == 0)
            return true;
    return false;
}

static ibc_status list(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                       ibc_catalog *catalog)
{
    if (origin->bytes)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: HDF5 is read only from files", origin->name);
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(origin, settings->max_unpacked_bytes, &stream));
    char head[sizeof MATLAB - 1] = "";
    int64_t got = 0;
    ibc_status status = ibc_stream_read_some(stream, head, sizeof head, &got);
    ibc_stream_close(stream);
    IBC_TRY(status);
    catalog->from_matlab = memcmp(head, MATLAB, sizeof head) == 0;
    return ibc_hdf5_list(origin->path, catalog);
}

const ibc_format ibc_format_hdf5 = {.name = "hdf5",
                                    .uses = IBC_USES_OF_ARRAYS,
                                    .priority = IBC_PRIORITY_SIGNATURE,
                                    .seeks = true,
                                    .recognise = recognise,
                                    .list = list};
