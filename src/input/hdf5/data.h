/* Other people's HDF5 files as catalogs of arrays. All Local. */
#ifndef IBC_INPUT_HDF5_DATA_H
#define IBC_INPUT_HDF5_DATA_H

#include "input/array/catalog.h"
#include "storage/hdf5/hdf5.h"

/* Fills a catalog whose `file_name` and `from_matlab` are set. */
ibc_status ibc_hdf5_list(const char *path, ibc_catalog *catalog);

ibc_status ibc_hdf5_list_splits(hid_t file, ibc_catalog *catalog);

/* Opens an entry as it is stored. */
ibc_status ibc_hdf5_open_array(hid_t file, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

/* Refuses a dataset that would read as fill values, or that needs a filter which is absent. */
ibc_status ibc_hdf5_check_storage(hid_t dataset, const char *place);

/* The two kinds of array. Each takes over `dataset`, whatever the outcome. */
ibc_status ibc_hdf5_open_numbers(hid_t dataset, const ibc_catalog_entry *entry, const char *place,
                                 ibc_array **array);
ibc_status ibc_hdf5_open_texts(hid_t dataset, const ibc_catalog_entry *entry, const char *place,
                               ibc_array **array);

/* Not to be closed. */
hid_t ibc_hdf5_native_type(ibc_element element);

/* Reads or writes a run of one axis, whole along the others. A negative result is a failure. */
herr_t ibc_hdf5_read_run(hid_t dataset, hid_t type, int axis, int64_t first, int64_t count,
                         void *out);
herr_t ibc_hdf5_write_run(hid_t dataset, hid_t type, int64_t first, int64_t count,
                          const void *values);

/* An attribute of exactly `count` numbers. False if there is no such thing. */
bool ibc_hdf5_attribute_numbers(hid_t object, const char *name, int64_t count, double *values);

#endif
