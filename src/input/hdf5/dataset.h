/* One HDF5 dataset as an array. All Local. */
#ifndef IBC_INPUT_HDF5_DATASET_H
#define IBC_INPUT_HDF5_DATASET_H

#include "input/array/catalog.h"
#include "input/hdf5/slab.h"

/* Opens an entry as it is stored. */
ibc_status ibc_hdf5_open_array(hid_t file, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

/* Refuses a dataset that would read as fill values, or that needs a filter which is absent. */
ibc_status ibc_hdf5_check_storage(hid_t dataset, const char *place);

/* Takes over `dataset`, whatever the outcome. */
ibc_status ibc_hdf5_open_texts(hid_t dataset, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

#endif
