#include "input/hdf5/slab.h"

#include "base/status.h"

#include <stdio.h>
#include <stdlib.h>

hid_t ibc_hdf5_native_type(ibc_element element)
{
    const hid_t types[] = {
        [IBC_UINT8] = H5T_NATIVE_UINT8,   [IBC_INT8] = H5T_NATIVE_INT8,
        [IBC_UINT16] = H5T_NATIVE_UINT16, [IBC_INT16] = H5T_NATIVE_INT16,
        [IBC_UINT32] = H5T_NATIVE_UINT32, [IBC_INT32] = H5T_NATIVE_INT32,
        [IBC_UINT64] = H5T_NATIVE_UINT64, [IBC_INT64] = H5T_NATIVE_INT64,
        [IBC_FLOAT32] = H5T_NATIVE_FLOAT, [IBC_FLOAT64] = H5T_NATIVE_DOUBLE,
    };
    return types[element];
}

/* Memory gets the selection's own shape: with any other, HDF5 maps chunks a value at a time. */
static herr_t select_slab(hid_t dataset, int axis, int64_t first, int64_t count, hid_t *stored,
                          hid_t *memory)
{
    hsize_t start[H5S_MAX_RANK] = {0};
    hsize_t shape[H5S_MAX_RANK] = {0};
    *stored = H5Dget_space(dataset);
    int axes = *stored < 0 ? -1 : H5Sget_simple_extent_dims(*stored, shape, NULL);
    if (axes < 0)
        return -1;
    start[axis] = (hsize_t)first;
    shape[axis] = (hsize_t)count;
    *memory = H5Screate_simple(axes, shape, NULL);
    if (*memory < 0)
        return -1;
    return axes == 0 ? 0 : H5Sselect_hyperslab(*stored, H5S_SELECT_SET, start, NULL, shape, NULL);
}

/* Closing would clear the record of a failure, which the caller still has to put into words. */
static herr_t close_spaces(hid_t stored, hid_t memory, herr_t result)
{
    hid_t errors = result < 0 ? H5Eget_current_stack() : H5I_INVALID_HID;
    ibc_hdf5_close(stored);
    ibc_hdf5_close(memory);
    if (errors >= 0)
        H5Eset_current_stack(errors);
    return result;
}

herr_t ibc_hdf5_read_slab(hid_t dataset, hid_t type, int axis, int64_t first, int64_t count,
                          void *out)
{
    ibc_hdf5_silence();
    hid_t stored = H5I_INVALID_HID;
    hid_t memory = H5I_INVALID_HID;
    herr_t result = select_slab(dataset, axis, first, count, &stored, &memory);
    if (result >= 0)
        result = H5Dread(dataset, type, memory, stored, H5P_DEFAULT, out);
    return close_spaces(stored, memory, result);
}

ibc_status ibc_hdf5_read_variable_slab(hid_t dataset, hid_t type, int axis, int64_t first,
                                       int64_t count, void *out)
{
    ibc_hdf5_silence();
    hid_t stored = H5I_INVALID_HID;
    hid_t memory = H5I_INVALID_HID;
    bool selected = select_slab(dataset, axis, first, count, &stored, &memory) >= 0;
    ibc_status status = selected ? ibc_hdf5_check_heap(dataset, stored) : IBC_OK;
    if (!selected ||
        (status == IBC_OK && H5Dread(dataset, type, memory, stored, H5P_DEFAULT, out) < 0))
        status = IBC_FAIL(IBC_ERROR_INPUT, "%s", ibc_hdf5_reason());
    close_spaces(stored, memory, 0);
    return status;
}

herr_t ibc_hdf5_write_slab(hid_t dataset, hid_t type, int64_t first, int64_t count,
                           const void *values)
{
    hid_t stored = H5I_INVALID_HID;
    hid_t memory = H5I_INVALID_HID;
    herr_t result = select_slab(dataset, 0, first, count, &stored, &memory);
    if (result >= 0)
        result = H5Dwrite(dataset, type, memory, stored, H5P_DEFAULT, values);
    return close_spaces(stored, memory, result);
}

bool ibc_hdf5_attribute_numbers(hid_t object, const char *name, int64_t count, double *values)
{
    if (H5Aexists(object, name) <= 0)
        return false;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    hid_t space = H5Aget_space(attribute);
    bool found = H5Sget_simple_extent_npoints(space) == count &&
                 H5Aread(attribute, H5T_NATIVE_DOUBLE, values) >= 0;
    ibc_hdf5_close(space);
    ibc_hdf5_close(attribute);
    return found;
}

int64_t ibc_hdf5_length(hid_t dataset)
{
    hid_t space = H5Dget_space(dataset);
    int64_t length =
        H5Sget_simple_extent_ndims(space) == 1 ? H5Sget_simple_extent_npoints(space) : -1;
    ibc_hdf5_close(space);
    return length;
}

ibc_status ibc_hdf5_attribute_text(hid_t object, const char *name, char *text, size_t capacity)
{
    text[0] = '\0';
    if (H5Aexists(object, name) <= 0)
        return IBC_OK;
    hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
    char **texts = NULL;
    int64_t count = 0;
    ibc_status status = ibc_hdf5_read_texts(attribute, &texts, &count);
    ibc_hdf5_close(attribute);
    if (status == IBC_OK && count == 1)
        snprintf(text, capacity, "%s", texts[0]);
    free(texts);
    return status == IBC_ERROR_MEMORY ? status : IBC_OK;
}
