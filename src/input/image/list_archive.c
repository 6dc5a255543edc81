/* Listing the images in a tar or zip archive. They are wanted by name, not in the archive's order,
 * so a plain tar is read in place, and from any other the images are copied to one nameless file.
 */
#include "input/image/image_list.h"

#ifdef IBC_HAVE_ARCHIVE

#include "base/memory.h"
#include "base/numbers.h"
#include "input/archive/members.h"
#include "storage/temporary.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_BYTES = 1 << 16 };

typedef struct {
    ibc_album *album;
    struct archive *archive;
    ibc_stream *stream;
    ibc_status stream_status; /* of a failed callback, which has set the message */
    bool in_place;
    bool by_directory; /* a zip, which libarchive reads for itself */
    int64_t unpacked_bytes;
    int64_t copied_bytes;
    char path[IBC_ALBUM_LONGEST_PATH_BYTES];
    uint8_t block[BLOCK_BYTES];
} listing;

static la_ssize_t read_input(struct archive *archive, void *opaque, const void **out)
{
    (void)archive;
    listing *state = opaque;
    const uint8_t *bytes = NULL;
    int64_t count = 0;
    if (state->stream_status == IBC_OK)
        state->stream_status = ibc_stream_peek(state->stream, 1, &bytes, &count);
    if (state->stream_status != IBC_OK)
        return -1;
    ibc_stream_consume(state->stream, count);
    *out = bytes;
    return count;
}

static la_int64_t skip_input(struct archive *archive, void *opaque, la_int64_t count)
{
    (void)archive;
    listing *state = opaque;
    if (state->stream_status == IBC_OK)
        state->stream_status = ibc_stream_skip(state->stream, count);
    /* libarchive retries a failed skip for ever. After a skip of 0 it reads, and fails there. */
    return state->stream_status == IBC_OK ? count : 0;
}

static ibc_status damaged(const listing *state)
{
    if (state->stream_status != IBC_OK)
        return state->stream_status;
    const char *reason = archive_error_string(state->archive);
    return IBC_FAIL(archive_errno(state->archive) == ENOMEM ? IBC_ERROR_MEMORY : IBC_ERROR_INPUT,
                    "%s: not a whole tar or zip archive (%s); copy it again, or unpack it and name "
                    "what it holds",
                    state->album->origin->name, reason ? reason : "it is damaged");
}

static ibc_status count_unpacked(listing *state, int64_t bytes)
{
    int64_t limit = state->album->settings->max_unpacked_bytes;
    if (!state->in_place && bytes > limit - state->unpacked_bytes)
        return ibc_stream_refuse_size(state->album->origin->name, limit);
    state->unpacked_bytes += state->in_place ? 0 : bytes;
    return IBC_OK;
}

static ibc_status open_store(listing *state)
{
    ibc_album *album = state->album;
    if (state->in_place) {
        album->descriptor = open(album->origin->path, O_RDONLY | O_CLOEXEC);
        return album->descriptor >= 0 ? IBC_OK
                                      : IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open: %s",
                                                 album->origin->name, strerror(errno));
    }
    char *path = NULL;
    IBC_TRY(ibc_temporary_create(album->settings->temporary_directory, &path, &album->descriptor));
    ibc_temporary_remove(path);
    return IBC_OK;
}

static ibc_status copy_block(listing *state, int64_t count)
{
    for (int64_t done = 0; done < count;) {
        ssize_t put = write(state->album->descriptor, state->block + done, (size_t)(count - done));
        if (put < 0 && errno != EINTR)
            return IBC_FAIL(IBC_ERROR_SYSTEM,
                            "%s: cannot copy its images to a temporary file: %s; name a folder "
                            "with more room in --temp-dir",
                            state->album->origin->name, strerror(errno));
        done += ibc_max(put, 0);
    }
    state->copied_bytes += count;
    return IBC_OK;
}

/* Copies the member, of which `got` bytes are in the block and `stated` have been counted. */
static ibc_status copy_member(listing *state, int64_t got, int64_t stated)
{
    int64_t offset = state->copied_bytes;
    while (got > 0) {
        int64_t bytes = state->copied_bytes - offset + got;
        if (ibc_max(bytes, stated) > IBC_LIMIT_IMAGE_FILE_BYTES)
            return IBC_FAIL(
                IBC_ERROR_INPUT,
                "%s: %s is larger than the limit of %" PRId64 " MiB for an image; remove it",
                state->album->origin->name, state->path, IBC_LIMIT_IMAGE_FILE_BYTES >> 20);
        IBC_TRY(count_unpacked(state, ibc_min(got, ibc_max(bytes - stated, 0))));
        IBC_TRY(copy_block(state, got));
        got = archive_read_data(state->archive, state->block, sizeof state->block);
    }
    if (got < 0)
        return damaged(state);
    return ibc_album_add(state->album, state->path, NULL, offset, state->copied_bytes - offset);
}

/* Appends `path` to `out`, with no empty, . or .. parts. */
static ibc_status append_path(const listing *state, const char *path, char *out)
{
    size_t used = strlen(out);
    while (*path) {
        size_t length = strcspn(path, "/");
        if (used + length + 2 > IBC_ALBUM_LONGEST_PATH_BYTES)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: a member's name is past the limit of %d bytes",
                            state->album->origin->name, IBC_ALBUM_LONGEST_PATH_BYTES);
        if (length == 2 && strncmp(path, "..", 2) == 0) {
            const char *slash = strrchr(out, '/');
            used = slash ? (size_t)(slash - out) : 0;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            if (used > 0)
                out[used++] = '/';
            memcpy(out + used, path, length);
            used += length;
        }
        out[used] = '\0';
        path += length + (path[length] == '/');
    }
    return IBC_OK;
}

static ibc_status take_link(listing *state, const char *target, bool is_relative)
{
    if (!ibc_album_is_named_as_image(state->path))
        return ibc_album_add_stray(state->album, state->path);
    char link[IBC_ALBUM_LONGEST_PATH_BYTES] = "";
    if (is_relative) {
        IBC_TRY(append_path(state, state->path, link));
        IBC_TRY(append_path(state, "..", link));
    }
    IBC_TRY(append_path(state, target, link));
    return ibc_album_add(state->album, state->path, link, 0, 0);
}

static ibc_status take_member(listing *state, struct archive_entry *entry)
{
    const char *name = archive_entry_pathname(entry);
    if (!name)
        return damaged(state);
    state->path[0] = '\0';
    IBC_TRY(append_path(state, name, state->path));
    int64_t stated = ibc_max(archive_entry_size(entry), 0);
    IBC_TRY(count_unpacked(state, stated));
    IBC_TRY(count_unpacked(state, IBC_TAR_BLOCK_BYTES));
    if (ibc_album_is_hidden(state->path))
        return IBC_OK;
    if (archive_entry_hardlink(entry))
        return take_link(state, archive_entry_hardlink(entry), false);
    if (archive_entry_symlink(entry))
        return take_link(state, archive_entry_symlink(entry), true);
    if (archive_entry_filetype(entry) != AE_IFREG)
        return IBC_OK;
    int64_t offset = archive_filter_bytes(state->archive, 0);
    la_ssize_t got = archive_read_data(state->archive, state->block,
                                       state->in_place ? IBC_IMAGE_SIGNATURE_BYTES : BLOCK_BYTES);
    if (got < 0)
        return damaged(state);
    if (!ibc_image_has_signature(state->block, got))
        return ibc_album_is_named_as_image(state->path)
                   ? ibc_album_add(state->album, state->path, NULL, 0, 0)
                   : ibc_album_add_stray(state->album, state->path);
    if (!state->in_place)
        return copy_member(state, got, stated);
    if (archive_entry_sparse_count(entry) > 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: %s is stored sparse; unpack the archive first",
                        state->album->origin->name, state->path);
    return ibc_album_add(state->album, state->path, NULL, offset, stated);
}

static ibc_status open_archive(listing *state)
{
    const ibc_stream_origin *origin = state->album->origin;
    struct archive *archive = state->archive;
    ibc_stream_origin watched =
        ibc_origin_watched(origin, state->album->settings->progress, "opening");
    IBC_TRY(ibc_stream_open(&watched, state->album->settings->max_unpacked_bytes, &state->stream));
    const uint8_t *head = NULL;
    int64_t count = 0;
    IBC_TRY(ibc_stream_peek(state->stream, IBC_TAR_BLOCK_BYTES, &head, &count));
    bool stored = !ibc_stream_is_compressed(state->stream);
    int result = ARCHIVE_OK;
    state->by_directory = stored && ibc_starts_as_zip(head, count);
    if (state->by_directory) { /* which a truncated file lacks */
        archive_read_support_format_zip_seekable(archive);
        result = origin->bytes
                     ? archive_read_open_memory(archive, origin->bytes, (size_t)origin->byte_count)
                     : archive_read_open_filename(archive, origin->path, BLOCK_BYTES);
    } else {
        archive_read_support_format_tar(archive);
        if (!ibc_starts_as_tar(head, count)) {
            archive_read_support_filter_bzip2(archive);
            archive_read_support_filter_xz(archive);
            archive_read_support_filter_zstd(archive);
        }
        state->in_place = stored && !origin->bytes && ibc_starts_as_tar(head, count);
        result = archive_read_open2(archive, state, NULL, read_input, skip_input, NULL);
    }
    return result == ARCHIVE_OK ? IBC_OK : damaged(state);
}

/* Gzip's checksum comes last, after the end of the tar. */
static ibc_status finish_input(listing *state)
{
    for (int64_t got = BLOCK_BYTES; ibc_stream_is_compressed(state->stream) && got == BLOCK_BYTES;)
        IBC_TRY(ibc_stream_read_some(state->stream, state->block, BLOCK_BYTES, &got));
    return IBC_OK;
}

static ibc_status list_members(listing *state)
{
    const ibc_album *album = state->album;
    IBC_TRY(open_archive(state));
    IBC_TRY(open_store(state));
    for (;;) {
        struct archive_entry *entry = NULL;
        int result = archive_read_next_header(state->archive, &entry);
        if (result == ARCHIVE_EOF)
            return finish_input(state);
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            return damaged(state);
        IBC_TRY(take_member(state, entry));
        if (state->by_directory)
            ibc_progress_tell(&album->settings->progress, "opening", album->origin->name,
                              archive_filter_bytes(state->archive, -1), album->origin->byte_count);
    }
}

ibc_status ibc_album_list_archive(ibc_album *album)
{
    listing *state = ibc_allocate(1, sizeof *state);
    if (!state)
        return IBC_ERROR_MEMORY;
    /* libarchive gives names in the thread's locale, and loses those that it cannot express. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    state->album = album;
    state->archive = archive_read_new();
    ibc_status status = state->archive ? list_members(state)
                                       : IBC_FAIL(IBC_ERROR_MEMORY, "out of memory in libarchive");
    archive_read_free(state->archive);
    ibc_stream_close(state->stream);
    free(state);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return status;
}

#else

ibc_status ibc_album_list_archive(ibc_album *album)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "%s: this build cannot read tar or zip archives; unpack it, or install "
                    "libarchive and build again",
                    album->origin->name);
}

#endif
