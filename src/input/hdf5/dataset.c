#include "input/hdf5/dataset.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

enum { USUAL_CACHE_BYTES = 1 << 20, SOURCES_CACHE_BYTES = 1 << 25, LEAST_CACHES = 4 };

/* A cache can be set only on opening. HDF5 passes it on to the sources of a virtual dataset. */
static void reopen(ibc_hdf5_dataset *self)
{
    hid_t access = H5Pcreate(H5P_DATASET_ACCESS);
    H5Pset_chunk_cache(access, (size_t)self->cache.slots | 1, (size_t)self->cache.bytes, 1);
    ibc_hdf5_close(self->id);
    self->id = H5Dopen2(self->file, self->path, access);
    ibc_hdf5_close(access);
    self->cached_bytes = 0;
}

/* A source keeps its cache until the virtual dataset is closed. Caches no larger than HDF5's usual
 * one are not worth opening every source again. */
void ibc_hdf5_limit_caches(ibc_hdf5_dataset *self, int64_t first, int64_t count, int64_t bytes)
{
    int64_t most = ibc_max(SOURCES_CACHE_BYTES, LEAST_CACHES * self->cache.bytes);
    if (self->cache.bytes > USUAL_CACHE_BYTES && self->cache.all_bytes > most &&
        self->cached_bytes > most)
        reopen(self);
    self->cached_bytes += bytes + (first == self->next ? 0 : self->cache.bytes);
    self->next = first + count;
}

void ibc_hdf5_dataset_release(void *state)
{
    ibc_hdf5_dataset *self = state;
    ibc_checksums_close(self->checksums);
    free(self->gzip);
    free(self->block);
    free(self->path);
    ibc_hdf5_close(self->type);
    ibc_hdf5_close(self->id);
    ibc_hdf5_close(self->file);
}

ibc_status ibc_hdf5_array_create(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                 size_t state_bytes, ibc_array **array)
{
    *array = ibc_array_create(place, state_bytes);
    if (!*array)
        return IBC_ERROR_MEMORY;
    ibc_entry_describe_stored(entry, *array);
    (*array)->release = ibc_hdf5_dataset_release;
    ibc_hdf5_dataset *self = (*array)->state;
    H5Iinc_ref(file);
    self->file = file;
    self->path = ibc_text_copy(entry->path ? entry->path : entry->name);
    if (!self->path)
        return IBC_ERROR_MEMORY;
    self->id = H5Dopen2(file, self->path, H5P_DEFAULT);
    if (self->id < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open it (%s)", place, ibc_hdf5_reason());
    IBC_TRY(ibc_hdf5_check_storage(self->id, entry->reversed, place, &self->cache));
    if (self->cache.chunk_rows > 0)
        reopen(self);
    (*array)->chunk_rows = self->cache.bytes > 0 ? self->cache.chunk_rows : 0;
    IBC_TRY(ibc_checksums_open(self->id, entry->name, place, &self->checksums));
    (*array)->is_checksummed = self->checksums != NULL;
    return IBC_OK;
}
