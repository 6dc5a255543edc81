/* Folders and archives of images. One pass over their headers finds the shape of a row; then all
 * threads decode a batch while the first hands on the batch before it. */
#include "input/format.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/warning.h"
#include "input/archive/members.h"
#include "input/array/array.h"
#include "input/image/image_list.h"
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
    ibc_album album;
    ibc_album_tree tree;
    ibc_row_sink *rows;
    ibc_image_shape shape; /* of every row */
    int64_t row_bytes;
    int64_t batch_images;
    uint8_t *pixels; /* two batches, used in turn */
    bool *decoded;   /* likewise */
    int64_t unreadable;
    int64_t transparent;
} image_reader;

static ibc_status load(const ibc_album *album, const ibc_album_entry *entry, int64_t most_bytes,
                       bool shape_only, ibc_image *image)
{
    uint8_t *bytes = NULL;
    int64_t count = 0;
    ibc_status status = ibc_album_read(album, entry, most_bytes, &bytes, &count);
    if (status == IBC_OK)
        status = ibc_image_decode(bytes, count, shape_only, image);
    free(bytes);
    return status;
}

static ibc_status find_shape(const ibc_album *album, ibc_album_entry *entry)
{
    ibc_image image = {0};
    ibc_status status = load(album, entry, HEADER_BYTES, true, &image);
    if (status == IBC_ERROR_INPUT && entry->bytes > HEADER_BYTES)
        status = load(album, entry, INT64_MAX, true, &image);
    if (status == IBC_OK)
        entry->shape = image.shape;
    return status;
}

static ibc_status decode(const image_reader *reader, ibc_album_entry *entry, void *out)
{
    ibc_image image = {0};
    ibc_status status = load(&reader->album, entry, INT64_MAX, false, &image);
    const ibc_image_shape *shape = &reader->shape;
    if (status == IBC_OK &&
        (image.shape.channels > shape->channels || image.shape.bits > shape->bits))
        status = IBC_FAIL(IBC_ERROR_INPUT, "it changed while it was read");
    if (status == IBC_OK)
        status = ibc_image_resize(&image, shape->width, shape->height);
    if (status == IBC_OK)
        ibc_image_store(&image, shape, out);
    entry->shape.transparent = image.shape.transparent;
    free(image.samples);
    return status;
}

/* Names the file in a failure's message. Passes if the image may be left out. */
static ibc_status judge_failure(const image_reader *reader, const ibc_album_entry *entry,
                                ibc_status status)
{
    const ibc_album *album = &reader->album;
    if (status == IBC_OK || (status == IBC_ERROR_INPUT && album->settings->drop_missing))
        return IBC_OK;
    return IBC_FAIL(status, "%s: %s: %s%s", album->origin->name, entry->path, ibc_error_message(),
                    status == IBC_ERROR_INPUT ? "; replace it with a sound PNG or JPEG, or leave "
                                                "out such images with --drop-missing"
                                              : "");
}

/* Messages belong to threads, so a failure is repeated on this one to learn its cause. */
static ibc_status find_shapes(image_reader *reader)
{
    ibc_album *album = &reader->album;
    for (int64_t first = 0; first < album->count; first += SCANNED_AT_ONCE) {
        int64_t end = ibc_min(first + SCANNED_AT_ONCE, album->count);
#pragma omp parallel for schedule(dynamic, 16) num_threads(album->settings->threads)
        for (int64_t i = first; i < end; i++)
            (void)find_shape(album, &album->entries[i]);
        ibc_progress_tell(&album->settings->progress, "scanning", album->origin->name, end,
                          album->count);
    }
    for (int64_t i = 0; i < album->count; i++) {
        ibc_album_entry *entry = &album->entries[i];
        if (entry->shape.width == 0)
            IBC_TRY(judge_failure(reader, entry, find_shape(album, entry)));
    }
    return IBC_OK;
}

static ibc_status take_asked_size(const char *text, ibc_image_shape *shape)
{
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' ? strtol(end + 1, NULL, 10) : width;
    if (width < 1 || height < 1 || width > IBC_LIMIT_FEATURES / height)
        return IBC_FAIL(IBC_ERROR_USAGE, "--resize %s is past the limit of %" PRId64 " features",
                        text, IBC_LIMIT_FEATURES);
    shape->width = (int32_t)width;
    shape->height = (int32_t)height;
    return IBC_OK;
}

static ibc_status find_common_shape(image_reader *reader)
{
    const ibc_album *album = &reader->album;
    const char *resize = album->settings->resize;
    const ibc_album_entry *first = NULL;
    ibc_image_shape *common = &reader->shape;
    bool mixed = false;
    bool mixed_depths = false;
    for (int64_t i = 0; i < album->count; i++) {
        const ibc_album_entry *entry = &album->entries[i];
        const ibc_image_shape *shape = &entry->shape;
        if (shape->width == 0)
            continue;
        if (!first) {
            first = entry;
            *common = *shape;
        }
        if (!resize && (shape->width != common->width || shape->height != common->height))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: the images differ in size: %s is %dx%d, and %s is %dx%d; give "
                            "them one size, as with --resize %dx%d",
                            album->origin->name, first->path, common->width, common->height,
                            entry->path, shape->width, shape->height, common->width,
                            common->height);
        mixed = mixed || shape->channels != common->channels;
        mixed_depths = mixed_depths || shape->bits != common->bits;
        common->channels = (uint8_t)ibc_max(common->channels, shape->channels);
        common->bits = (uint8_t)ibc_max(common->bits, shape->bits);
    }
    if (!first)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: none of its images is a sound PNG or JPEG",
                        album->origin->name);
    if (mixed)
        ibc_record_append_text(reader->rows->notes, "input_notes",
                               "grey images were read as colour, as some others are in colour");
    if (mixed_depths)
        ibc_record_append_text(reader->rows->notes, "input_notes",
                               "8-bit images were multiplied by 257, as some others have 16 bits");
    return resize ? take_asked_size(resize, common) : IBC_OK;
}

static ibc_status begin_rows(image_reader *reader)
{
    const ibc_image_shape *shape = &reader->shape;
    ibc_row_layout layout = {.features = ibc_image_samples(shape),
                             .literal_labels = true,
                             .row_axes = shape->channels == 1 ? 2 : 3,
                             .row_shape = {shape->height, shape->width, shape->channels},
                             .scale = shape->bits == 8 ? IBC_BYTE_SCALE : 1};
    if (layout.features > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: images of %dx%d are past the limit of %" PRId64
                        " features; make them smaller with --resize",
                        reader->album.origin->name, shape->width, shape->height,
                        IBC_LIMIT_FEATURES);
    IBC_TRY(reader->rows->begin(reader->rows, &layout));
    reader->row_bytes = layout.features * shape->bits / 8;
    int64_t each =
        ibc_min(ibc_divide_up(THREAD_BATCH_BYTES, reader->row_bytes), THREAD_BATCH_IMAGES);
    reader->batch_images = ibc_min(each * reader->album.settings->threads, reader->album.count);
    reader->pixels = ibc_allocate_bulk(2 * reader->batch_images, (size_t)reader->row_bytes);
    reader->decoded = ibc_allocate(2 * reader->batch_images, sizeof *reader->decoded);
    return reader->pixels && reader->decoded ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status give_row(image_reader *reader, const ibc_album_entry *entry, const void *pixels)
{
    char label[IBC_UTF8_MOST_GROWTH * IBC_ALBUM_LONGEST_PATH_BYTES];
    char group[sizeof label];
    char name[sizeof label];
    IBC_TRY(ibc_utf8_normalize(entry->path, 1, (int64_t)strlen(entry->path), name, sizeof name,
                               &(int64_t){0}));
    ibc_album_folders(&reader->tree, name, reader->tree.levels, label);
    ibc_album_folders(&reader->tree, name, 1, group);
    ibc_row row = {.features = pixels,
                   .element = reader->shape.bits == 8 ? IBC_UINT8 : IBC_UINT16,
                   .label = reader->tree.levels > 0 ? label : NULL,
                   .group =
                       reader->tree.levels > 1 && !reader->album.settings->ungrouped ? group : NULL,
                   .name = name};
    reader->transparent += entry->shape.transparent;
    return reader->rows->add(reader->rows, &row);
}

static ibc_status give_batch(image_reader *reader, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++) {
        ibc_album_entry *entry = &reader->album.entries[i];
        int64_t slot = i % (2 * reader->batch_images);
        uint8_t *pixels = reader->pixels + slot * reader->row_bytes;
        ibc_status status = reader->decoded[slot] ? IBC_OK : decode(reader, entry, pixels);
        IBC_TRY(judge_failure(reader, entry, status));
        if (status != IBC_OK && reader->unreadable++ == 0)
            ibc_record_append_text(reader->rows->notes, "input_notes",
                                   "the first image left out is %s: %s", entry->path,
                                   ibc_error_message());
        IBC_TRY(status == IBC_OK ? give_row(reader, entry, pixels)
                                 : reader->rows->drop(reader->rows));
    }
    return IBC_OK;
}

static ibc_status give_rows(image_reader *reader)
{
    ibc_album *album = &reader->album;
    int64_t batch = reader->batch_images;
    ibc_status status = IBC_OK;
    for (int64_t first = 0; status == IBC_OK && first < album->count + batch; first += batch) {
        int64_t end = ibc_min(first + batch, album->count);
#pragma omp parallel num_threads(album->settings->threads)
        {
#pragma omp master
            status = give_batch(reader, ibc_max(first - batch, 0), ibc_min(first, album->count));
#pragma omp for schedule(dynamic) nowait
            for (int64_t i = first; i < end; i++) {
                int64_t slot = i % (2 * batch);
                reader->decoded[slot] = decode(reader, &album->entries[i],
                                               reader->pixels + slot * reader->row_bytes) == IBC_OK;
            }
        }
        ibc_progress_tell(&album->settings->progress, "converting", album->origin->name, first,
                          album->count);
    }
    return status;
}

static ibc_status read_album(image_reader *reader)
{
    ibc_record *notes = reader->rows->notes;
    IBC_TRY(ibc_album_find_tree(&reader->album, notes, &reader->tree));
    IBC_TRY(find_shapes(reader));
    IBC_TRY(find_common_shape(reader));
    IBC_TRY(begin_rows(reader));
    IBC_TRY(give_rows(reader));
    if (reader->album.strays > 0)
        ibc_record_append_text(notes, "input_notes",
                               "files that are not images were passed over: %" PRId64
                               ", such as %s",
                               reader->album.strays, reader->album.first_stray);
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
    if (ibc_settings_choose_columns(settings))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "%s: images take their labels and groups from their folders; drop "
                        "--features, --labels, --groups, --targets and --exclude",
                        origin->name);
    image_reader reader = {.rows = rows};
    ibc_status status = ibc_album_open(origin, settings, &reader.album);
    if (status == IBC_OK)
        status = read_album(&reader);
    ibc_album_close(&reader.album);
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
                                      .title = "folder or archive of images",
                                      .priority = IBC_PRIORITY_SIGNATURE,
                                      .reads_directories = true,
                                      .recognise = recognise,
                                      .read = read_images};
