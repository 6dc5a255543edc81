#include "input/hdf5/checksums.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/hdf5/slab.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* The cache covers 64 GB of data, so rows in any order rarely cost a second read. */
enum { COVERED_BYTES = 1 << 14, PAGE_SUMS = 1 << 10, CACHED_PAGES = 1 << 12 };

typedef struct {
    int64_t end; /* the index after its last checksum; 0 while it is empty */
    uint32_t sums[PAGE_SUMS];
} page;

struct ibc_checksums {
    hid_t dataset;
    int64_t count;
    page *pages[CACHED_PAGES];
};

int64_t ibc_checksum_rows(int64_t row_bytes)
{
    return ibc_max(1, COVERED_BYTES / ibc_max(1, row_bytes));
}

uint32_t ibc_checksum(const void *rows, int64_t count, int64_t row_bytes, bool texts)
{
    if (!texts)
        return (uint32_t)XXH3_64bits(rows, (size_t)(count * row_bytes));
    uint64_t hash = 0;
    for (int64_t row = 0; row < count; row++) {
        const char *text = ((const char *const *)rows)[row];
        hash = XXH3_64bits_withSeed(text, text ? strlen(text) : 0, hash);
    }
    return (uint32_t)hash;
}

ibc_status ibc_checksums_open(hid_t dataset, const char *name, const char *place,
                              ibc_checksums **checksums)
{
    *checksums = NULL;
    if (H5Aexists(dataset, IBC_CHECKSUM_ATTRIBUTE) == 0 ||
        H5Lexists(dataset, "/" IBC_CHECKSUM_GROUP, H5P_DEFAULT) == 0)
        return IBC_OK;
    char *path = ibc_text_format("/" IBC_CHECKSUM_GROUP "/%s", name);
    *checksums = path ? ibc_allocate(1, sizeof **checksums) : NULL;
    if (*checksums)
        (*checksums)->dataset = H5Dopen2(dataset, path, H5P_DEFAULT);
    free(path);
    if (!*checksums)
        return IBC_ERROR_MEMORY;
    (*checksums)->count = ibc_hdf5_length((*checksums)->dataset);
    if ((*checksums)->count >= 0)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: its checksums cannot be read, so the file is damaged; copy or import it "
                    "again. If you changed it on purpose, delete its group '" IBC_CHECKSUM_GROUP
                    "'",
                    place);
}

static ibc_status compare(ibc_checksums *self, int64_t index, uint32_t sum, bool *same)
{
    *same = false;
    page **slot = &self->pages[index / PAGE_SUMS % CACHED_PAGES];
    if (!*slot)
        *slot = ibc_allocate(1, sizeof **slot);
    if (!*slot)
        return IBC_ERROR_MEMORY;
    int64_t first = index - index % PAGE_SUMS;
    int64_t end = ibc_min(first + PAGE_SUMS, self->count);
    if (index < end && (*slot)->end != end)
        (*slot)->end = ibc_hdf5_read_slab(self->dataset, H5T_NATIVE_UINT32, 0, first, end - first,
                                          (*slot)->sums) < 0
                           ? 0
                           : end;
    *same = index < end && (*slot)->end == end && (*slot)->sums[index - first] == sum;
    return IBC_OK;
}

ibc_status ibc_checksums_verify(ibc_checksums *checksums, const char *place, int64_t first,
                                int64_t count, const void *rows, int64_t row_bytes, bool texts)
{
    int64_t step = ibc_checksum_rows(row_bytes);
    for (int64_t done = 0; done < count; done += step) {
        int64_t covered = ibc_min(step, count - done);
        uint32_t sum =
            ibc_checksum((const char *)rows + done * row_bytes, covered, row_bytes, texts);
        bool same = false;
        IBC_TRY(compare(checksums, (first + done) / step, sum, &same));
        if (!same)
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: rows %" PRId64 " to %" PRId64
                " do not match their checksum, so the file is damaged; copy or import it again. If "
                "you changed it on purpose, delete its group '" IBC_CHECKSUM_GROUP "'",
                place, first + done, first + done + covered - 1);
    }
    return IBC_OK;
}

void ibc_checksums_close(ibc_checksums *checksums)
{
    if (!checksums)
        return;
    ibc_hdf5_close(checksums->dataset);
    for (int i = 0; i < CACHED_PAGES; i++)
        free(checksums->pages[i]);
    free(checksums);
}
