/* Buffered bytes from a file, from memory or from another reader, with gzip and zstd undone. All
 * Local. */
#ifndef IBC_INPUT_STREAM_H
#define IBC_INPUT_STREAM_H

#include "base/status.h"
#include "input/progress.h"
#include "input/unpack.h"

#include <stdbool.h>
#include <stdint.h>

/* Where bytes come from: a path, or memory if `bytes` is not NULL. All is borrowed. */
typedef struct {
    const char *name; /* for messages */
    const char *path; /* a regular file or a directory; a pipe has been copied to a file */
    const uint8_t *bytes;
    int64_t byte_count; /* of the memory or the file, as stored */
    bool is_directory;
    ibc_progress progress; /* told how much of the stored bytes has been read */
    const char *action;
} ibc_stream_origin;

/* The same bytes, for a pass over them that the user should see. */
static inline ibc_stream_origin ibc_origin_watched(const ibc_stream_origin *origin,
                                                   ibc_progress progress, const char *action)
{
    ibc_stream_origin watched = *origin;
    watched.progress = progress;
    watched.action = action;
    return watched;
}

enum { IBC_DEFLATE_BEST_RATIO = 1032 }; /* of unpacked to packed bytes */

typedef struct ibc_stream ibc_stream;

/* An origin can be opened any number of times, as for a second pass. Reading fails once unpacking
 * has given more than `max_unpacked_bytes`, and if the packed stream is cut short or damaged. */
ibc_status ibc_stream_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                           ibc_stream **stream);

/* With `inflate`, the reader's bytes are a zlib or gzip stream. `name` is copied. */
ibc_status ibc_stream_wrap(const char *name, ibc_byte_reader reader, bool inflate,
                           int64_t max_unpacked_bytes, ibc_stream **stream);

/* The failure of any input that is past --max-unpacked. */
ibc_status ibc_stream_refuse_size(const char *name, int64_t max_unpacked_bytes);

/* Accepts NULL. */
void ibc_stream_close(ibc_stream *stream);

/* Shows the next bytes without taking them: at least `wanted`, often more, and fewer only at the
 * end. They stay valid until the next call other than ibc_stream_consume. */
ibc_status ibc_stream_peek(ibc_stream *stream, int64_t wanted, const uint8_t **bytes,
                           int64_t *count);

/* Takes `count` of the bytes that were shown. */
void ibc_stream_consume(ibc_stream *stream, int64_t count);

/* Gives fewer than `capacity` bytes only at the end. */
ibc_status ibc_stream_read_some(ibc_stream *stream, void *out, int64_t capacity, int64_t *got);

/* These two fail, saying that the file is cut short, if there are fewer than `count` bytes. */
ibc_status ibc_stream_read(ibc_stream *stream, void *out, int64_t count);
ibc_status ibc_stream_skip(ibc_stream *stream, int64_t count);

const char *ibc_stream_name(const ibc_stream *stream);
int64_t ibc_stream_position(const ibc_stream *stream); /* bytes taken so far */
bool ibc_stream_is_compressed(const ibc_stream *stream);

/* An upper bound on the bytes of the whole input, to hold a header's promise against. It is exact
 * for an origin that is not compressed. */
int64_t ibc_stream_most_bytes(const ibc_stream *stream);

/* These two copy what is left to a temporary file: an open one, or a new one that is left open. */
ibc_status ibc_stream_copy(ibc_stream *stream, int descriptor, const char *path);
ibc_status ibc_stream_spool(ibc_stream *stream, const char *directory, char **path,
                            int *descriptor);

/* Exactly `count` bytes of an open file, on any thread. The message lacks the file's name. */
ibc_status ibc_read_at(int descriptor, int64_t offset, void *out, int64_t count);

#endif
