#include "input/archive/members.h"

#include <string.h>

static bool starts_with(const uint8_t *head, int64_t count, const char *magic)
{
    return count >= (int64_t)strlen(magic) && memcmp(head, magic, strlen(magic)) == 0;
}

bool ibc_starts_as_zip(const uint8_t *head, int64_t count)
{
    return starts_with(head, count, "PK\3\4") || starts_with(head, count, "PK\5\6");
}

bool ibc_starts_as_tar(const uint8_t *head, int64_t count)
{
    enum { MAGIC_OFFSET = 257 };
    return count >= IBC_TAR_BLOCK_BYTES && starts_with(head + MAGIC_OFFSET, 5, "ustar") &&
           memchr(head, '\0', IBC_TAR_BLOCK_BYTES);
}

bool ibc_starts_as_packed(const uint8_t *head, int64_t count)
{
    bool is_bzip2 =
        starts_with(head, count, "BZh") && count > 4 && starts_with(head + 4, count - 4, "1AY&SY");
    bool is_xz = starts_with(head, count, "\3757zXZ");
    bool is_zstd = starts_with(head, count, "\x28\xB5\x2F\xFD");
    return is_bzip2 || is_xz || is_zstd;
}

#ifdef IBC_HAVE_ARCHIVE

#include "base/memory.h"
#include "base/numbers.h"
#include "input/limits.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdlib.h>

enum { BLOCK_BYTES = 1 << 16 };

typedef struct {
    ibc_stream_origin origin;
    struct archive *archive;
    struct archive_entry *entry; /* NULL after the last */
    locale_t utf8;
} reader;

static ibc_status damaged(const reader *self)
{
    const char *reason = archive_error_string(self->archive);
    return IBC_FAIL(archive_errno(self->archive) == ENOMEM ? IBC_ERROR_MEMORY : IBC_ERROR_INPUT,
                    "%s: the archive is truncated or damaged (%s); copy or download it again",
                    self->origin.name, reason ? reason : "a member is missing");
}

static void close_reader(void *state)
{
    reader *self = state;
    archive_read_free(self->archive);
    if (self->utf8)
        freelocale(self->utf8);
    free(self);
}

static ibc_status start_reader(reader *self, const ibc_stream_origin *origin, bool packed)
{
    self->origin = *origin;
    self->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    self->archive = archive_read_new();
    if (!self->archive)
        return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory in libarchive", origin->name);
    if (packed) {
        archive_read_support_format_raw(self->archive);
        archive_read_support_filter_bzip2(self->archive);
        archive_read_support_filter_xz(self->archive);
        archive_read_support_filter_zstd(self->archive);
    } else {
        archive_read_support_format_zip_seekable(self->archive);
        archive_read_support_format_tar(self->archive);
        archive_read_support_filter_gzip(self->archive);
    }
    int result =
        origin->bytes
            ? archive_read_open_memory(self->archive, origin->bytes, (size_t)origin->byte_count)
            : archive_read_open_filename(self->archive, origin->path, BLOCK_BYTES);
    return result == ARCHIVE_OK ? IBC_OK : damaged(self);
}

/* libarchive gives names in the thread's locale, and loses those that it cannot express. */
static ibc_status next_member(reader *self, const char **name)
{
    locale_t before = uselocale(self->utf8);
    int result = archive_read_next_header(self->archive, &self->entry);
    bool found = result == ARCHIVE_OK || result == ARCHIVE_WARN;
    *name = found ? archive_entry_pathname(self->entry) : NULL;
    uselocale(before);
    if (!found)
        self->entry = NULL;
    return found || result == ARCHIVE_EOF ? IBC_OK : damaged(self);
}

static ibc_status read_member(void *state, void *out, int64_t capacity, int64_t *got)
{
    reader *self = state;
    *got = archive_read_data(self->archive, out, (size_t)capacity);
    const ibc_stream_origin *origin = &self->origin;
    ibc_progress_tell(&origin->progress, origin->action, origin->name,
                      archive_filter_bytes(self->archive, -1), origin->byte_count);
    return *got < 0 ? damaged(self) : IBC_OK;
}

static ibc_status visit_members(reader *self, const ibc_stream_origin *origin,
                                ibc_member_visitor visit, void *user)
{
    IBC_TRY(start_reader(self, origin, false));
    for (ibc_member member = {0};; member.index++) {
        IBC_TRY(next_member(self, &member.name));
        if (!self->entry)
            return IBC_OK;
        if (!member.name || archive_entry_filetype(self->entry) != AE_IFREG)
            continue;
        member.most_bytes = origin->byte_count * IBC_DEFLATE_BEST_RATIO;
        if (archive_entry_size_is_set(self->entry))
            member.most_bytes =
                ibc_min(member.most_bytes, ibc_max(0, archive_entry_size(self->entry)));
        ibc_stream *stream = NULL;
        IBC_TRY(ibc_stream_wrap(origin->name, (ibc_byte_reader){.read = read_member, .state = self},
                                false, IBC_LIMIT_LINE_BYTES, &stream));
        ibc_status status = visit(user, &member, stream);
        ibc_stream_close(stream);
        IBC_TRY(status);
    }
}

ibc_status ibc_members_visit(const ibc_stream_origin *origin, ibc_member_visitor visit, void *user)
{
    reader *self = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    ibc_status status = visit_members(self, origin, visit, user);
    close_reader(self);
    return status;
}

static ibc_status open_member(const ibc_stream_origin *origin, bool packed, int64_t index,
                              int64_t max_unpacked_bytes, ibc_stream **stream)
{
    reader *self = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    ibc_status status = start_reader(self, origin, packed);
    for (int64_t passed = 0; status == IBC_OK && passed <= index; passed++) {
        const char *name = NULL;
        status = next_member(self, &name);
        if (status == IBC_OK && !self->entry)
            status = damaged(self);
    }
    if (status != IBC_OK) {
        close_reader(self);
        return status;
    }
    return ibc_stream_wrap(origin->name, (ibc_byte_reader){read_member, close_reader, self}, false,
                           max_unpacked_bytes, stream);
}

#else

static ibc_status refuse(const ibc_stream_origin *origin)
{
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "%s: this build cannot read zip, .npz, tar, bzip2, xz or zstd; "
                    "unpack it, or install libarchive and build again",
                    origin->name);
}

ibc_status ibc_members_visit(const ibc_stream_origin *origin, ibc_member_visitor visit, void *user)
{
    (void)visit;
    (void)user;
    return refuse(origin);
}

static ibc_status open_member(const ibc_stream_origin *origin, bool packed, int64_t index,
                              int64_t max_unpacked_bytes, ibc_stream **stream)
{
    (void)packed;
    (void)index;
    (void)max_unpacked_bytes;
    *stream = NULL;
    return refuse(origin);
}

#endif

ibc_status ibc_member_open(const ibc_stream_origin *origin, int64_t index,
                           int64_t max_unpacked_bytes, ibc_stream **stream)
{
    return open_member(origin, false, index, max_unpacked_bytes, stream);
}

ibc_status ibc_packed_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                           ibc_stream **stream)
{
    return open_member(origin, true, 0, max_unpacked_bytes, stream);
}
