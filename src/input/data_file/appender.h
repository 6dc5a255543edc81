/* An HDF5 dataset that grows by rows, with its checksums, in constant memory. It has no name until
 * it is finished, so closing it early gives its space back. All Local. Messages lack the file's
 * name. */
#ifndef IBC_INPUT_DATA_FILE_APPENDER_H
#define IBC_INPUT_DATA_FILE_APPENDER_H

#include "input/array/array.h"
#include "input/hdf5/slab.h"

/* All zeros is one that was never started. */
typedef struct {
    hid_t type; /* borrowed */
    hid_t id;
    int axes;
    hsize_t shape[IBC_ARRAY_MAX_AXES]; /* as written so far */
    int64_t row_bytes;
    char *block;
    int64_t block_capacity;
    int64_t block_rows; /* that wait to be written */
} ibc_growing_dataset;

typedef struct {
    hid_t file;
    hid_t text_type; /* positive if the rows are texts */
    ibc_growing_dataset values;
    ibc_growing_dataset checksums;
    int64_t rows;
    int64_t loaded_end; /* of the rows that were read back into the block */
} ibc_appender;

ibc_status ibc_appender_start(ibc_appender *appender, hid_t file, ibc_element element, int row_axes,
                              const int64_t *row_shape);
ibc_status ibc_appender_start_texts(ibc_appender *appender, hid_t file);

static inline bool ibc_appender_is_started(const ibc_appender *appender)
{
    return appender->values.block;
}

/* Gives the place for the next row, to be filled before the next call. */
ibc_status ibc_appender_next(ibc_appender *appender, void **row);

ibc_status ibc_appender_add(ibc_appender *appender, const void *values);
ibc_status ibc_appender_add_text(ibc_appender *appender, const char *text);

/* Reads back the rows of numbers, in order. None can be added afterwards. */
ibc_status ibc_appender_get(ibc_appender *appender, int64_t row, const void **values);

/* Writes what waits, and names the dataset. Does nothing for one that was never started. */
ibc_status ibc_appender_finish(ibc_appender *appender, const char *name);

void ibc_appender_close(ibc_appender *appender);

/* A whole list at once. */
ibc_status ibc_write_numbers(hid_t file, const char *name, ibc_element element, const void *values,
                             int64_t count);
ibc_status ibc_write_texts(hid_t file, const char *name, char *const *texts, int64_t count);

/* Writes the record's keys as attributes of the object of that name, and frees it. */
ibc_status ibc_write_attributes(hid_t file, const char *name, ibc_record *attributes);

#endif
