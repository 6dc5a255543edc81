#include "input/hdf5/dataset.h"

#include <math.h>

enum { LARGEST_CACHE_BYTES = 1 << 28, SLOTS_PER_CHUNK = 8, MOST_CACHE_SLOTS = 1 << 18 };

/* Sizes the cache to one row of chunks, so that no chunk is unpacked twice. Plain chunks of whole
 * rows need none: they are read straight into place. Gives the rows in a chunk, or 0. */
static int64_t plan_cache(hid_t dataset, bool reversed, hid_t access)
{
    hid_t creation = H5Dget_create_plist(dataset);
    hid_t space = H5Dget_space(dataset);
    hid_t type = H5Dget_type(dataset);
    hsize_t shape[H5S_MAX_RANK] = {0};
    hsize_t chunk[H5S_MAX_RANK] = {0};
    int axes = H5Sget_simple_extent_dims(space, shape, NULL);
    if (H5Pget_layout(creation) == H5D_CHUNKED &&
        H5Pget_chunk(creation, H5S_MAX_RANK, chunk) == axes) {
        double chunk_bytes = (double)H5Tget_size(type) * (H5Tis_variable_str(type) > 0 ? 2 : 1);
        double across = 1;
        for (int axis = 0; axis < axes; axis++) {
            chunk_bytes *= (double)chunk[axis];
            if (axis > 0 || reversed)
                across *= ceil((double)shape[axis] / (double)chunk[axis]);
        }
        bool direct = H5Pget_nfilters(creation) == 0 && across == 1 && !reversed;
        double bytes = fmax(chunk_bytes, fmin(across * chunk_bytes, LARGEST_CACHE_BYTES));
        H5Pset_chunk_cache(access, (size_t)fmin(across * SLOTS_PER_CHUNK, MOST_CACHE_SLOTS) | 1,
                           direct ? 0 : (size_t)fmin(bytes, UINT32_MAX), 1);
    }
    ibc_hdf5_close(type);
    ibc_hdf5_close(space);
    ibc_hdf5_close(creation);
    return (int64_t)chunk[0];
}

ibc_status ibc_hdf5_open_dataset(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                 hid_t *dataset, int64_t *chunk_rows)
{
    const char *path = entry->path ? entry->path : entry->name;
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    *dataset = H5Dopen2(file, path, H5P_DEFAULT);
    *chunk_rows = *dataset < 0 ? 0 : plan_cache(*dataset, entry->reversed, access);
    if (*chunk_rows > 0) { /* a cache can be set only on opening */
        ibc_hdf5_close(*dataset);
        *dataset = H5Dopen2(file, path, access);
    }
    ibc_status status = *dataset < 0 ? IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open it (%s)", place,
                                                ibc_hdf5_reason())
                                     : ibc_hdf5_check_complete(*dataset, place);
    ibc_hdf5_close(access);
    return status;
}

ibc_status ibc_hdf5_open_array(hid_t file, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array)
{
    hid_t dataset = H5I_INVALID_HID;
    int64_t chunk_rows = 0;
    ibc_status status = ibc_hdf5_open_dataset(file, entry, place, &dataset, &chunk_rows);
    if (status != IBC_OK) {
        ibc_hdf5_close(dataset);
        return status;
    }
    if (entry->holds == IBC_HOLDS_TEXTS)
        return ibc_hdf5_open_texts(dataset, entry, place, array);
    IBC_TRY(ibc_hdf5_open_numbers(dataset, entry, place, array));
    (*array)->chunk_rows = chunk_rows;
    return IBC_OK;
}
