/* Unpacks gzipped chunks on any threads that are free. HDF5 does it on one thread, which can take
 * as long as the search. All Local. */
#ifndef IBC_INPUT_HDF5_GZIP_CHUNKS_H
#define IBC_INPUT_HDF5_GZIP_CHUNKS_H

#include "storage/hdf5/hdf5.h"

typedef struct ibc_gzip_chunks ibc_gzip_chunks;

/* Leaves *chunks NULL unless the dataset is gzipped, perhaps after a shuffle, holds values of just
 * this type, and has a band of chunks that fits in `most_bytes`. Release it with free. */
ibc_status ibc_gzip_chunks_open(hid_t dataset, hid_t type, int64_t most_bytes,
                                ibc_gzip_chunks **chunks);

/* False if a chunk is damaged or unusual. HDF5 can then read the rows, or name the fault. */
bool ibc_gzip_chunks_read(ibc_gzip_chunks *chunks, hid_t dataset, int64_t first, int64_t count,
                          void *out);

#endif
