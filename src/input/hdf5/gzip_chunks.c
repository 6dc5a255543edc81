#include "input/hdf5/gzip_chunks.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>
#include <string.h>

#ifdef IBC_HAVE_DEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

/* A band is the chunks that hold the same rows. */
struct ibc_gzip_chunks {
    int axes;
    hsize_t shape[H5S_MAX_RANK], chunk[H5S_MAX_RANK];
    bool is_shuffled; /* a chunk holds all its values' first bytes, then the second, and so on */
    int64_t value_bytes, row_bytes, chunk_row_values;
    bool has_whole_rows, has_failed;
    int64_t band_end; /* of the rows that were unpacked for a read of only some; 0 if none were */
    uint8_t band[];
};

static H5Z_filter_t filter_at(hid_t creation, int index)
{
    return H5Pget_filter2(creation, (unsigned)index, NULL, NULL, NULL, 0, NULL, NULL);
}

ibc_status ibc_gzip_chunks_open(hid_t dataset, hid_t type, int64_t most_bytes,
                                ibc_gzip_chunks **chunks)
{
    hid_t creation = H5Dget_create_plist(dataset), space = H5Dget_space(dataset);
    hid_t stored = H5Dget_type(dataset);
    int filters = H5Pget_nfilters(creation);
    ibc_gzip_chunks c = {.is_shuffled =
                             filters == 2 && filter_at(creation, 0) == H5Z_FILTER_SHUFFLE,
                         .value_bytes = (int64_t)H5Tget_size(type),
                         .chunk_row_values = 1};
    c.axes = H5Sget_simple_extent_dims(space, c.shape, NULL);
    bool serves = filters == 1 + c.is_shuffled &&
                  filter_at(creation, filters - 1) == H5Z_FILTER_DEFLATE &&
                  H5Tequal(stored, type) > 0 && c.axes > 1 &&
                  H5Pget_chunk(creation, H5S_MAX_RANK, c.chunk) == c.axes;
    ibc_hdf5_close(stored);
    ibc_hdf5_close(space);
    ibc_hdf5_close(creation);
    c.row_bytes = c.value_bytes;
    for (int axis = 1; serves && axis < c.axes; axis++) {
        serves = c.chunk[axis] <= c.shape[axis];
        c.row_bytes *= (int64_t)c.shape[axis];
        c.chunk_row_values *= (int64_t)c.chunk[axis];
    }
    if (!serves || (double)c.chunk[0] * (double)c.row_bytes > (double)most_bytes)
        return IBC_OK;
    c.has_whole_rows = c.chunk_row_values * c.value_bytes == c.row_bytes;
    c.is_shuffled &= c.value_bytes > 1;
    *chunks = ibc_allocate((int64_t)sizeof c + (int64_t)c.chunk[0] * c.row_bytes, 1);
    if (*chunks)
        **chunks = c;
    return *chunks ? IBC_OK : IBC_ERROR_MEMORY;
}

static bool inflate_exactly(const void *packed, size_t packed_bytes, void *out, size_t bytes)
{
#ifdef IBC_HAVE_DEFLATE
    struct libdeflate_decompressor *state = libdeflate_alloc_decompressor();
    bool is_whole = state && libdeflate_zlib_decompress(state, packed, packed_bytes, out, bytes,
                                                        NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(state);
    return is_whole;
#else
    uLongf made = bytes;
    return uncompress(out, &made, packed, packed_bytes) == Z_OK && made == bytes;
#endif
}

/* One chunk on its way from the file to the rows of its band. */
typedef struct {
    hsize_t corner[H5S_MAX_RANK];
    hsize_t packed_bytes;
    uint8_t *band;
    /* Where in a row each of the chunk's values for it goes, or -1 beyond the dataset's edge. The
     * packed chunk follows, and then room to unpack it. */
    int64_t places[];
} transfer;

static int64_t place_of(const ibc_gzip_chunks *c, const hsize_t *corner, hsize_t value)
{
    int64_t place = 0, stride = c->value_bytes;
    for (int axis = c->axes - 1; axis > 0; value /= c->chunk[axis--]) {
        hsize_t at = corner[axis] + value % c->chunk[axis];
        if (at >= c->shape[axis])
            return -1;
        place += (int64_t)at * stride;
        stride *= (int64_t)c->shape[axis];
    }
    return place;
}

static bool unpack(const ibc_gzip_chunks *c, transfer *t)
{
    int64_t width = c->chunk_row_values, values = (int64_t)c->chunk[0] * width;
    int64_t rows = ibc_min((int64_t)c->chunk[0], (int64_t)(c->shape[0] - t->corner[0]));
    int64_t value_step = c->is_shuffled ? 1 : c->value_bytes;
    uint8_t *packed = (uint8_t *)(t->places + width), *unpacked = packed + t->packed_bytes;
    if (!inflate_exactly(packed, t->packed_bytes, unpacked, (size_t)(values * c->value_bytes)))
        return false;
    if (c->has_whole_rows && !c->is_shuffled) {
        memcpy(t->band, unpacked, (size_t)(rows * c->row_bytes));
        return true;
    }
    for (int64_t i = 0; i < width; i++)
        t->places[i] = c->has_whole_rows ? i * c->value_bytes : place_of(c, t->corner, (hsize_t)i);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t byte = 0; byte < c->value_bytes; byte++) {
            const uint8_t *from =
                unpacked + row * width * value_step + byte * (c->is_shuffled ? values : 1);
            uint8_t *restrict to = t->band + row * c->row_bytes + byte;
            for (int64_t i = 0; i < width; i++)
                if (t->places[i] >= 0)
                    to[t->places[i]] = from[i * value_step];
        }
    return true;
}

/* False also for a chunk to which a filter was not applied. */
static bool read_chunk(hid_t dataset, const hsize_t *corner, void *out, size_t bytes)
{
    uint32_t skipped = 0;
#if H5_VERSION_GE(2, 0, 0)
    herr_t result = H5Dread_chunk2(dataset, H5P_DEFAULT, corner, &skipped, out, &bytes);
#else
    herr_t result = H5Dread_chunk(dataset, H5P_DEFAULT, corner, &skipped, out);
    (void)bytes;
#endif
    return result >= 0 && skipped == 0;
}

static transfer *read_packed(const ibc_gzip_chunks *c, hid_t dataset, const hsize_t *corner)
{
    int64_t row_values = c->chunk_row_values;
    int64_t bytes = (int64_t)c->chunk[0] * row_values * c->value_bytes;
    hsize_t packed = 0;
    if (H5Dget_chunk_storage_size(dataset, corner, &packed) < 0 || packed == 0 ||
        packed > 2 * (hsize_t)bytes + 64)
        return NULL;
    transfer *t = ibc_allocate_bulk(
        (int64_t)(sizeof *t + packed) + row_values * (int64_t)sizeof *t->places + bytes, 1);
    if (!t || !read_chunk(dataset, corner, t->places + row_values, packed)) {
        free(t);
        return NULL;
    }
    memcpy(t->corner, corner, sizeof t->corner);
    t->packed_bytes = packed;
    return t;
}

/* Only the calling thread uses HDF5. */
static void start_band(ibc_gzip_chunks *c, hid_t dataset, int64_t first, uint8_t *band)
{
    hsize_t corner[H5S_MAX_RANK] = {(hsize_t)first};
    for (int axis = 1; axis > 0;) {
        transfer *t = read_packed(c, dataset, corner);
        if (t)
            t->band = band;
#pragma omp task
        {
            if (!t || !unpack(c, t))
                __atomic_store_n(&c->has_failed, true, __ATOMIC_RELAXED);
            free(t);
        }
        for (axis = c->axes - 1; axis > 0 && (corner[axis] += c->chunk[axis]) >= c->shape[axis];)
            corner[axis--] = 0;
    }
}

bool ibc_gzip_chunks_read(ibc_gzip_chunks *chunks, hid_t dataset, int64_t first, int64_t count,
                          void *out)
{
    ibc_gzip_chunks *c = chunks;
    int64_t height = (int64_t)c->chunk[0];
    if (c->has_failed)
        return false;
    ibc_hdf5_silence();
    for (int64_t start = first - first % height; start < first + count; start += height) {
        int64_t end = ibc_min(start + height, (int64_t)c->shape[0]), from = ibc_max(start, first);
        int64_t rows = ibc_min(end, first + count) - from;
        uint8_t *to = (uint8_t *)out + (from - first) * c->row_bytes;
        if (rows == end - start) {
            start_band(c, dataset, start, to);
            continue;
        }
        if (c->band_end != end)
            start_band(c, dataset, start, c->band);
        c->band_end = end;
#pragma omp taskwait
        memcpy(to, c->band + (from - start) * c->row_bytes, (size_t)(rows * c->row_bytes));
    }
#pragma omp taskwait
    return !c->has_failed;
}
