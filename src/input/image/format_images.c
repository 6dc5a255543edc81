/* Folders and archives of images. One pass over their headers finds the shape of a row; then all
 * threads decode a batch while the first hands on the batch before it. */
#include "input/format.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/warning.h"
#include "input/archive/members.h"
#include "input/array/array.h"
#include "input/image/folder_roles.h"
#include "input/text/utf8.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_BYTES = 1 << 14,
    SCANNED_AT_ONCE = 1 << 12,
    THREAD_BATCH_BYTES = 1 << 21,
    THREAD_BATCH_IMAGES = 128
};

typedef struct {
    ibc_image_list list;
    ibc_folder_roles roles;
    ibc_row_sink *rows;
    ibc_image_shape shape; /* of every row */
    int64_t row_bytes;
    int64_t batch_images;
    uint8_t *pixels; /* two batches, used in turn */
    bool *decoded;   /* likewise */
    int64_t unreadable;
    int64_t transparent;
} image_reader;

static ibc_status load(const ibc_image_list *list, const ibc_image_file *file, int64_t most_bytes,
                       bool shape_only, ibc_image *image)
{
    uint8_t *bytes = NULL;
    int64_t count = 0;
    ibc_status status = ibc_image_list_read(list, file, most_bytes, &bytes, &count);
    if (status == IBC_OK)
        status = ibc_image_decode(bytes, count, shape_only, image);
    free(bytes);
    return status;
}

static ibc_status find_shape(const ibc_image_list *list, ibc_image_file *file)
{
    ibc_image image = {0};
    ibc_status status = load(list, file, HEADER_BYTES, true, &image);
    if (status == IBC_ERROR_INPUT && file->bytes > HEADER_BYTES)
        status = load(list, file, INT64_MAX, true, &image);
    if (status == IBC_OK)
        file->shape = image.shape;
    return status;
}

static ibc_status decode(const image_reader *reader, ibc_image_file *file, void *out)
{
    ibc_image image = {0};
    ibc_status status = load(&reader->list, file, INT64_MAX, false, &image);
    const ibc_image_shape *shape = &reader->shape;
    if (status == IBC_OK &&
        (image.shape.channels > shape->channels || image.shape.bits > shape->bits))
        status = IBC_FAIL(IBC_ERROR_INPUT, "it changed while it was read");
    if (status == IBC_OK)
        status = ibc_image_resize(&image, shape->width, shape->height);
    if (status == IBC_OK)
        ibc_image_store(&image, shape, out);
    file->shape.transparent = image.shape.transparent;
    free(image.samples);
    return status;
}

/* Names the file in a failure's message. Passes if the image may be left out. */
static ibc_status judge_failure(const image_reader *reader, const ibc_image_file *file,
                                ibc_status status)
{
    const ibc_image_list *list = &reader->list;
    if (status == IBC_OK || (status == IBC_ERROR_INPUT && list->settings->drop_missing))
        return IBC_OK;
    return IBC_FAIL(status, "%s: %s: %s%s", list->origin->name, file->path, ibc_error_message(),
                    status == IBC_ERROR_INPUT ? "; replace it, or leave "
                                                "out such images with --drop-missing"
                                              : "");
}

/* Messages belong to threads, so a failure is repeated on this one to learn its cause. */
static ibc_status find_shapes(image_reader *reader)
{
    ibc_image_list *list = &reader->list;
    for (int64_t first = 0; first < list->count; first += SCANNED_AT_ONCE) {
        int64_t end = ibc_min(first + SCANNED_AT_ONCE, list->count);
#pragma omp parallel for schedule(dynamic, 16) num_threads(list->settings->threads)
        for (int64_t i = first; i < end; i++)
            (void)find_shape(list, &list->files[i]);
        ibc_progress_tell(&list->settings->progress, "scanning", list->origin->name, end,
                          list->count);
    }
    for (int64_t i = 0; i < list->count; i++) {
        ibc_image_file *file = &list->files[i];
        if (file->shape.width == 0)
            IBC_TRY(judge_failure(reader, file, find_shape(list, file)));
    }
    return IBC_OK;
}

static ibc_status find_common_shape(image_reader *reader)
{
    const ibc_image_list *list = &reader->list;
    const char *resize = list->settings->resize;
    const ibc_image_file *first = NULL;
    ibc_image_shape *common = &reader->shape;
    bool mixed = false;
    bool mixed_depths = false;
    for (int64_t i = 0; i < list->count; i++) {
        const ibc_image_file *file = &list->files[i];
        const ibc_image_shape *shape = &file->shape;
        if (shape->width == 0)
            continue;
        if (!first) {
            first = file;
            *common = *shape;
        }
        if (!resize && (shape->width != common->width || shape->height != common->height))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: the images differ in size: %s is %dx%d, and %s is %dx%d; give "
                            "them one size, as with --resize %dx%d",
                            list->origin->name, first->path, common->width, common->height,
                            file->path, shape->width, shape->height, common->width, common->height);
        mixed = mixed || shape->channels != common->channels;
        mixed_depths = mixed_depths || shape->bits != common->bits;
        common->channels = (uint8_t)ibc_max(common->channels, shape->channels);
        common->bits = (uint8_t)ibc_max(common->bits, shape->bits);
    }
    if (!first)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: none of its images can be read", list->origin->name);
    if (mixed)
        ibc_record_append_text(reader->rows->notes, "input_notes",
                               "grey images were read as colour, as some others are in colour");
    if (mixed_depths)
        ibc_record_append_text(reader->rows->notes, "input_notes",
                               "8-bit images were multiplied by 257, as some others have 16 bits");
    return resize ? ibc_image_take_size(resize, common) : IBC_OK;
}

static ibc_status begin_rows(image_reader *reader)
{
    const ibc_image_shape *shape = &reader->shape;
    ibc_row_layout layout;
    IBC_TRY(ibc_image_row_layout(reader->list.origin->name, shape, &layout));
    layout.rows = reader->list.count;
    layout.literal_labels = true;
    IBC_TRY(reader->rows->begin(reader->rows, &layout));
    reader->row_bytes = layout.features * shape->bits / 8;
    int64_t each =
        ibc_min(ibc_divide_up(THREAD_BATCH_BYTES, reader->row_bytes), THREAD_BATCH_IMAGES);
    reader->batch_images = ibc_min(each * reader->list.settings->threads, reader->list.count);
    reader->pixels = ibc_allocate_bulk(2 * reader->batch_images, (size_t)reader->row_bytes);
    reader->decoded = ibc_allocate(2 * reader->batch_images, sizeof *reader->decoded);
    return reader->pixels && reader->decoded ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status give_row(image_reader *reader, const ibc_image_file *file, const void *pixels)
{
    char label[IBC_UTF8_MOST_GROWTH * IBC_IMAGE_PATH_BYTES];
    char group[sizeof label];
    char name[sizeof label];
    IBC_TRY(ibc_utf8_normalize(file->path, 1, (int64_t)strlen(file->path), name, sizeof name,
                               &(int64_t){0}));
    ibc_folder_roles_copy(&reader->roles, name, reader->roles.levels, label);
    ibc_folder_roles_copy(&reader->roles, name, 1, group);
    ibc_row row = {.features = pixels,
                   .element = reader->shape.bits == 8 ? IBC_UINT8 : IBC_UINT16,
                   .label = reader->roles.levels > 0 ? label : NULL,
                   .group =
                       reader->roles.levels > 1 && !reader->list.settings->ungrouped ? group : NULL,
                   .name = name};
    reader->transparent += file->shape.transparent;
    return reader->rows->add(reader->rows, &row);
}

static ibc_status give_batch(image_reader *reader, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        ibc_image_file *file = &reader->list.files[i];
        int64_t slot = i % (2 * reader->batch_images);
        uint8_t *pixels = reader->pixels + slot * reader->row_bytes;
        ibc_status status = reader->decoded[slot] ? IBC_OK : decode(reader, file, pixels);
        IBC_TRY(judge_failure(reader, file, status));
        if (status != IBC_OK && reader->unreadable++ == 0)
            ibc_record_append_text(reader->rows->notes, "input_notes",
                                   "the first image left out is %s: %s", file->path,
                                   ibc_error_message());
        IBC_TRY(status == IBC_OK ? give_row(reader, file, pixels)
                                 : reader->rows->drop(reader->rows));
    }
    return IBC_OK;
}

static ibc_status give_rows(image_reader *reader)
{
    ibc_image_list *list = &reader->list;
    int64_t batch = reader->batch_images;
    ibc_status status = IBC_OK;
    for (int64_t first = 0; status == IBC_OK && first < list->count + batch; first += batch) {
        int64_t end = ibc_min(first + batch, list->count);
#pragma omp parallel num_threads(list->settings->threads)
        {
#pragma omp master
            status = give_batch(reader, ibc_max(first - batch, 0), ibc_min(first, list->count));
#pragma omp for schedule(dynamic) nowait
            for (int64_t i = first; i < end; i++) {
                int64_t slot = i % (2 * batch);
                reader->decoded[slot] = decode(reader, &list->files[i],
                                               reader->pixels + slot * reader->row_bytes) == IBC_OK;
            }
        }
        ibc_progress_tell(&list->settings->progress, "converting", list->origin->name, first,
                          list->count);
    }
    return status;
}

static ibc_status read_list(image_reader *reader)
{
    ibc_record *notes = reader->rows->notes;
    IBC_TRY(reader->list.origin->is_directory ? ibc_image_list_from_folder(&reader->list)
                                              : ibc_image_list_from_archive(&reader->list));
    IBC_TRY(ibc_image_list_finish(&reader->list));
    IBC_TRY(ibc_folder_roles_find(&reader->list, notes, &reader->roles));
    IBC_TRY(find_shapes(reader));
    IBC_TRY(find_common_shape(reader));
    IBC_TRY(begin_rows(reader));
    IBC_TRY(give_rows(reader));
    if (reader->list.strays > 0)
        ibc_record_append_text(notes, "input_notes",
                               "files that are not images were passed over: %" PRId64
                               ", such as %s",
                               reader->list.strays, reader->list.first_stray);
    if (reader->transparent > 0)
        ibc_warn(notes, "transparency",
                 "transparency was ignored in %" PRId64 " of the images; if it holds "
                 "the picture, put them on a background first",
                 reader->transparent);
    return IBC_OK;
}

static ibc_status read_images(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                              ibc_row_sink *rows)
{
    image_reader reader = {.list = {.origin = origin, .settings = settings, .descriptor = -1},
                           .rows = rows};
    ibc_status status = read_list(&reader);
    ibc_image_list_close(&reader.list);
    free(reader.decoded);
    free(reader.pixels);
    return status;
}

static bool recognise(const ibc_file_head *head)
{
    return head->origin->is_directory || ibc_starts_as_zip(head->bytes, head->count) ||
           ibc_starts_as_tar(head->bytes, head->count) ||
           ibc_starts_as_packed(head->bytes, head->count);
}

const ibc_format ibc_format_images = {.name = "images",
                                      .uses = IBC_USES_SPLIT | IBC_USES_FOLDERS,
                                      .priority = IBC_PRIORITY_CONTAINER,
                                      .reads_directories = true,
                                      .recognise = recognise,
                                      .read = read_images};
