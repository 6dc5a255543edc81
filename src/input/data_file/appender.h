/* An HDF5 dataset that grows by rows, in constant memory. It has no name until it is finished, so
 * closing it early gives its space back. All Local. Messages lack the file's name. */
#ifndef IBC_INPUT_DATA_FILE_APPENDER_H
#define IBC_INPUT_DATA_FILE_APPENDER_H

#include "input/array/array.h"
#include "input/hdf5/slab.h"

/* All zeros is one that was never started. */
typedef struct {
    hid_t file;
    hid_t type; /* borrowed */
    hid_t dataset;
    int axes;
    hsize_t shape[IBC_ARRAY_MAX_AXES];
    int64_t row_bytes;
    char *block;
    int64_t block_capacity;
    int64_t block_rows;
    int64_t written_rows;
} ibc_appender;

ibc_status ibc_appender_start(ibc_appender *appender, hid_t file, hid_t type, int row_axes,
                              const int64_t *row_shape);

/* Gives the place for the next row, to be filled before the next call. */
ibc_status ibc_appender_next(ibc_appender *appender, void **row);

ibc_status ibc_appender_add(ibc_appender *appender, const void *values);

/* Writes the rows that wait in the block. With `last`, a small dataset is stored in one piece. */
ibc_status ibc_appender_flush(ibc_appender *appender, bool last);

/* Reads rows that were flushed into the block: as many as it holds, or as are left. */
ibc_status ibc_appender_load(ibc_appender *appender, int64_t first, int64_t *count);

/* Flushes the dataset and names it. */
ibc_status ibc_appender_finish(ibc_appender *appender, const char *name);

void ibc_appender_close(ibc_appender *appender);

/* The failure of an HDF5 call that writes. */
ibc_status ibc_hdf5_write_failure(void);

#endif
