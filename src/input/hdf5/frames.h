/* A dataset with an encoded image in each row, as Minari keeps its frames. All Local. */
#ifndef IBC_INPUT_HDF5_FRAMES_H
#define IBC_INPUT_HDF5_FRAMES_H

#include "input/array/catalog.h"
#include "input/hdf5/slab.h"

/* If the entry's dataset is such a one, makes it the entry of the pixels. */
ibc_status ibc_hdf5_describe_frames(hid_t dataset, const char *name, ibc_catalog_entry *entry);

ibc_status ibc_hdf5_open_frames(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                ibc_array **array);

#endif
