#include "input/data_file/data_writer.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/convert.h"
#include "input/data_file/appender.h"
#include "input/data_file/category_writer.h"
#include "storage/hdf5/record.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct ibc_data_writer {
    const char *name;
    const char *source; /* of the rows now coming */
    hid_t file;         /* negative when only counting */
    hid_t text_type;
    ibc_row_layout layout;
    int64_t source_features;
    ibc_element element;
    int64_t rows;
    bool has_labels;
    bool has_groups;
    bool has_names;
    ibc_appender features;
    ibc_appender targets;
    ibc_appender names;
    ibc_category_writer labels;
    ibc_category_writer groups;
};

ibc_status ibc_data_writer_open(const char *path, const char *name, ibc_data_writer **writer)
{
    *writer = ibc_allocate(1, sizeof **writer);
    if (!*writer)
        return IBC_ERROR_MEMORY;
    (*writer)->name = name;
    (*writer)->file = (*writer)->text_type = H5I_INVALID_HID;
    if (!path)
        return IBC_OK;
    IBC_TRY(ibc_hdf5_open(path, name, IBC_HDF5_CREATE, &(*writer)->file));
    (*writer)->text_type = ibc_hdf5_text_type();
    return IBC_OK;
}

/* A failure to write is the output's; any other is the source's. */
static ibc_status placed(const ibc_data_writer *writer, ibc_status status)
{
    if (status == IBC_OK)
        return status;
    return IBC_FAIL(status, "%s: %s", status == IBC_ERROR_SYSTEM ? writer->name : writer->source,
                    ibc_error_message());
}

static ibc_status append_features(ibc_appender *to, ibc_element element, const void *values,
                                  ibc_element from, int64_t count)
{
    void *row = NULL;
    IBC_TRY(ibc_appender_next(to, &row));
    ibc_element_convert(from, values, count, element, row);
    int64_t bytes = count * (int64_t)ibc_element_bytes(element);
    memset((char *)row + bytes, 0, (size_t)(to->row_bytes - bytes));
    return IBC_OK;
}

static ibc_status copy_features(ibc_appender *from, ibc_element old, ibc_appender *to,
                                ibc_element element)
{
    int64_t width = from->row_bytes / (int64_t)ibc_element_bytes(old);
    if (from->written_rows > 0)
        IBC_TRY(ibc_appender_flush(from, false));
    int64_t rows = from->written_rows + from->block_rows;
    for (int64_t first = 0, count = from->block_rows; first < rows; first += count) {
        if (from->written_rows > 0)
            IBC_TRY(ibc_appender_load(from, first, &count));
        for (int64_t row = 0; row < count; row++)
            IBC_TRY(append_features(to, element, from->block + row * from->row_bytes, old, width));
    }
    return IBC_OK;
}

/* Starts the features afresh with this element and the layout's width, keeping the rows so far. */
static ibc_status restart_features(ibc_data_writer *writer, ibc_element element)
{
    ibc_element old = writer->element;
    writer->element = element;
    if (writer->file < 0)
        return IBC_OK;
    const ibc_row_layout *layout = &writer->layout;
    ibc_appender earlier = writer->features;
    ibc_status status =
        ibc_appender_start(&writer->features, writer->file, ibc_hdf5_native_type(element),
                           (int)ibc_max(1, layout->row_axes),
                           layout->row_axes > 0 ? layout->row_shape : &layout->features);
    if (status == IBC_OK && writer->rows > 0)
        status = copy_features(&earlier, old, &writer->features, element);
    ibc_appender_close(&earlier);
    return status;
}

static ibc_status check_layout(const ibc_row_layout *layout)
{
    if (layout->features < 1)
        return IBC_FAIL(IBC_ERROR_INPUT, "its rows have no features");
    if (layout->features > IBC_LIMIT_FEATURES || layout->targets > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT, "a row has more features than the limit of %" PRId64,
                        IBC_LIMIT_FEATURES);
    return IBC_OK;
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

static ibc_status join_layout(ibc_data_writer *writer, const ibc_row_layout *layout)
{
    ibc_row_layout *own = &writer->layout;
    own->literal_labels = own->literal_labels || layout->literal_labels;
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
    own->sparse = own->sparse && layout->sparse;
    if (!wider)
        return IBC_OK;
    own->features = layout->features;
    own->row_axes = 0;
    return restart_features(writer, writer->element);
}

ibc_status ibc_data_writer_begin(ibc_data_writer *writer, const char *source,
                                 const ibc_row_layout *layout)
{
    writer->source = source;
    writer->source_features = layout->features;
    IBC_TRY(placed(writer, check_layout(layout)));
    if (writer->rows > 0)
        return placed(writer, join_layout(writer, layout));
    writer->layout = *layout;
    return IBC_OK;
}

static ibc_status start_datasets(ibc_data_writer *writer, const ibc_row *row)
{
    writer->has_labels = row->label != NULL;
    writer->has_groups = row->group != NULL;
    writer->has_names = row->name != NULL;
    IBC_TRY(restart_features(writer, row->element));
    hid_t file = writer->file;
    if (file < 0)
        return IBC_OK;
    if (writer->has_labels)
        IBC_TRY(ibc_appender_start(&writer->labels.codes, file, H5T_NATIVE_INT32, 0, NULL));
    if (writer->has_groups)
        IBC_TRY(ibc_appender_start(&writer->groups.codes, file, H5T_NATIVE_INT32, 0, NULL));
    if (writer->has_names)
        IBC_TRY(ibc_appender_start(&writer->names, file, writer->text_type, 0, NULL));
    if (writer->layout.targets > 0)
        IBC_TRY(ibc_appender_start(&writer->targets, file, H5T_NATIVE_DOUBLE, 1,
                                   &writer->layout.targets));
    return IBC_OK;
}

/* The block holds copies of the names, which are freed once they are written. */
static ibc_status flush_names(ibc_appender *names, bool write, bool last)
{
    int64_t count = names->block_rows;
    ibc_status status = write ? ibc_appender_flush(names, last) : IBC_OK;
    for (int64_t row = 0; row < count; row++)
        free(((char **)names->block)[row]);
    names->block_rows = 0;
    return status;
}

static ibc_status append_name(ibc_appender *names, const char *name)
{
    if (names->block_rows == names->block_capacity)
        IBC_TRY(flush_names(names, true, false));
    void *row = NULL;
    IBC_TRY(ibc_appender_next(names, &row));
    *(char **)row = ibc_text_copy(name ? name : "");
    return *(char **)row ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status check_alike(bool has, bool others_have, const char *what)
{
    if (has == others_have)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT, "has %s%s, unlike the sources before it; give --%s none",
                    has ? "" : "no ", what, what);
}

static ibc_status add_row(ibc_data_writer *writer, const ibc_row *row)
{
    if (writer->rows == 0)
        IBC_TRY(start_datasets(writer, row));
    IBC_TRY(check_alike(row->label != NULL, writer->has_labels, "labels"));
    IBC_TRY(check_alike(row->group != NULL, writer->has_groups, "groups"));
    ibc_element element = ibc_element_holding(writer->element, row->element);
    if (element != writer->element)
        IBC_TRY(restart_features(writer, element));
    if (row->label)
        IBC_TRY(ibc_category_writer_add(&writer->labels, row->label));
    if (row->group)
        IBC_TRY(ibc_category_writer_add(&writer->groups, row->group));
    writer->rows++;
    if (writer->file < 0)
        return IBC_OK;
    if (writer->has_names)
        IBC_TRY(append_name(&writer->names, row->name));
    if (writer->layout.targets > 0)
        IBC_TRY(ibc_appender_add(&writer->targets, row->targets));
    return append_features(&writer->features, element, row->features, row->element,
                           writer->source_features);
}

ibc_status ibc_data_writer_add(ibc_data_writer *writer, const ibc_row *row)
{
    return placed(writer, add_row(writer, row));
}

static ibc_status write_attributes(ibc_data_writer *writer)
{
    ibc_record *root = ibc_record_create();
    ibc_record_set_text(root, "format", "ibc-data");
    ibc_record_set_integer(root, "format_version", 1);
    ibc_record *features = ibc_record_create();
    ibc_record_set_real(features, "scale", writer->layout.scale);
    ibc_status status = ibc_record_status(root);
    if (status == IBC_OK)
        status = ibc_record_status(features);
    if (status == IBC_OK)
        status = ibc_hdf5_write_record(writer->file, root);
    if (status == IBC_OK)
        status = ibc_hdf5_write_record(writer->features.dataset, features);
    ibc_record_free(features);
    ibc_record_free(root);
    return status;
}

static ibc_status finish_datasets(ibc_data_writer *writer)
{
    if (writer->has_labels)
        IBC_TRY(ibc_category_writer_finish(&writer->labels, !writer->layout.literal_labels,
                                           "labels", "class_names"));
    if (writer->has_groups)
        IBC_TRY(ibc_category_writer_finish(&writer->groups, !writer->layout.literal_labels,
                                           "groups", "group_names"));
    if (writer->file < 0)
        return IBC_OK;
    if (writer->has_names) {
        IBC_TRY(flush_names(&writer->names, true, true));
        IBC_TRY(ibc_appender_finish(&writer->names, "row_names"));
    }
    if (writer->layout.targets > 0)
        IBC_TRY(ibc_appender_finish(&writer->targets, "targets"));
    return ibc_appender_finish(&writer->features, "features");
}

static ibc_status close_file(ibc_data_writer *writer)
{
    flush_names(&writer->names, false, false);
    ibc_appender_close(&writer->names);
    ibc_appender_close(&writer->features);
    ibc_appender_close(&writer->targets);
    ibc_appender_close(&writer->labels.codes);
    ibc_appender_close(&writer->groups.codes);
    ibc_hdf5_close(writer->text_type);
    hid_t file = writer->file;
    writer->file = writer->text_type = H5I_INVALID_HID;
    return ibc_hdf5_finish(file, writer->name);
}

void ibc_data_summarise(const ibc_source *source, ibc_record *summary)
{
    ibc_record_set_integer(summary, "rows", source->rows);
    ibc_record_set_integer(summary, "features", source->features);
    if (source->row_axes > 1)
        ibc_record_set_integers(summary, "row_shape", source->row_shape, source->row_axes);
    ibc_record_set_text(summary, "element", ibc_element_name(source->element));
    ibc_record_set_real(summary, "scale", source->scale);
    if (source->labels.count > 0) {
        ibc_record_set_integer(summary, "classes", source->labels.count);
        ibc_record_set_texts(summary, "class_names", (const char *const *)source->labels.names,
                             source->labels.count);
    }
    if (source->groups.count > 0)
        ibc_record_set_integer(summary, "groups", source->groups.count);
}

ibc_status ibc_data_writer_finish(ibc_data_writer *writer, ibc_record *summary)
{
    IBC_TRY(placed(writer, finish_datasets(writer)));
    if (writer->file >= 0)
        IBC_TRY(placed(writer, write_attributes(writer)));
    IBC_TRY(close_file(writer));
    const ibc_row_layout *layout = &writer->layout;
    const ibc_names *labels = &writer->labels.dictionary;
    ibc_source written = {.rows = writer->rows,
                          .features = layout->features,
                          .element = writer->element,
                          .scale = layout->scale,
                          .row_axes = layout->row_axes,
                          .labels = {.count = labels->count, .names = labels->names},
                          .groups = {.count = writer->groups.dictionary.count}};
    memcpy(written.row_shape, layout->row_shape, sizeof written.row_shape);
    ibc_data_summarise(&written, summary);
    if (layout->targets > 0)
        ibc_record_set_integer(summary, "targets", layout->targets);
    return ibc_record_status(summary);
}

void ibc_data_writer_close(ibc_data_writer *writer)
{
    if (!writer)
        return;
    char cause[IBC_MESSAGE_BYTES]; /* an abandoned file may fail to close; the first cause stands */
    snprintf(cause, sizeof cause, "%s", ibc_error_message());
    if (close_file(writer) != IBC_OK)
        ibc_set_message("%s", cause);
    ibc_names_free(&writer->labels.dictionary);
    ibc_names_free(&writer->groups.dictionary);
    free(writer);
}
