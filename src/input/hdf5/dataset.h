/* One HDF5 dataset as an array. All Local. */
#ifndef IBC_INPUT_HDF5_DATASET_H
#define IBC_INPUT_HDF5_DATASET_H

#include "input/array/catalog.h"
#include "input/hdf5/slab.h"

/* Opens an entry as it is stored. */
ibc_status ibc_hdf5_open_array(hid_t file, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

/* Opens an entry's dataset, if it is complete. Close `dataset` whatever the outcome. */
ibc_status ibc_hdf5_open_dataset(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                 hid_t *dataset, int64_t *chunk_rows);

/* Refuses a dataset that would read as fill values, or that needs a filter which is absent. */
ibc_status ibc_hdf5_check_complete(hid_t dataset, const char *place);

/* The two kinds of array. Each takes over `dataset`, whatever the outcome. */
ibc_status ibc_hdf5_open_numbers(hid_t dataset, const ibc_catalog_entry *entry, const char *place,
                                 ibc_array **array);
ibc_status ibc_hdf5_open_texts(hid_t dataset, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

#endif
