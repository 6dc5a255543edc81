/* HDF5's filters of compression. All Local. */
#ifndef IBC_INPUT_HDF5_COMPRESSION_H
#define IBC_INPUT_HDF5_COMPRESSION_H

#include "base/status.h"
#include "storage/hdf5/hdf5.h"

/* Adds h5py's LZF, if this build has it. Leaves it be where h5py shares the library and has done
 * so.
 */
void ibc_hdf5_register_filters(void);

/* Refuses a dataset, by its creation properties, that needs a filter which is absent. */
ibc_status ibc_hdf5_check_filters(hid_t creation, const char *place);

#endif
