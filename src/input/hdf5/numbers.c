/* An HDF5 dataset of numbers as an array. */
#include "input/hdf5/dataset.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/hdf5/describe.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LARGEST_READ_BYTES = 1 << 30, VERIFIED_BYTES = 1 << 20 };

typedef struct {
    ibc_hdf5_dataset dataset; /* its block is the rows of one checksum */
    ibc_value_layout encoding;
    int64_t block_end; /* 0 while that is empty */
} numbers;

static ibc_status read_slab(ibc_array *array, int axis, int64_t first, int64_t count,
                            int64_t values, void *out)
{
    numbers *self = array->state;
    if (values == 0)
        return IBC_OK;
    ibc_hdf5_limit_caches(&self->dataset, first, count,
                          values * (int64_t)ibc_element_bytes(array->element));
    ibc_hdf5_dataset *dataset = &self->dataset;
    if (!(axis == 0 && dataset->gzip &&
          ibc_gzip_chunks_read(dataset->gzip, dataset->id, first, count, out)) &&
        ibc_hdf5_read_slab(dataset->id, dataset->type, axis, first, count, out) < 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: cannot read rows %" PRId64 " to %" PRId64
                        " (%s); the file may be damaged",
                        array->place, first, first + count - 1, ibc_hdf5_reason());
    ibc_decode_values(array->element, self->encoding, out, values);
    return IBC_OK;
}

static ibc_status read_rows(ibc_array *array, int64_t first, int64_t count, void *out)
{
    int64_t width = ibc_array_width(array);
    int64_t row_bytes = width * (int64_t)ibc_element_bytes(array->element);
    int64_t step = ibc_max(1, LARGEST_READ_BYTES / ibc_max(1, row_bytes));
    for (int64_t done = 0; done < count; done += step) {
        int64_t rows = ibc_min(step, count - done);
        IBC_TRY(
            read_slab(array, 0, first + done, rows, rows * width, (char *)out + done * row_bytes));
    }
    return IBC_OK;
}

static ibc_status read_and_verify(ibc_array *array, int64_t first, int64_t count, int64_t row_bytes,
                                  char *out)
{
    const numbers *self = array->state;
    /* In pieces, so that each is still in the cache when it is hashed. */
    int64_t step = ibc_max(1, VERIFIED_BYTES / (ibc_checksum_rows(row_bytes) * row_bytes)) *
                   ibc_checksum_rows(row_bytes);
    for (int64_t done = 0; done < count; done += step) {
        int64_t rows = ibc_min(step, count - done);
        IBC_TRY(read_rows(array, first + done, rows, out + done * row_bytes));
        IBC_TRY(ibc_checksums_verify(self->dataset.checksums, array->place, first + done, rows,
                                     out + done * row_bytes, row_bytes, false));
    }
    return IBC_OK;
}

static ibc_status load_block(ibc_array *array, int64_t first, int64_t end, int64_t row_bytes)
{
    numbers *self = array->state;
    if (self->block_end == end)
        return IBC_OK;
    if (!self->dataset.block)
        self->dataset.block = ibc_allocate_bulk(ibc_checksum_rows(row_bytes), (size_t)row_bytes);
    if (!self->dataset.block)
        return IBC_ERROR_MEMORY;
    self->block_end = 0;
    IBC_TRY(read_and_verify(array, first, end - first, row_bytes, self->dataset.block));
    self->block_end = end;
    return IBC_OK;
}

static ibc_status read_checked_rows(ibc_array *array, int64_t first, int64_t count, void *out)
{
    const numbers *self = array->state;
    int64_t row_bytes = ibc_array_width(array) * (int64_t)ibc_element_bytes(array->element);
    int64_t step = ibc_checksum_rows(row_bytes);
    for (int64_t row = first, end = first + count, rows = 0; row_bytes > 0 && row < end;
         row += rows) {
        char *next = (char *)out + (row - first) * row_bytes;
        int64_t ahead = row % step;
        rows = end - row - (end - row) % step;
        if (ahead == 0 && rows > 0) {
            IBC_TRY(read_and_verify(array, row, rows, row_bytes, next));
            continue;
        }
        IBC_TRY(load_block(array, row - ahead, ibc_min(row - ahead + step, array->shape[0]),
                           row_bytes));
        rows = ibc_min(end - row, step - ahead);
        memcpy(next, (char *)self->dataset.block + ahead * row_bytes, (size_t)(rows * row_bytes));
    }
    return IBC_OK;
}

static ibc_status read_columns(ibc_array *array, int64_t first, int64_t count, void *out)
{
    int last = array->axes - 1;
    return read_slab(array, last, first, count, count * ibc_shape_product(array->shape, last), out);
}

static ibc_status read_enum_names(hid_t type, ibc_value_names *names)
{
    int count = H5Tget_nmembers(type);
    names->names = ibc_allocate(ibc_max(0, count), sizeof *names->names);
    names->values = ibc_allocate(ibc_max(0, count), sizeof *names->values);
    ibc_status status = names->names && names->values ? IBC_OK : IBC_ERROR_MEMORY;
    hid_t base = H5Tget_super(type);
    for (unsigned member = 0; status == IBC_OK && (int)member < count; member++) {
        H5Tget_member_value(type, member, &names->values[member]);
        H5Tconvert(base, H5T_NATIVE_INT64, 1, &names->values[member], NULL, H5P_DEFAULT);
        char *name = H5Tget_member_name(type, member);
        names->names[names->count++] = ibc_text_copy(name ? name : "");
        H5free_memory(name);
        if (!names->names[member])
            status = IBC_ERROR_MEMORY;
    }
    ibc_hdf5_close(base);
    return status;
}

/* HDF5 converts unusual types itself, but float16 only a bit at a time, so that is done here. */
static ibc_status choose_memory_type(ibc_array *array, const ibc_catalog_entry *entry)
{
    numbers *self = array->state;
    hid_t stored = ibc_hdf5_stored_type(self->dataset.id, entry);
    H5T_class_t kind = H5Tget_class(stored);
    if (kind != H5T_ENUM && kind != H5T_BITFIELD && !entry->encoding.half) {
        ibc_hdf5_close(stored);
        self->dataset.type = H5Tcopy(ibc_hdf5_native_type(array->element));
        return IBC_OK;
    }
    self->dataset.type = stored;
    self->encoding.half = entry->encoding.half;
    self->encoding.swapped = (H5Tget_order(stored) == H5T_ORDER_BE) != IBC_HOST_IS_BIG_ENDIAN;
    bool named = kind == H5T_ENUM && strcmp(entry->type, "bool") != 0;
    return named ? read_enum_names(stored, &array->value_names) : IBC_OK;
}

/* An unusable attribute gives NaN, which is an error only if that scale comes to be used. */
static void read_scale(ibc_array *array, hid_t dataset)
{
    if (H5Aexists(dataset, "scale") <= 0)
        return;
    if (!ibc_hdf5_attribute_numbers(dataset, "scale", 1, &array->scale) ||
        !isfinite(array->scale) || array->scale <= 0)
        array->scale = NAN;
}

ibc_status ibc_hdf5_open_numbers(hid_t file, const ibc_catalog_entry *entry, const char *place,
                                 ibc_array **array)
{
    IBC_TRY(ibc_hdf5_array_create(file, entry, place, sizeof(numbers), array));
    ibc_hdf5_dataset *dataset = (*array)->state;
    (*array)->read = dataset->checksums ? read_checked_rows : read_rows;
    (*array)->read_columns = entry->member == IBC_HDF5_FIELD ? NULL : read_columns;
    read_scale(*array, dataset->id);
    IBC_TRY(choose_memory_type(*array, entry));
    dataset->type = ibc_hdf5_row_type(dataset->id, entry, dataset->type);
    return ibc_gzip_chunks_open(dataset->id, dataset->type, dataset->cache.bytes, &dataset->gzip);
}
