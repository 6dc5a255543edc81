/* HDF5 keeps values of variable length, such as strings, in a "global heap" that has no checksum,
 * and trusts what it finds there: a damaged heap can hang or crash it. */
#ifndef IBC_STORAGE_HDF5_HEAP_H
#define IBC_STORAGE_HDF5_HEAP_H

#include <hdf5.h>
#include <ibc/status.h>

/* Local. Fails unless it is safe to read an open attribute, or the elements of a dataset that
 * `file_space` selects (H5S_ALL for all). It covers values of variable length, and those that are
 * members of a compound. The message gives only the cause. */
ibc_status ibc_hdf5_check_heap(hid_t object, hid_t file_space);

#endif
