/* What an HDF5 object holds, by the conventions of h5py, AnnData, 10x and MATLAB. All Local. */
#ifndef IBC_INPUT_HDF5_DESCRIBE_H
#define IBC_INPUT_HDF5_DESCRIBE_H

#include "input/array/catalog.h"
#include "input/hdf5/slab.h"

/* An entry's `member`: how it is kept. */
enum {
    IBC_HDF5_PLAIN,
    IBC_HDF5_NULLABLE, /* a group of values and a mask */
    IBC_HDF5_FIELD,    /* the field `offset` of a dataset of records */
    IBC_HDF5_FRAMES    /* an encoded image a row */
};

ibc_status ibc_hdf5_describe_dataset(hid_t dataset, bool from_matlab, ibc_catalog_entry *entry);

/* `entry` describes the whole dataset of records, and becomes one field's. */
void ibc_hdf5_describe_field(hid_t records, unsigned field, ibc_catalog_entry *entry);

/* Leaves the entry's type empty unless the group stands for one array. */
ibc_status ibc_hdf5_describe_group(hid_t group, ibc_catalog_entry *entry);

/* The type of each of the entry's values. The caller closes it. */
hid_t ibc_hdf5_stored_type(hid_t dataset, const ibc_catalog_entry *entry);

/* The type with which to read the entry's values as `value`, which it takes over. */
hid_t ibc_hdf5_row_type(hid_t dataset, const ibc_catalog_entry *entry, hid_t value);

#endif
