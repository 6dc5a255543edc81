#include "input/data_file/appender.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20, CHUNK_MOST_ROWS = 1 << 14 };

ibc_status ibc_hdf5_write_failure(void)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM, "cannot write (%s); check the free space and your quota",
                    ibc_hdf5_reason());
}

ibc_status ibc_appender_start(ibc_appender *appender, hid_t file, hid_t type, int row_axes,
                              const int64_t *row_shape)
{
    *appender = (ibc_appender){
        .file = file,
        .type = type,
        .dataset = H5I_INVALID_HID,
        .axes = row_axes + 1,
        .row_bytes = ibc_shape_product(row_shape, row_axes) * (int64_t)H5Tget_size(type),
    };
    for (int axis = 0; axis < row_axes; axis++)
        appender->shape[axis + 1] = (hsize_t)row_shape[axis];
    appender->block_capacity =
        ibc_max(1, ibc_min(CHUNK_MOST_ROWS, CHUNK_BYTES / ibc_max(1, appender->row_bytes)));
    appender->block = ibc_allocate_bulk(appender->block_capacity, (size_t)appender->row_bytes);
    return appender->block ? IBC_OK : IBC_ERROR_MEMORY;
}

/* Plain chunks of whole rows, with no cache, pass between memory and the file without a copy. */
static ibc_status create_dataset(ibc_appender *appender, bool growing)
{
    hsize_t most[IBC_ARRAY_MAX_AXES];
    hsize_t chunk[IBC_ARRAY_MAX_AXES];
    for (int axis = 0; axis < appender->axes; axis++)
        most[axis] = chunk[axis] = appender->shape[axis];
    most[0] = H5S_UNLIMITED;
    chunk[0] = (hsize_t)appender->block_capacity;
    hid_t space = H5Screate_simple(appender->axes, appender->shape, growing ? most : NULL);
    hid_t creation = ibc_hdf5_timeless(H5P_DATASET_CREATE);
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    if (growing) {
        H5Pset_chunk(creation, appender->axes, chunk);
        H5Pset_chunk_cache(access, 1, 0, 1);
    }
    appender->dataset = H5Dcreate_anon(appender->file, appender->type, space, creation, access);
    ibc_status status = appender->dataset < 0 ? ibc_hdf5_write_failure() : IBC_OK;
    ibc_hdf5_close(access);
    ibc_hdf5_close(creation);
    ibc_hdf5_close(space);
    return status;
}

ibc_status ibc_appender_flush(ibc_appender *appender, bool last)
{
    if (appender->block_rows == 0 && appender->dataset >= 0)
        return IBC_OK;
    ibc_hdf5_silence();
    appender->shape[0] = (hsize_t)appender->written_rows + (hsize_t)appender->block_rows;
    if (appender->dataset < 0)
        IBC_TRY(create_dataset(appender, !last));
    else if (H5Dset_extent(appender->dataset, appender->shape) < 0)
        return ibc_hdf5_write_failure();
    if (appender->block_rows > 0 &&
        ibc_hdf5_write_slab(appender->dataset, appender->type, appender->written_rows,
                            appender->block_rows, appender->block) < 0)
        return ibc_hdf5_write_failure();
    appender->written_rows += appender->block_rows;
    appender->block_rows = 0;
    return IBC_OK;
}

ibc_status ibc_appender_next(ibc_appender *appender, void **row)
{
    if (appender->block_rows == appender->block_capacity)
        IBC_TRY(ibc_appender_flush(appender, false));
    *row = appender->block + appender->block_rows++ * appender->row_bytes;
    return IBC_OK;
}

ibc_status ibc_appender_add(ibc_appender *appender, const void *values)
{
    void *row = NULL;
    IBC_TRY(ibc_appender_next(appender, &row));
    memcpy(row, values, (size_t)appender->row_bytes);
    return IBC_OK;
}

ibc_status ibc_appender_load(ibc_appender *appender, int64_t first, int64_t *count)
{
    *count = ibc_min(appender->block_capacity, appender->written_rows - first);
    if (ibc_hdf5_read_slab(appender->dataset, appender->type, 0, first, *count, appender->block) <
        0)
        return ibc_hdf5_write_failure();
    return IBC_OK;
}

ibc_status ibc_appender_finish(ibc_appender *appender, const char *name)
{
    IBC_TRY(ibc_appender_flush(appender, true));
    if (H5Olink(appender->dataset, appender->file, name, H5P_DEFAULT, H5P_DEFAULT) < 0)
        return ibc_hdf5_write_failure();
    return IBC_OK;
}

void ibc_appender_close(ibc_appender *appender)
{
    if (appender->axes > 0)
        ibc_hdf5_close(appender->dataset);
    free(appender->block);
    *appender = (ibc_appender){0};
}
