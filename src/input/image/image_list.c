#include "input/image/image_list.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

bool ibc_album_is_hidden(const char *path)
{
    for (const char *part = path;; part++) {
        size_t length = strcspn(part, "/");
        bool is_parent = length == 2 && part[1] == '.';
        if ((*part == '.' && length > 1 && !is_parent) ||
            (length == 8 && strncmp(part, "__MACOSX", length) == 0))
            return true;
        part += length;
        if (!*part)
            return false;
    }
}

/* Formats that are not read are here too, so that they are refused and not passed over. */
bool ibc_album_is_named_as_image(const char *path)
{
    static const char *const ENDINGS[] = {".png",  ".jpg",  ".jpeg", ".bmp", ".gif",  ".tif",
                                          ".tiff", ".webp", ".ppm",  ".pgm", ".heic", ".avif"};
    const char *ending = strrchr(path, '.');
    for (int i = 0; ending && i < IBC_COUNT_OF(ENDINGS); i++)
        if (strcasecmp(ending, ENDINGS[i]) == 0)
            return true;
    return false;
}

ibc_status ibc_album_add(ibc_album *album, const char *path, const char *link, int64_t offset,
                         int64_t bytes)
{
    if (album->count == album->capacity) {
        int64_t capacity = ibc_max(256, 2 * album->capacity);
        ibc_album_entry *entries = ibc_reallocate(album->entries, capacity, sizeof *entries);
        if (!entries)
            return IBC_ERROR_MEMORY;
        album->entries = entries;
        album->capacity = capacity;
    }
    ibc_album_entry entry = {.path = ibc_text_copy(path),
                             .link = link ? ibc_text_copy(link) : NULL,
                             .offset = offset,
                             .bytes = bytes,
                             .arrival = album->count};
    album->entries[album->count++] = entry;
    return entry.path && (entry.link || !link) ? IBC_OK : IBC_ERROR_MEMORY;
}

ibc_status ibc_album_add_stray(ibc_album *album, const char *path)
{
    album->strays++;
    if (album->first_stray && strcmp(album->first_stray, path) <= 0)
        return IBC_OK;
    free(album->first_stray);
    album->first_stray = ibc_text_copy(path);
    return album->first_stray ? IBC_OK : IBC_ERROR_MEMORY;
}

static int compare_paths(const void *one, const void *other)
{
    const unsigned char *a = (const unsigned char *)((const ibc_album_entry *)one)->path;
    const unsigned char *b = (const unsigned char *)((const ibc_album_entry *)other)->path;
    for (; *a && *a == *b; a++)
        b++;
    /* A folder's name ends at its slash, so that cat/ comes before cat-2/. */
    return (*a == '/' ? 1 : 2 * *a) - (*b == '/' ? 1 : 2 * *b);
}

static int compare_entries(const void *one, const void *other)
{
    int64_t a = ((const ibc_album_entry *)one)->arrival;
    int64_t b = ((const ibc_album_entry *)other)->arrival;
    int order = compare_paths(one, other);
    return order ? order : (a > b) - (a < b);
}

void ibc_album_compact(ibc_album *album)
{
    int64_t kept = 0;
    for (int64_t i = 0; i < album->count; i++) {
        if (album->entries[i].path)
            album->entries[kept++] = album->entries[i];
        else
            free(album->entries[i].link);
    }
    album->count = kept;
}

static void put_in_order(ibc_album *album)
{
    ibc_album_entry *entries = album->entries;
    qsort(entries, (size_t)album->count, sizeof *entries, compare_entries);
    /* A member that was added again replaces the older one, as on unpacking. */
    for (int64_t i = 0; i + 1 < album->count; i++)
        if (compare_paths(&entries[i], &entries[i + 1]) == 0) {
            free(entries[i].path);
            entries[i].path = NULL;
        }
    ibc_album_compact(album);
}

/* A link that leads to no image keeps its `link`, and fails when it is read. */
static void follow_links(ibc_album *album)
{
    for (int64_t i = 0; i < album->count; i++) {
        ibc_album_entry *entry = &album->entries[i];
        const ibc_album_entry *target = entry;
        for (int step = 0; step < 8 && target && target->link; step++)
            target = bsearch(&(ibc_album_entry){.path = target->link}, album->entries,
                             (size_t)album->count, sizeof *entry, compare_paths);
        if (entry->link && target && !target->link) {
            entry->offset = target->offset;
            entry->bytes = target->bytes;
            free(entry->link);
            entry->link = NULL;
        }
    }
}

ibc_status ibc_album_open(const ibc_stream_origin *origin, const ibc_import_settings *settings,
                          ibc_album *album)
{
    *album = (ibc_album){.origin = origin, .settings = settings, .descriptor = -1};
    IBC_TRY(origin->is_directory ? ibc_album_list_folder(album) : ibc_album_list_archive(album));
    if (album->count == 0 && album->first_stray)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: holds no PNG or JPEG images, but files such as %s; %s", origin->name,
                        album->first_stray,
                        origin->is_directory ? "name the data file itself"
                                             : "unpack it and name the data file, or if it is a "
                                               "spreadsheet, save it as CSV");
    if (album->count == 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: holds no files; check the path", origin->name);
    put_in_order(album);
    follow_links(album);
    return IBC_OK;
}

void ibc_album_close(ibc_album *album)
{
    for (int64_t i = 0; i < album->count; i++) {
        free(album->entries[i].path);
        free(album->entries[i].link);
    }
    free(album->entries);
    free(album->first_stray);
    if (album->descriptor >= 0)
        close(album->descriptor);
}

static ibc_status read_all(int descriptor, int64_t offset, uint8_t *out, int64_t count)
{
    while (count > 0) {
        ssize_t got = pread(descriptor, out, (size_t)count, offset);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return IBC_FAIL(IBC_ERROR_INPUT, "cannot read: %s",
                            got < 0 ? strerror(errno) : "it is truncated");
        out += got;
        offset += got;
        count -= got;
    }
    return IBC_OK;
}

ibc_status ibc_album_read(const ibc_album *album, const ibc_album_entry *entry, int64_t most,
                          uint8_t **bytes, int64_t *count)
{
    *bytes = NULL;
    *count = ibc_min(most, entry->bytes);
    if (entry->link)
        return IBC_FAIL(IBC_ERROR_INPUT, "a link to %s, which is no image of this archive",
                        entry->link);
    if (*count > IBC_LIMIT_IMAGE_FILE_BYTES)
        return IBC_FAIL(IBC_ERROR_INPUT, "larger than the limit of %" PRId64 " MiB for an image",
                        IBC_LIMIT_IMAGE_FILE_BYTES >> 20);
    *bytes = ibc_allocate_bulk(*count, 1);
    if (!*bytes)
        return IBC_ERROR_MEMORY;
    if (!album->origin->is_directory)
        return read_all(album->descriptor, entry->offset, *bytes, *count);
    int descriptor = openat(album->descriptor, entry->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "cannot open: %s", strerror(errno));
    ibc_status status = read_all(descriptor, 0, *bytes, *count);
    close(descriptor);
    return status;
}
