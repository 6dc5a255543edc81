/* One HDF5 dataset as an array. All Local. */
#ifndef IBC_INPUT_HDF5_DATASET_H
#define IBC_INPUT_HDF5_DATASET_H

#include "input/array/catalog.h"
#include "input/hdf5/checksums.h"
#include "input/hdf5/gzip_chunks.h"
#include "input/hdf5/slab.h"

/* A cache for one row of chunks, so that no chunk is unpacked twice. */
typedef struct {
    int64_t chunk_rows; /* 0 if there are no chunks */
    int64_t bytes;
    int64_t slots;
    int64_t all_bytes; /* since each source of a virtual dataset gets such a cache */
} ibc_hdf5_cache;

/* The state of each kind of array starts with this. */
typedef struct {
    hid_t id, file;
    char *path;
    hid_t type;               /* in memory */
    ibc_checksums *checksums; /* or NULL */
    ibc_gzip_chunks *gzip;    /* or NULL */
    void *block;              /* some rows that were read ahead, or NULL */
    ibc_hdf5_cache cache;
    int64_t cached_bytes; /* at most, since it was opened */
    int64_t next;         /* where the last read ended */
} ibc_hdf5_dataset;

/* Refuses a dataset that would read as fill values, or that needs a filter which is absent, and
 * plans its cache. `reversed` says that its rows lie along its last axis. */
ibc_status ibc_hdf5_check_storage(hid_t dataset, bool reversed, const char *place,
                                  ibc_hdf5_cache *cache);

/* Opens the entry's dataset, as an array that cannot read yet. Close it whatever the outcome. */
ibc_status ibc_hdf5_array_create(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                 size_t state_bytes, ibc_array **array);

/* The array's `release`. */
void ibc_hdf5_dataset_release(void *state);

/* To be called before each read, so that the caches of many sources do not pile up. */
void ibc_hdf5_limit_caches(ibc_hdf5_dataset *self, int64_t first, int64_t count, int64_t bytes);

/* The kinds of array. Close it whatever the outcome. Frames are an encoded image in each row. */
typedef ibc_status ibc_hdf5_opener(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                   ibc_array **array);
ibc_hdf5_opener ibc_hdf5_open_numbers, ibc_hdf5_open_texts, ibc_hdf5_open_frames;

/* If the entry's dataset holds frames, makes it the entry of their pixels. */
ibc_status ibc_hdf5_describe_frames(hid_t dataset, const char *name, ibc_catalog_entry *entry);

/* Adds h5py's LZF, if this build has it and h5py has not done so in this same library. */
void ibc_hdf5_register_filters(void);

/* Refuses a dataset, by its creation properties, that needs a filter which is absent. */
ibc_status ibc_hdf5_check_filters(hid_t creation, const char *place);

#endif
