#include "input/file.h"

#include "base/numbers.h"
#include "input/archive/members.h"
#include "input/array/selection.h"
#include "storage/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define IBC_ENTRY(name) &ibc_format_##name,
static const ibc_format *const FORMATS[] = {
#include "formats.inc"
};
#undef IBC_ENTRY

/* Files that people will try, with what to do about each. */
static const struct {
    const char *magic;
    const char *advice;
} UNREAD[] = {
    {"PAR1", "is a Parquet file; save it as CSV, .npz or HDF5"},
    {"ARROW1", "is an Arrow file; save it as CSV, .npz or HDF5"},
    {"\x80\x02", "is a Python pickle, which only Python can read; save it with numpy.savez"},
    {"\x80\x03", "is a Python pickle, which only Python can read; save it with numpy.savez"},
    {"\x80\x04", "is a Python pickle, which only Python can read; save it with numpy.savez"},
    {"\x80\x05", "is a Python pickle, which only Python can read; save it with numpy.savez"},
    {"\xd0\xcf\x11\xe0", "is an Excel workbook; save the sheet as CSV"},
    {"\x89PNG", "is one image; name the folder that holds a folder of images for each class"},
    {"\xff\xd8\xff", "is one image; name the folder that holds a folder of images for each class"},
};

static const char *format_names(char *text, size_t capacity)
{
    text[0] = '\0';
    for (int i = 0; i < IBC_COUNT_OF(FORMATS); i++) {
        size_t length = strlen(text);
        snprintf(text + length, capacity - length, "%s%s", i > 0 ? ", " : "", FORMATS[i]->name);
    }
    return text;
}

static ibc_status choose_format(const ibc_file_head *head, const ibc_format **format)
{
    *format = NULL;
    int best = 0;
    for (int i = 0; i < IBC_COUNT_OF(FORMATS); i++) {
        const ibc_format *candidate = FORMATS[i];
        if (head->origin->is_directory && !candidate->reads_directories)
            continue;
        bool special = candidate->recognise_special && candidate->recognise_special(head);
        int priority = special ? IBC_PRIORITY_SPECIAL : candidate->priority;
        if (priority > best && (special || candidate->recognise(head))) {
            best = priority;
            *format = candidate;
        }
    }
    if (*format)
        return IBC_OK;
    for (int i = 0; i < IBC_COUNT_OF(UNREAD); i++) {
        size_t length = strlen(UNREAD[i].magic);
        if (head->count >= (int64_t)length && memcmp(head->bytes, UNREAD[i].magic, length) == 0)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: %s", head->origin->name, UNREAD[i].advice);
    }
    char names[256];
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: is in none of the formats that ibc reads (%s); convert it to one, or name "
                    "its format with --input-format",
                    head->origin->name, format_names(names, sizeof names));
}

static ibc_status recognise_format(const ibc_stream_origin *origin,
                                   const ibc_import_settings *settings, const ibc_format **format)
{
    ibc_file_head head = {.origin = origin, .bytes = (const uint8_t *)""};
    if (origin->is_directory)
        return choose_format(&head, format);
    /* The limit is for the format to meet, as it alone knows how much it will read. */
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(origin, ibc_max(settings->max_unpacked_bytes, IBC_LIMIT_LINE_BYTES),
                            &stream));
    ibc_status status = ibc_stream_peek(stream, IBC_HEAD_BYTES, &head.bytes, &head.count);
    head.count = ibc_min(head.count, IBC_HEAD_BYTES);
    if (status == IBC_OK)
        status = choose_format(&head, format);
    ibc_stream_close(stream);
    return status;
}

static ibc_status find_format(const char *name, const ibc_stream_origin *origin,
                              const ibc_format **format)
{
    for (int i = 0; i < IBC_COUNT_OF(FORMATS); i++) {
        if (strcmp(FORMATS[i]->name, name) != 0)
            continue;
        *format = FORMATS[i];
        if (origin->is_directory && !FORMATS[i]->reads_directories)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: is a folder, not a file in the format %s",
                            origin->name, name);
        return IBC_OK;
    }
    char names[256];
    return IBC_FAIL(IBC_ERROR_USAGE, "--input-format: '%s' is none of %s", name,
                    format_names(names, sizeof names));
}

ibc_status ibc_stream_spool(ibc_stream *stream, const char *directory, char **path, int *descriptor)
{
    IBC_TRY(ibc_temporary_create(directory, path, descriptor));
    for (;;) {
        const uint8_t *bytes = NULL;
        int64_t count = 0;
        IBC_TRY(ibc_stream_peek(stream, 1, &bytes, &count));
        if (count == 0)
            return IBC_OK;
        IBC_TRY(ibc_temporary_write(*descriptor, *path, bytes, count));
        ibc_stream_consume(stream, count);
    }
}

/* Takes over `stream`, and puts a copy of its bytes in the origin's place. */
static ibc_status replace_with_copy(ibc_file *file, ibc_stream *stream, const char *directory)
{
    char *earlier = file->copy;
    int descriptor = -1;
    ibc_status status = ibc_stream_spool(stream, directory, &file->copy, &descriptor);
    file->origin.path = file->copy;
    file->origin.byte_count = ibc_stream_position(stream);
    if (descriptor >= 0)
        close(descriptor);
    ibc_stream_close(stream);
    ibc_temporary_remove(earlier);
    return status;
}

typedef struct {
    const char *name;
    int descriptor;
} pipe_reader;

static ibc_status read_pipe(void *state, void *out, int64_t capacity, int64_t *got)
{
    const pipe_reader *reader = state;
    do
        *got = read(reader->descriptor, out, (size_t)capacity);
    while (*got < 0 && errno == EINTR);
    if (*got < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot read: %s", reader->name, strerror(errno));
    return IBC_OK;
}

static ibc_status copy_pipe(ibc_file *file, const ibc_import_settings *settings)
{
    const char *path = file->origin.path;
    pipe_reader reader = {file->origin.name,
                          path ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO)};
    if (reader.descriptor < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open: %s", reader.name, strerror(errno));
    ibc_stream *stream = NULL;
    ibc_status status =
        ibc_stream_wrap(reader.name, (ibc_byte_reader){.read = read_pipe, .state = &reader}, false,
                        settings->max_unpacked_bytes, &stream);
    if (status == IBC_OK)
        status = replace_with_copy(file, stream, settings->temporary_directory);
    close(reader.descriptor);
    return status;
}

static ibc_status find_origin(const char *path, const ibc_import_settings *settings, ibc_file *file)
{
    *file = (ibc_file){.origin = {.name = path, .path = path}};
    if (strcmp(path, "-") == 0) {
        file->origin = (ibc_stream_origin){.name = "standard input"};
        return copy_pipe(file, settings);
    }
    struct stat facts;
    if (stat(path, &facts) != 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open: %s", path, strerror(errno));
    file->origin.is_directory = S_ISDIR(facts.st_mode);
    file->origin.byte_count = facts.st_size;
    if (S_ISREG(facts.st_mode) || S_ISDIR(facts.st_mode))
        return IBC_OK;
    if (S_ISFIFO(facts.st_mode) || S_ISSOCK(facts.st_mode))
        return copy_pipe(file, settings);
    return IBC_FAIL(IBC_ERROR_INPUT, "%s: is a device; give a file, a folder or a pipe", path);
}

static ibc_status is_packed(const ibc_stream_origin *origin, bool *packed)
{
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(origin, IBC_LIMIT_LINE_BYTES, &stream));
    const uint8_t *head = NULL;
    int64_t count = 0;
    ibc_status status = ibc_stream_peek(stream, IBC_TAR_BLOCK_BYTES, &head, &count);
    *packed =
        status == IBC_OK && !ibc_stream_is_compressed(stream) && ibc_starts_as_packed(head, count);
    ibc_stream_close(stream);
    return status;
}

/* Only gzip is undone as a file is read. A tar is left as it is, for the reader of images. */
static ibc_status undo_other_packing(ibc_file *file, const ibc_import_settings *settings)
{
    bool packed = false;
    if (!file->origin.is_directory)
        IBC_TRY(is_packed(&file->origin, &packed));
    if (!packed)
        return IBC_OK;
    ibc_stream_origin watched = ibc_origin_watched(&file->origin, settings->progress, "unpacking");
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_packed_open(&watched, settings->max_unpacked_bytes, &stream));
    const uint8_t *head = NULL;
    int64_t count = 0;
    ibc_status status = ibc_stream_peek(stream, IBC_TAR_BLOCK_BYTES, &head, &count);
    if (status == IBC_OK && !ibc_starts_as_tar(head, count))
        return replace_with_copy(file, stream, settings->temporary_directory);
    ibc_stream_close(stream);
    return status;
}

static ibc_status undo_gzip(ibc_file *file, const ibc_import_settings *settings)
{
    ibc_stream_origin watched = ibc_origin_watched(&file->origin, settings->progress, "unpacking");
    ibc_stream *stream = NULL;
    IBC_TRY(ibc_stream_open(&watched, settings->max_unpacked_bytes, &stream));
    if (ibc_stream_is_compressed(stream))
        return replace_with_copy(file, stream, settings->temporary_directory);
    ibc_stream_close(stream);
    return IBC_OK;
}

static ibc_status list_arrays(const ibc_format *format, const ibc_stream_origin *origin,
                              const ibc_import_settings *settings, ibc_catalog *catalog)
{
    catalog->file_name = origin->name;
    IBC_TRY(format->list(origin, settings, catalog));
    ibc_catalog_sort(catalog);
    return IBC_OK;
}

ibc_status ibc_file_open(const char *path, const char *format_name,
                         const ibc_import_settings *settings, ibc_file *file)
{
    IBC_TRY(find_origin(path, settings, file));
    IBC_TRY(undo_other_packing(file, settings));
    if (format_name && strcmp(format_name, "auto") != 0)
        IBC_TRY(find_format(format_name, &file->origin, &file->format));
    else
        IBC_TRY(recognise_format(&file->origin, settings, &file->format));
    if (file->format->seeks)
        IBC_TRY(undo_gzip(file, settings));
    if (!file->format->list)
        return IBC_OK;
    return list_arrays(file->format, &file->origin, settings, &file->catalog);
}

ibc_status ibc_file_open_labels(const char *path, const ibc_import_settings *settings,
                                ibc_file *file)
{
    IBC_TRY(ibc_file_open(path, NULL, settings, file));
    if (file->format->list)
        return IBC_OK;
    if (file->format->priority > IBC_PRIORITY_GUESS)
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "%s: cannot serve as --labels-file; give an array, or text with a label a line", path);
    file->catalog.file_name = file->origin.name;
    IBC_TRY(ibc_text_columns_list(&file->origin, settings, &file->catalog));
    ibc_catalog_sort(&file->catalog);
    return IBC_OK;
}

void ibc_file_close(ibc_file *file)
{
    ibc_catalog_free(&file->catalog);
    ibc_temporary_remove(file->copy);
    *file = (ibc_file){0};
}

ibc_status ibc_refuse_split(const ibc_stream_origin *origin, const ibc_import_settings *settings)
{
    if (!settings->split || strcmp(settings->split, "all") == 0)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: has no splits, so none is named '%s'; drop --split, or pick rows with "
                    "--row-range",
                    origin->name, settings->split);
}

ibc_status ibc_format_read(const ibc_format *format, const ibc_stream_origin *origin,
                           const ibc_import_settings *settings, ibc_row_sink *rows)
{
    if (format->read)
        return format->read(origin, settings, rows);
    ibc_catalog catalog = {0};
    ibc_status status = list_arrays(format, origin, settings, &catalog);
    if (status == IBC_OK)
        status = ibc_catalog_read_rows(&catalog, NULL, settings, rows);
    ibc_catalog_free(&catalog);
    return status;
}
