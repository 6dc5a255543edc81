/* Small steps that the readers and the writer of HDF5 data share. All Local. */
#ifndef IBC_INPUT_HDF5_SLAB_H
#define IBC_INPUT_HDF5_SLAB_H

#include "base/element.h"
#include "storage/hdf5/hdf5.h"

/* Not to be closed. */
hid_t ibc_hdf5_native_type(ibc_element element);

/* Reads or writes a range of one axis, whole along the others. A negative result is a failure. */
herr_t ibc_hdf5_read_slab(hid_t dataset, hid_t type, int axis, int64_t first, int64_t count,
                          void *out);
herr_t ibc_hdf5_write_slab(hid_t dataset, hid_t type, int64_t first, int64_t count,
                           const void *values);

/* An attribute of exactly `count` numbers. False if there is no such thing. */
bool ibc_hdf5_attribute_numbers(hid_t object, const char *name, int64_t count, double *values);

/* Reads values that may be of variable length, as texts are. The message gives only the cause. */
ibc_status ibc_hdf5_read_variable_slab(hid_t dataset, hid_t type, int axis, int64_t first,
                                       int64_t count, void *out);

/* The length of a dataset with one axis. Negative for anything else. */
int64_t ibc_hdf5_length(hid_t dataset);

/* Gives an empty text where there is no such attribute. */
ibc_status ibc_hdf5_attribute_text(hid_t object, const char *name, char *text, size_t capacity);

#endif
