/* What HDF5 would pass over in silence or report too late: absent filters and absent data. */
#include "input/hdf5/dataset.h"

#include "base/numbers.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef IBC_HAVE_LZF
#include <lzf.h>
#endif

enum { LZF_FILTER = 32000, FILTER_NAME_BYTES = 64 };

static const struct {
    H5Z_filter_t id;
    const char *name;
} KNOWN_FILTERS[] = {
    {H5Z_FILTER_SZIP, "SZIP"}, {305, "LZO"},   {307, "bzip2"},        {LZF_FILTER, "LZF"},
    {32001, "Blosc"},          {32004, "LZ4"}, {32008, "bitshuffle"}, {32013, "ZFP"},
    {32015, "Zstandard"},      {32017, "SZ"},  {32026, "Blosc2"}};

#ifdef IBC_HAVE_LZF
/* h5py's filter. Its third parameter, where present, is the size of a chunk. */
static size_t unpack_lzf(unsigned flags, size_t parameter_count, const unsigned parameters[],
                         size_t packed_bytes, size_t *buffer_bytes, void **buffer)
{
    if (!(flags & H5Z_FLAG_REVERSE))
        return 0;
    size_t capacity = parameter_count >= 3 && parameters[2] > 0 ? parameters[2] : *buffer_bytes;
    for (; capacity > 0 && capacity <= UINT_MAX; capacity *= 2) {
        void *unpacked = H5allocate_memory(capacity, false);
        if (!unpacked)
            return 0;
        errno = 0;
        size_t bytes =
            lzf_decompress(*buffer, (unsigned)packed_bytes, unpacked, (unsigned)capacity);
        bool too_small = bytes == 0 && errno == E2BIG;
        H5free_memory(bytes > 0 ? *buffer : unpacked);
        if (bytes > 0) {
            *buffer = unpacked;
            *buffer_bytes = capacity;
        }
        if (!too_small)
            return bytes;
    }
    return 0;
}
#endif

static bool filter_available(H5Z_filter_t id)
{
#ifdef IBC_HAVE_LZF
    static const H5Z_class2_t LZF = {.version = H5Z_CLASS_T_VERS,
                                     .id = LZF_FILTER,
                                     .decoder_present = 1,
                                     .name = "lzf",
                                     .filter = unpack_lzf};
    if (id == LZF_FILTER)
        return H5Zregister(&LZF) >= 0;
#endif
    return H5Zfilter_avail(id) > 0;
}

static ibc_status check_filters(hid_t creation, const char *place)
{
    for (int index = 0; index < H5Pget_nfilters(creation); index++) {
        char stored_name[FILTER_NAME_BYTES] = "";
        H5Z_filter_t id = H5Pget_filter2(creation, (unsigned)index, NULL, NULL, NULL,
                                         sizeof stored_name, stored_name, NULL);
        if (filter_available(id))
            continue;
        const char *name = stored_name[0] ? stored_name : "unnamed";
        for (int known = 0; known < IBC_COUNT_OF(KNOWN_FILTERS); known++)
            if (KNOWN_FILTERS[known].id == id)
                name = KNOWN_FILTERS[known].name;
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: is compressed with the HDF5 filter %s (%d), which is not installed; "
                        "%sset HDF5_PLUGIN_PATH to its plug-in, or save the data with gzip",
                        place, name, (int)id, id == LZF_FILTER ? "build ibc with liblzf, " : "");
    }
    return IBC_OK;
}

static ibc_status check_chunks(hid_t dataset, hid_t space, hid_t creation, const char *place)
{
    hsize_t shape[H5S_MAX_RANK] = {0};
    hsize_t chunk[H5S_MAX_RANK] = {0};
    int64_t along[H5S_MAX_RANK] = {0};
    hsize_t written = 0;
    int axes = H5Sget_simple_extent_dims(space, shape, NULL);
    if (axes < 0 || H5Pget_chunk(creation, H5S_MAX_RANK, chunk) != axes ||
        H5Dget_num_chunks(dataset, space, &written) < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: its index of chunks is damaged (%s)", place,
                        ibc_hdf5_reason());
    for (int axis = 0; axis < axes; axis++)
        along[axis] = chunk[axis] ? (int64_t)((shape[axis] + chunk[axis] - 1) / chunk[axis]) : 1;
    int64_t expected = ibc_shape_product(along, axes);
    if ((int64_t)written >= expected)
        return IBC_OK;
    return IBC_FAIL(
        IBC_ERROR_INPUT,
        "%s: has unwritten chunks (%" PRId64 " of %" PRId64 " were never written), "
        "which would read as zeros; finish writing it, or resize it to what was written",
        place, expected - (int64_t)written, expected);
}

/* Looks where HDF5 does: at the name itself, and beside the virtual dataset's own file. */
static bool source_file_exists(const char *own_path, const char *name)
{
    if (strcmp(name, ".") == 0 || strchr(name, '%') || getenv("HDF5_VDS_PREFIX") ||
        access(name, R_OK) == 0)
        return true;
    const char *slash = strrchr(own_path, '/');
    char beside[2 * PATH_MAX];
    snprintf(beside, sizeof beside, "%.*s%s", slash ? (int)(slash + 1 - own_path) : 0, own_path,
             name[0] == '/' ? strrchr(name, '/') + 1 : name);
    return access(beside, R_OK) == 0;
}

static ibc_status check_virtual_sources(hid_t dataset, hid_t space, hid_t creation,
                                        const char *place)
{
    char own_path[PATH_MAX] = "";
    size_t count = 0;
    H5Fget_name(dataset, own_path, sizeof own_path - 1);
    H5Pget_virtual_count(creation, &count);
    double unmapped = (double)H5Sget_simple_extent_npoints(space);
    for (size_t index = 0; index < count; index++) {
        hid_t part = H5Pget_virtual_vspace(creation, index);
        hssize_t values = H5Sget_select_npoints(part);
        ibc_hdf5_close(part);
        unmapped = values < 0 ? 0 : unmapped - (double)values; /* negative: it has no end */
        char name[PATH_MAX] = "";
        H5Pget_virtual_filename(creation, index, name, sizeof name - 1);
        if (!source_file_exists(own_path, name))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: is a virtual dataset whose source %s is missing, and would read "
                            "as zeros; put that file beside it",
                            place, name);
    }
    if (unmapped > 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: is a virtual dataset with parts that have no source, and would read "
                        "as zeros; map all of it",
                        place);
    return IBC_OK;
}

static ibc_status check_contiguous(hid_t dataset, hid_t space, const char *place)
{
    hid_t file = H5Iget_file_id(dataset);
    hsize_t file_bytes = 0;
    H5Fget_filesize(file, &file_bytes);
    ibc_hdf5_close(file);
    hsize_t stored_bytes = H5Dget_storage_size(dataset);
    if (stored_bytes == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: is unwritten: it was created but never written, and would read as "
                        "zeros; write it first",
                        place);
    if ((hsize_t)H5Sget_simple_extent_npoints(space) > file_bytes)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: its shape promises more than the file holds; the file is damaged",
                        place);
    return IBC_OK;
}

ibc_status ibc_hdf5_check_storage(hid_t dataset, const char *place)
{
    hid_t creation = H5Dget_create_plist(dataset);
    hid_t space = H5Dget_space(dataset);
    ibc_status status = check_filters(creation, place);
    if (status == IBC_OK && H5Sget_simple_extent_npoints(space) != 0) {
        H5D_layout_t layout = H5Pget_layout(creation);
        if (layout == H5D_CHUNKED)
            status = check_chunks(dataset, space, creation, place);
        else if (layout == H5D_VIRTUAL)
            status = check_virtual_sources(dataset, space, creation, place);
        else if (H5Pget_external_count(creation) == 0)
            status = check_contiguous(dataset, space, place);
    }
    ibc_hdf5_close(space);
    ibc_hdf5_close(creation);
    return status;
}
