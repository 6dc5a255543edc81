#include "input/data_file/feature_writer.h"

#include "base/convert.h"
#include "base/exact_sum.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/temporary.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* A small matrix is stored as it is, which is easier on other programs. */
enum { NOTABLE_EMPTY_BYTES = 1 << 20, MOST_DENSE_BYTES = 1 << 26, LEAST_SAVING = 2 };

static ibc_status check_space(const ibc_feature_writer *self, double bytes)
{
    struct statvfs disk;
    if (self->file < 0 || statvfs(self->path, &disk) != 0 || disk.f_blocks == 0)
        return IBC_OK;
    double room = (double)disk.f_bavail * (double)disk.f_frsize;
    if (bytes <= room)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "needs %.3g GB, but its disk has %.3g GB of free space; write it elsewhere, or "
                    "take fewer rows with --row-range",
                    bytes / 1e9, room / 1e9);
}

static double dense_bytes(const ibc_feature_writer *self, int64_t rows, int64_t width)
{
    return (double)rows * (double)width * (double)ibc_element_bytes(self->element);
}

static ibc_status append_dense(ibc_feature_writer *self, ibc_element element, const void *values,
                               int64_t count)
{
    void *row = NULL;
    IBC_TRY(ibc_appender_next(&self->dense, &row));
    ibc_element_convert(element, values, count, self->element, row);
    for (int64_t i = 0; self->means && i < count; i++)
        if (isnan(((double *)row)[i]))
            ((double *)row)[i] = self->means[i];
    int64_t bytes = count * (int64_t)ibc_element_bytes(self->element);
    memset((char *)row + bytes, 0, (size_t)(self->dense.values.row_bytes - bytes));
    return IBC_OK;
}

/* Appends the writer's sparse row, whose columns count from 0. */
static ibc_status append_scattered(ibc_feature_writer *self)
{
    ibc_sparse_row *row = &self->row;
    void *dense = NULL;
    IBC_TRY(ibc_appender_next(&self->dense, &dense));
    memset(dense, 0, (size_t)self->dense.values.row_bytes);
    ibc_element_convert(IBC_FLOAT64, row->values, row->count, self->element, row->values);
    ibc_element_scatter(self->element, row->values, row->columns, row->count, dense);
    return IBC_OK;
}

/* Starts the dense features afresh in this type and the layout's width, with the rows so far. */
static ibc_status restart_dense(ibc_feature_writer *self, ibc_element element)
{
    ibc_element old = self->element;
    self->element = element;
    if (self->file < 0)
        return IBC_OK;
    const ibc_row_layout *layout = &self->layout;
    IBC_TRY(
        check_space(self, dense_bytes(self, ibc_max(layout->rows, self->rows), layout->features)));
    ibc_appender earlier = self->dense;
    ibc_status status =
        ibc_appender_start(&self->dense, self->file, element, (int)ibc_max(1, layout->row_axes),
                           layout->row_axes > 0 ? layout->row_shape : &layout->features);
    for (int64_t row = 0; status == IBC_OK && row < earlier.rows; row++) {
        const void *values = NULL;
        status = ibc_appender_get(&earlier, row, &values);
        if (status == IBC_OK)
            status = append_dense(self, old, values,
                                  earlier.values.row_bytes / (int64_t)ibc_element_bytes(old));
    }
    ibc_appender_close(&earlier);
    return status;
}

/* Rows of two shapes, such as 32 x 32 x 3 and 3 x 32 x 32, hold their values in different orders.
 * Axes of length 1 change nothing, and a flat row may be any shape flattened. */
static bool shapes_conflict(const ibc_row_layout *a, const ibc_row_layout *b)
{
    int64_t lengths[2][IBC_ROW_MAX_AXES] = {{0}};
    int counts[2] = {0};
    for (int side = 0; side < 2; side++) {
        const ibc_row_layout *layout = side == 0 ? a : b;
        for (int axis = 0; axis < layout->row_axes; axis++)
            if (layout->row_shape[axis] > 1)
                lengths[side][counts[side]++] = layout->row_shape[axis];
    }
    return counts[0] > 1 && counts[1] > 1 && memcmp(lengths[0], lengths[1], sizeof lengths[0]) != 0;
}

static ibc_status check_alike(const ibc_row_layout *own, const ibc_row_layout *layout)
{
    if (layout->targets != own->targets)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "has %" PRId64 " targets a row, but the sources before it have %" PRId64,
                        layout->targets, own->targets);
    if (layout->scale != own->scale)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "has the scale %g, but the sources before it have %g; if their values are "
                        "in the same units, give --scale",
                        layout->scale, own->scale);
    bool wider = layout->features > own->features;
    if (layout->features != own->features && !(wider ? own->sparse : layout->sparse))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "has %" PRId64 " features a row, but the sources before it have %" PRId64
                        "; only sources of one width can be joined",
                        layout->features, own->features);
    if (shapes_conflict(own, layout))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "its rows have another shape than those of the sources before it; put "
                        "their axes in one order ('ibc info' shows each shape)");
    return IBC_OK;
}

/* Files that number their columns are joined by those numbers, and any others by position. */
static ibc_status join_layout(ibc_feature_writer *self, ibc_row_layout next)
{
    ibc_row_layout *own = &self->layout;
    own->indexed = own->indexed && next.indexed && self->used;
    if (own->indexed) {
        int first = (int)ibc_min(own->first_index, next.first_index);
        own->features += own->first_index - first;
        next.features += next.first_index - first;
        own->first_index = next.first_index = first;
    }
    self->shift = own->first_index - next.first_index;
    IBC_TRY(check_alike(own, &next));
    own->literal_labels = own->literal_labels || next.literal_labels;
    own->has_gaps = own->has_gaps || next.has_gaps;
    own->sparse = own->sparse && next.sparse;
    own->rows = self->rows + next.rows;
    if (next.features <= own->features)
        return self->used ? IBC_OK : check_space(self, dense_bytes(self, next.rows, own->features));
    own->features = next.features;
    own->row_axes = 0;
    return self->used ? IBC_OK : restart_dense(self, self->element);
}

ibc_status ibc_feature_writer_begin(ibc_feature_writer *writer, const ibc_row_layout *layout)
{
    ibc_row_layout next = *layout;
    writer->source_width = next.features -= next.first_index;
    if (next.features < 1)
        return IBC_FAIL(IBC_ERROR_INPUT, "its rows have no features");
    if (next.targets > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT, "a row has more targets than the limit of %" PRId64,
                        IBC_LIMIT_FEATURES);
    if (writer->rows > 0)
        return join_layout(writer, next);
    writer->layout = next;
    return IBC_OK;
}

/* Takes the values that are not 0 into the writer's sparse row, with `first` added to the layout's
 * own numbers. */
static ibc_status gather(ibc_feature_writer *self, const ibc_row *given, int first)
{
    ibc_sparse_row *row = &self->row;
    int64_t count = given->columns ? given->count : self->source_width;
    IBC_TRY(ibc_sparse_row_reserve(row, count));
    ibc_element_to_doubles(given->element, given->features, count, row->values);
    row->count = 0;
    for (int32_t i = 0; i < count; i++) {
        row->columns[row->count] = first + (given->columns ? given->columns[i] + self->shift
                                                           : i + self->layout.first_index);
        row->values[row->count] = row->values[i];
        row->count += row->values[i] != 0;
    }
    return IBC_OK;
}

static ibc_status waiting_failed(const ibc_feature_writer *self)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "cannot keep sparse rows in the temporary file %s: %s; give a folder with more "
                    "room with --temp-dir",
                    self->waiting_path, strerror(errno));
}

static ibc_status write_waiting(ibc_feature_writer *self)
{
    if (!self->waiting) {
        IBC_TRY(ibc_temporary_create(self->temporary_directory, &self->waiting_path, NULL));
        self->waiting = fopen(self->waiting_path, "r+be");
    }
    const ibc_sparse_row *row = &self->row;
    size_t count = (size_t)row->count;
    bool written = self->waiting && fwrite(&row->count, sizeof row->count, 1, self->waiting) == 1 &&
                   fwrite(row->columns, sizeof *row->columns, count, self->waiting) == count &&
                   fwrite(row->values, sizeof *row->values, count, self->waiting) == count;
    return written ? IBC_OK : waiting_failed(self);
}

static ibc_status read_waiting(ibc_feature_writer *self, const int32_t *new_columns)
{
    ibc_sparse_row *row = &self->row; /* which has held every row, and so has the room */
    if (fread(&row->count, sizeof row->count, 1, self->waiting) != 1 ||
        fread(row->columns, sizeof *row->columns, (size_t)row->count, self->waiting) !=
            (size_t)row->count ||
        fread(row->values, sizeof *row->values, (size_t)row->count, self->waiting) !=
            (size_t)row->count)
        return waiting_failed(self);
    for (int64_t i = 0; i < row->count; i++)
        row->columns[i] = new_columns[row->columns[i]];
    return IBC_OK;
}

static ibc_status add_sparse(ibc_feature_writer *self, const ibc_row *row)
{
    int64_t end = self->layout.first_index + self->layout.features;
    if (end > self->used_capacity) {
        uint8_t *used = ibc_reallocate(self->used, end, 1);
        if (!used)
            return IBC_ERROR_MEMORY;
        memset(used + self->used_capacity, 0, (size_t)(end - self->used_capacity));
        self->used = used;
        self->used_capacity = end;
    }
    IBC_TRY(gather(self, row, 0));
    for (int64_t i = 0; i < self->row.count; i++)
        self->used[self->row.columns[i]] = 1;
    self->entries += self->row.count;
    return self->file < 0 ? IBC_OK : write_waiting(self);
}

ibc_status ibc_feature_writer_add(ibc_feature_writer *writer, const ibc_row *row)
{
    bool first = writer->rows++ == 0;
    if (first)
        writer->element = row->element;
    ibc_element element = ibc_element_holding(writer->element, row->element);
    if (writer->used || (first && row->columns)) {
        writer->element = element;
        return add_sparse(writer, row);
    }
    if (first || element != writer->element)
        IBC_TRY(restart_dense(writer, element));
    if (writer->file < 0)
        return IBC_OK;
    if (!row->columns)
        return append_dense(writer, row->element, row->features, writer->source_width);
    IBC_TRY(gather(writer, row, -writer->layout.first_index));
    return append_scattered(writer);
}

/* Leaves out the columns that are zero throughout, which changes no distance. */
static ibc_status choose_columns(ibc_feature_writer *self, int32_t *new_columns)
{
    ibc_row_layout *layout = &self->layout;
    self->columns = (ibc_column_map){
        .width = layout->features, .indexed = layout->indexed, .first_index = layout->first_index};
    const uint8_t *used = self->used + layout->first_index;
    int64_t count = 0;
    for (int64_t column = 0; column < layout->features; column++)
        count += used[column];
    if (dense_bytes(self, self->rows, layout->features - count) > NOTABLE_EMPTY_BYTES) {
        self->columns.kept = ibc_allocate(count + 1, sizeof *self->columns.kept);
        if (!self->columns.kept)
            return IBC_ERROR_MEMORY;
        layout->features = ibc_max(1, count);
        layout->row_axes = 0;
    }
    int32_t *kept = self->columns.kept;
    for (int32_t column = 0, next = 0; column < self->columns.width; column++) {
        if (!used[column])
            continue;
        new_columns[layout->first_index + column] = kept ? next : column;
        if (kept)
            kept[next++] = column;
    }
    return IBC_OK;
}

static ibc_status store_dense(ibc_feature_writer *self, const int32_t *new_columns)
{
    self->layout.rows = self->rows;
    IBC_TRY(restart_dense(self, self->element));
    for (int64_t row = 0; row < self->rows; row++) {
        IBC_TRY(read_waiting(self, new_columns));
        IBC_TRY(append_scattered(self));
    }
    return IBC_OK;
}

/* As AnnData stores a CSR matrix. */
static ibc_status store_compressed(ibc_feature_writer *self, const int32_t *new_columns,
                                   ibc_appender *values, ibc_appender *columns,
                                   ibc_appender *starts)
{
    IBC_TRY(ibc_appender_start(values, self->file, self->element, 0, NULL));
    IBC_TRY(ibc_appender_start(columns, self->file, IBC_INT32, 0, NULL));
    IBC_TRY(ibc_appender_start(starts, self->file, IBC_INT64, 0, NULL));
    IBC_TRY(ibc_appender_add(starts, &values->rows));
    ibc_sparse_row *row = &self->row;
    while (starts->rows <= self->rows) {
        IBC_TRY(read_waiting(self, new_columns));
        ibc_element_convert(IBC_FLOAT64, row->values, row->count, self->element, row->values);
        for (int64_t i = 0; i < row->count; i++) {
            IBC_TRY(ibc_appender_add(values, (char *)row->values + i * values->values.row_bytes));
            IBC_TRY(ibc_appender_add(columns, &row->columns[i]));
        }
        IBC_TRY(ibc_appender_add(starts, &values->rows));
    }
    IBC_TRY(ibc_appender_finish(values, "features/data"));
    IBC_TRY(ibc_appender_finish(columns, "features/indices"));
    IBC_TRY(ibc_appender_finish(starts, "features/indptr"));
    ibc_record *attributes = ibc_record_create();
    ibc_record_set_text(attributes, "encoding-type", "csr_matrix");
    ibc_record_set_integers(attributes, "shape", (int64_t[]){self->rows, self->layout.features}, 2);
    return ibc_write_attributes(self->file, "features", attributes);
}

static ibc_status store_sparse(ibc_feature_writer *self, int32_t *new_columns)
{
    IBC_TRY(choose_columns(self, new_columns));
    if (self->file < 0)
        return IBC_OK;
    if (fseek(self->waiting, 0, SEEK_SET) != 0)
        return waiting_failed(self);
    if (self->columns.kept)
        IBC_TRY(ibc_write_numbers(self->file, "source_columns", IBC_INT32, self->columns.kept,
                                  self->layout.features));
    double dense = dense_bytes(self, self->rows, self->layout.features);
    double compressed =
        (double)self->entries * (double)(sizeof(int32_t) + ibc_element_bytes(self->element));
    self->compressed = dense > MOST_DENSE_BYTES && dense > LEAST_SAVING * compressed;
    if (!self->compressed)
        return store_dense(self, new_columns);
    IBC_TRY(check_space(self, compressed));
    ibc_appender parts[3] = {0};
    ibc_status status = store_compressed(self, new_columns, &parts[0], &parts[1], &parts[2]);
    for (int i = 0; i < IBC_COUNT_OF(parts); i++)
        ibc_appender_close(&parts[i]);
    return status;
}

/* Only the last row of the last source settles a column's mean, so the rows are written again. */
static ibc_status fill_gaps(ibc_feature_writer *self)
{
    int64_t width = self->layout.features;
    ibc_exact_sum *sums = ibc_allocate(width, sizeof *sums);
    int64_t *counts = ibc_allocate(width, sizeof *counts);
    double *means = ibc_allocate(width, sizeof *means);
    ibc_status status = sums && counts && means ? IBC_OK : IBC_ERROR_MEMORY;
    for (int64_t row = 0; status == IBC_OK && row < self->rows; row++) {
        const void *values = NULL;
        status = ibc_appender_get(&self->dense, row, &values);
        if (status == IBC_OK)
            ibc_exact_sums_add_row(sums, counts, values, width);
    }
    for (int64_t i = 0; status == IBC_OK && i < width; i++)
        means[i] = ibc_exact_sum_mean(sums[i], counts[i]);
    self->means = means;
    if (status == IBC_OK)
        status = restart_dense(self, IBC_FLOAT64);
    free(sums);
    free(counts);
    free(means);
    return status;
}

ibc_status ibc_feature_writer_finish(ibc_feature_writer *writer)
{
    if (writer->used) {
        int32_t *new_columns = ibc_allocate(writer->used_capacity, sizeof *new_columns);
        ibc_status status = new_columns ? store_sparse(writer, new_columns) : IBC_ERROR_MEMORY;
        free(new_columns);
        IBC_TRY(status);
    }
    if (writer->file < 0)
        return IBC_OK;
    if (writer->layout.has_gaps && !writer->used && writer->element == IBC_FLOAT64)
        IBC_TRY(fill_gaps(writer));
    IBC_TRY(ibc_appender_finish(&writer->dense, "features"));
    ibc_record *attributes = ibc_record_create();
    ibc_record_set_real(attributes, "scale", writer->layout.scale);
    return ibc_write_attributes(writer->file, writer->compressed ? "features/data" : "features",
                                attributes);
}

void ibc_feature_writer_close(ibc_feature_writer *writer)
{
    ibc_appender_close(&writer->dense);
    ibc_sparse_row_free(&writer->row);
    if (writer->waiting)
        fclose(writer->waiting);
    ibc_temporary_remove(writer->waiting_path);
    free(writer->used);
    free(writer->columns.kept);
    *writer = (ibc_feature_writer){0};
}
