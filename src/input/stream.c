#include "input/stream.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    BUFFER_BYTES = 1 << 18,
    PACKED_BUFFER_BYTES = 1 << 16,
    LARGEST_PIECE_BYTES = 1 << 30,
    ZLIB_OR_GZIP_WINDOW = MAX_WBITS + 32
};

struct ibc_input {
    char *name;
    ibc_byte_reader reader;
    int64_t most_bytes;
    int64_t max_unpacked_bytes;
    int64_t fetched_bytes;
    bool ended;

    uint8_t *buffer;
    int64_t capacity;
    int64_t start; /* the bytes from start to end are fetched but not taken */
    int64_t end;

    /* For an origin. */
    int descriptor;
    const uint8_t *memory;
    int64_t stored_bytes;
    int64_t stored_position;
    ibc_progress progress;
    const char *action;

    /* For compressed input. */
    uint8_t *packed;
    z_stream stream;
    bool between_members;
};

static ibc_status read_origin(void *state, void *out, int64_t capacity, int64_t *got)
{
    ibc_input *input = state;
    if (input->memory) {
        *got = ibc_min(capacity, input->stored_bytes - input->stored_position);
        memcpy(out, input->memory + input->stored_position, (size_t)*got);
    } else {
        do
            *got = pread(input->descriptor, out, (size_t)capacity, input->stored_position);
        while (*got < 0 && errno == EINTR);
        if (*got < 0)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot read: %s", input->name, strerror(errno));
    }
    input->stored_position += *got;
    ibc_progress_tell(&input->progress, input->action, input->name, input->stored_position,
                      input->stored_bytes);
    return IBC_OK;
}

static ibc_status cut_short(const ibc_input *input)
{
    return IBC_FAIL(IBC_ERROR_INPUT, "%s: the file is truncated; copy or download it again",
                    input->name);
}

ibc_status ibc_input_refuse_size(const char *name, int64_t max_unpacked_bytes)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: unpacks to more than the limit of %" PRId64
                    " bytes; if that is meant, raise --max-unpacked",
                    name, max_unpacked_bytes);
}

static ibc_status refill_packed(ibc_input *input)
{
    int64_t got = 0;
    IBC_TRY(input->reader.read(input->reader.state, input->packed, PACKED_BUFFER_BYTES, &got));
    input->stream.next_in = input->packed;
    input->stream.avail_in = (uInt)got;
    return IBC_OK;
}

static ibc_status unpack(ibc_input *input, void *out, int64_t capacity, int64_t *got)
{
    z_stream *stream = &input->stream;
    stream->next_out = out;
    stream->avail_out = (uInt)capacity;
    while (stream->avail_out == capacity) {
        if (stream->avail_in == 0)
            IBC_TRY(refill_packed(input));
        bool starved = stream->avail_in == 0;
        if (input->between_members) {
            if (starved)
                break;
            if (*stream->next_in == 0) { /* padding, as tapes and some tools add */
                stream->next_in++;
                stream->avail_in--;
                continue;
            }
            inflateReset(stream);
        }
        int result = inflate(stream, Z_NO_FLUSH);
        input->between_members = result == Z_STREAM_END;
        if (result == Z_MEM_ERROR)
            return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory while unpacking", input->name);
        if (result == Z_BUF_ERROR && starved)
            return cut_short(input);
        if (result != Z_OK && result != Z_STREAM_END)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: the compressed data are damaged (%s); copy or download it again",
                            input->name, stream->msg ? stream->msg : "no reason given");
    }
    *got = capacity - stream->avail_out;
    return IBC_OK;
}

static ibc_status fetch(ibc_input *input, void *out, int64_t capacity, int64_t *got)
{
    capacity = ibc_min(capacity, LARGEST_PIECE_BYTES);
    IBC_TRY(input->packed ? unpack(input, out, capacity, got)
                          : input->reader.read(input->reader.state, out, capacity, got));
    input->ended = *got == 0;
    input->fetched_bytes += *got;
    if (input->fetched_bytes > input->max_unpacked_bytes)
        return ibc_input_refuse_size(input->name, input->max_unpacked_bytes);
    return IBC_OK;
}

static ibc_status start_inflating(ibc_input *input)
{
    input->packed = ibc_allocate_bulk(PACKED_BUFFER_BYTES, 1);
    if (!input->packed)
        return IBC_ERROR_MEMORY;
    if (inflateInit2(&input->stream, ZLIB_OR_GZIP_WINDOW) != Z_OK)
        return IBC_FAIL(IBC_ERROR_MEMORY, "%s: out of memory while unpacking", input->name);
    return IBC_OK;
}

ibc_status ibc_input_wrap(const char *name, ibc_byte_reader reader, bool inflate,
                          int64_t max_unpacked_bytes, ibc_input **input)
{
    *input = NULL;
    ibc_input *made = ibc_allocate(1, sizeof *made);
    if (!made) {
        if (reader.close)
            reader.close(reader.state);
        return IBC_ERROR_MEMORY;
    }
    made->reader = reader;
    made->descriptor = -1;
    made->most_bytes = made->max_unpacked_bytes = max_unpacked_bytes;
    made->name = ibc_text_copy(name);
    ibc_status status = made->name ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK && inflate)
        status = start_inflating(made);
    if (status == IBC_OK)
        *input = made;
    else
        ibc_input_close(made);
    return status;
}

static ibc_status attach_origin(ibc_input *input, const ibc_stream_origin *origin)
{
    input->reader = (ibc_byte_reader){.read = read_origin, .state = input};
    input->memory = origin->bytes;
    input->stored_bytes = origin->byte_count;
    if (!origin->bytes) {
        input->descriptor = open(origin->path, O_RDONLY | O_CLOEXEC);
        if (input->descriptor < 0)
            return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot open: %s", input->name, strerror(errno));
        input->stored_bytes = lseek(input->descriptor, 0, SEEK_END);
    }
    static const uint8_t GZIP_MAGIC[] = {0x1f, 0x8b, 0x08};
    uint8_t magic[sizeof GZIP_MAGIC];
    int64_t got = 0;
    IBC_TRY(read_origin(input, magic, sizeof magic, &got));
    input->stored_position = 0;
    input->progress = origin->progress;
    input->action = origin->action;
    if (got < (int64_t)sizeof magic || memcmp(magic, GZIP_MAGIC, sizeof magic) != 0) {
        input->most_bytes = input->stored_bytes;
        input->max_unpacked_bytes = INT64_MAX;
        return IBC_OK;
    }
    if (input->stored_bytes < input->most_bytes / IBC_DEFLATE_BEST_RATIO)
        input->most_bytes = input->stored_bytes * IBC_DEFLATE_BEST_RATIO;
    return start_inflating(input);
}

ibc_status ibc_input_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                          ibc_input **input)
{
    IBC_TRY(ibc_input_wrap(origin->name, (ibc_byte_reader){0}, false, max_unpacked_bytes, input));
    ibc_status status = attach_origin(*input, origin);
    if (status != IBC_OK) {
        ibc_input_close(*input);
        *input = NULL;
    }
    return status;
}

void ibc_input_close(ibc_input *input)
{
    if (!input)
        return;
    if (input->reader.close)
        input->reader.close(input->reader.state);
    if (input->descriptor >= 0)
        close(input->descriptor);
    if (input->packed)
        inflateEnd(&input->stream);
    free(input->packed);
    free(input->buffer);
    free(input->name);
    free(input);
}

/* Grows by steps, so that memory follows the bytes that are there and not those that are wanted. */
static ibc_status make_room(ibc_input *input)
{
    if (input->start > 0) {
        memmove(input->buffer, input->buffer + input->start, (size_t)(input->end - input->start));
        input->end -= input->start;
        input->start = 0;
    }
    if (input->end < input->capacity)
        return IBC_OK;
    int64_t capacity = ibc_max(BUFFER_BYTES, 2 * input->capacity);
    uint8_t *buffer = ibc_reallocate(input->buffer, capacity, 1);
    if (!buffer)
        return IBC_ERROR_MEMORY;
    input->buffer = buffer;
    input->capacity = capacity;
    return IBC_OK;
}

ibc_status ibc_input_peek(ibc_input *input, int64_t wanted, const uint8_t **bytes, int64_t *count)
{
    while (input->end - input->start < wanted && !input->ended) {
        IBC_TRY(make_room(input));
        int64_t got = 0;
        IBC_TRY(fetch(input, input->buffer + input->end, input->capacity - input->end, &got));
        input->end += got;
    }
    *bytes = input->buffer ? input->buffer + input->start : (const uint8_t *)"";
    *count = input->end - input->start;
    return IBC_OK;
}

void ibc_input_consume(ibc_input *input, int64_t count)
{
    input->start += count;
}

ibc_status ibc_input_read_some(ibc_input *input, void *out, int64_t capacity, int64_t *got)
{
    *got = 0;
    while (*got < capacity) {
        uint8_t *next = (uint8_t *)out + *got;
        int64_t piece = 0;
        if (input->start == input->end && !input->ended && capacity - *got >= BUFFER_BYTES) {
            IBC_TRY(fetch(input, next, capacity - *got, &piece));
        } else {
            const uint8_t *bytes = NULL;
            IBC_TRY(ibc_input_peek(input, 1, &bytes, &piece));
            piece = ibc_min(piece, capacity - *got);
            memcpy(next, bytes, (size_t)piece);
            ibc_input_consume(input, piece);
        }
        if (piece == 0)
            break;
        *got += piece;
    }
    return IBC_OK;
}

ibc_status ibc_input_read(ibc_input *input, void *out, int64_t count)
{
    int64_t got = 0;
    IBC_TRY(ibc_input_read_some(input, out, count, &got));
    return got == count ? IBC_OK : cut_short(input);
}

ibc_status ibc_input_skip(ibc_input *input, int64_t count)
{
    bool can_seek = input->reader.read == read_origin && !input->packed;
    while (count > 0) {
        if (can_seek && input->start == input->end) {
            if (count > input->stored_bytes - input->stored_position)
                return cut_short(input);
            input->stored_position += count;
            input->fetched_bytes += count;
            break;
        }
        const uint8_t *bytes = NULL;
        int64_t shown = 0;
        IBC_TRY(ibc_input_peek(input, 1, &bytes, &shown));
        if (shown == 0)
            return cut_short(input);
        shown = ibc_min(shown, count);
        ibc_input_consume(input, shown);
        count -= shown;
    }
    return IBC_OK;
}

const char *ibc_input_name(const ibc_input *input)
{
    return input->name;
}

int64_t ibc_input_position(const ibc_input *input)
{
    return input->fetched_bytes - (input->end - input->start);
}

bool ibc_input_is_compressed(const ibc_input *input)
{
    return input->packed != NULL;
}

int64_t ibc_input_most_bytes(const ibc_input *input)
{
    return input->most_bytes;
}
