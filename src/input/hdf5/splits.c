/* Fuel keeps training and test rows in one array, and their bounds in the attribute "split". */
#include "input/hdf5/catalog.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MOST_SPLITS = 1 << 12 };

typedef struct {
    ibc_split split;
    hobj_ref_t indices;
} fuel_row;

static hid_t fuel_row_type(hid_t stored)
{
    hid_t text = H5Tcopy(H5T_C_S1);
    H5Tset_size(text, sizeof((ibc_split *)NULL)->name);
    hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(fuel_row));
    H5Tinsert(type, "split", offsetof(fuel_row, split.name), text);
    H5Tinsert(type, "source", offsetof(fuel_row, split.array), text);
    H5Tinsert(type, "start", offsetof(fuel_row, split.start), H5T_NATIVE_INT64);
    H5Tinsert(type, "stop", offsetof(fuel_row, split.stop), H5T_NATIVE_INT64);
    if (H5Tget_member_index(stored, "indices") >= 0)
        H5Tinsert(type, "indices", offsetof(fuel_row, indices), H5T_STD_REF_OBJ);
    ibc_hdf5_close(text);
    return type;
}

static ibc_status read_splits(hid_t attribute, hid_t stored, int64_t count, ibc_catalog *catalog)
{
    fuel_row *rows = ibc_allocate(count, sizeof *rows);
    catalog->splits = ibc_allocate(count, sizeof *catalog->splits);
    ibc_status status = rows && catalog->splits ? IBC_OK : IBC_ERROR_MEMORY;
    hid_t type = fuel_row_type(stored);
    if (status == IBC_OK && ibc_hdf5_read_all(attribute, type, rows) != IBC_OK)
        status = IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot read its 'split' attribute (%s)",
                          catalog->file_name, ibc_error_message());
    for (int64_t i = 0; status == IBC_OK && i < count; i++) {
        rows[i].split.scattered = rows[i].indices != 0;
        if (rows[i].split.scattered || rows[i].split.start != rows[i].split.stop)
            catalog->splits[catalog->split_count++] = rows[i].split;
    }
    ibc_hdf5_close(type);
    free(rows);
    return status;
}

ibc_status ibc_hdf5_list_splits(hid_t file, ibc_catalog *catalog)
{
    if (H5Aexists(file, "split") <= 0)
        return IBC_OK;
    hid_t attribute = H5Aopen(file, "split", H5P_DEFAULT);
    hid_t stored = H5Aget_type(attribute);
    hid_t space = H5Aget_space(attribute);
    int64_t count = H5Sget_simple_extent_npoints(space);
    bool fuel = H5Tget_class(stored) == H5T_COMPOUND && H5Tget_member_index(stored, "stop") >= 0 &&
                count > 0 && count <= MOST_SPLITS;
    ibc_status status = fuel ? read_splits(attribute, stored, count, catalog) : IBC_OK;
    ibc_hdf5_close(space);
    ibc_hdf5_close(stored);
    ibc_hdf5_close(attribute);
    return status;
}
