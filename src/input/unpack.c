#include "input/unpack.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#ifdef IBC_HAVE_ZSTD
#include <zstd.h>
#endif

enum {
    PACKED_BYTES = 1 << 16,
    ZLIB_OR_GZIP_WINDOW = MAX_WBITS + 32,
    LONGEST_ZSTD_WINDOW_BITS = 31
};

typedef struct unpacker unpacker;

struct unpacker {
    const char *name;
    ibc_byte_reader source;
    /* Takes some of the packed bytes, and gives some bytes or none. */
    ibc_status (*step)(unpacker *self, void *out, int64_t capacity, int64_t *got);
    z_stream zlib;
    void *zstd;
    bool between_members;
    int64_t next;
    int64_t end;
    uint8_t packed[PACKED_BYTES];
};

static ibc_status damaged(const unpacker *self, const char *reason)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: the compressed data are damaged (%s); copy or download it again",
                    self->name, reason ? reason : "no reason given");
}

static ibc_status out_of_memory(const char *name)
{
    return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory while unpacking", name);
}

static ibc_status step_gzip(unpacker *self, void *out, int64_t capacity, int64_t *got)
{
    z_stream *zlib = &self->zlib;
    if (self->between_members && self->packed[self->next] == 0) { /* padding, as tapes add */
        self->next++;
        return IBC_OK;
    }
    if (self->between_members)
        inflateReset(zlib);
    zlib->next_in = self->packed + self->next;
    zlib->avail_in = (uInt)(self->end - self->next);
    zlib->next_out = out;
    zlib->avail_out = (uInt)capacity;
    int result = inflate(zlib, Z_NO_FLUSH);
    self->next = self->end - zlib->avail_in;
    *got = capacity - zlib->avail_out;
    self->between_members = result == Z_STREAM_END;
    if (result == Z_MEM_ERROR)
        return out_of_memory(self->name);
    return result == Z_OK || result == Z_STREAM_END || result == Z_BUF_ERROR
               ? IBC_OK
               : damaged(self, zlib->msg);
}

#ifdef IBC_HAVE_ZSTD
static ibc_status step_zstd(unpacker *self, void *out, int64_t capacity, int64_t *got)
{
    ZSTD_inBuffer from = {self->packed, (size_t)self->end, (size_t)self->next};
    ZSTD_outBuffer to = {out, (size_t)capacity, 0};
    size_t result = ZSTD_decompressStream(self->zstd, &to, &from);
    self->next = (int64_t)from.pos;
    *got = (int64_t)to.pos;
    self->between_members = result == 0;
    return ZSTD_isError(result) ? damaged(self, ZSTD_getErrorName(result)) : IBC_OK;
}
#endif

static ibc_status read_unpacked(void *state, void *out, int64_t capacity, int64_t *got)
{
    unpacker *self = state;
    for (*got = 0; *got == 0;) {
        if (self->next == self->end) {
            self->next = self->end = 0;
            IBC_TRY(self->source.read(self->source.state, self->packed, PACKED_BYTES, &self->end));
        }
        if (self->end == 0 && self->between_members)
            break;
        IBC_TRY(self->step(self, out, capacity, got));
        if (self->end == 0 && *got == 0 && !self->between_members)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file is truncated; copy or download it again",
                            self->name);
    }
    return IBC_OK;
}

static void close_unpacker(void *state)
{
    unpacker *self = state;
    if (self->source.close)
        self->source.close(self->source.state);
    inflateEnd(&self->zlib);
#ifdef IBC_HAVE_ZSTD
    ZSTD_freeDCtx(self->zstd);
#endif
    free(self);
}

ibc_packing ibc_packing_of(const uint8_t *head, int64_t count)
{
#ifdef IBC_HAVE_ZSTD
    /* pzstd starts with a frame that is to be skipped. */
    if (count >= IBC_PACKING_MAGIC_BYTES &&
        (memcmp(head, "\x28\xB5\x2F\xFD", 4) == 0 ||
         (head[0] >> 4 == 5 && memcmp(head + 1, "\x2A\x4D\x18", 3) == 0)))
        return IBC_PACKED_ZSTD;
#endif
    return count >= 3 && memcmp(head, "\x1F\x8B\x08", 3) == 0 ? IBC_PACKED_GZIP : IBC_NOT_PACKED;
}

ibc_status ibc_unpack(const char *name, ibc_packing packing, ibc_byte_reader *reader)
{
    unpacker *self = ibc_allocate(1, sizeof *self);
    if (!self)
        return IBC_ERROR_MEMORY;
    self->name = name;
    self->source = *reader;
    *reader = (ibc_byte_reader){read_unpacked, close_unpacker, self};
    if (packing == IBC_PACKED_GZIP && inflateInit2(&self->zlib, ZLIB_OR_GZIP_WINDOW) == Z_OK)
        self->step = step_gzip;
#ifdef IBC_HAVE_ZSTD
    self->zstd = packing == IBC_PACKED_ZSTD ? ZSTD_createDCtx() : NULL;
    if (self->zstd) {
        ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, LONGEST_ZSTD_WINDOW_BITS);
        self->step = step_zstd;
    }
#endif
    return self->step ? IBC_OK : out_of_memory(name);
}
