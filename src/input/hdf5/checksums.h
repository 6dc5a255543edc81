/* The checksums that show damage to a data file. All Local.
 * A dataset that has the attribute below has, in checksums/NAME, one for each so many rows.
 * HDF5's own Fletcher-32 would make a read of one row a read of its whole chunk, and cannot tell
 * 0x0000 from 0xffff. */
#ifndef IBC_INPUT_HDF5_CHECKSUMS_H
#define IBC_INPUT_HDF5_CHECKSUMS_H

#include "base/status.h"
#include "storage/hdf5/hdf5.h"

#define IBC_CHECKSUM_GROUP "checksums"
#define IBC_CHECKSUM_ATTRIBUTE "rows_per_checksum"

int64_t ibc_checksum_rows(int64_t row_bytes);

/* Of `count` rows as they lie in memory. Rows of texts are pointers. */
uint32_t ibc_checksum(const void *rows, int64_t count, int64_t row_bytes, bool texts);

typedef struct ibc_checksums ibc_checksums;

/* Gives NULL for a dataset that has none. */
ibc_status ibc_checksums_open(hid_t dataset, const char *name, const char *place,
                              ibc_checksums **checksums);

/* `first` is a multiple of ibc_checksum_rows, and so is `count` unless the rows are the last. */
ibc_status ibc_checksums_verify(ibc_checksums *checksums, const char *place, int64_t first,
                                int64_t count, const void *rows, int64_t row_bytes, bool texts);

/* Accepts NULL. */
void ibc_checksums_close(ibc_checksums *checksums);

#endif
