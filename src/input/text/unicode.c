#include "input/text/unicode.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_CHARACTER_BYTES = 4, GUESS_BYTES = 256, CONVERTED_BYTES = 1 << 14 };

typedef struct {
    const char *name; /* as iconv has it; NULL for encodings of single bytes */
    const char *mark;
    int mark_bytes;
} encoding;

static encoding find_encoding(const uint8_t *head, int64_t count)
{
    static const encoding MARKED[] = {{NULL, "\xEF\xBB\xBF", 3},
                                      {"UTF-32LE", "\xFF\xFE\0\0", 4},
                                      {"UTF-32BE", "\0\0\xFE\xFF", 4},
                                      {"UTF-16LE", "\xFF\xFE", 2},
                                      {"UTF-16BE", "\xFE\xFF", 2}};
    for (int i = 0; i < IBC_COUNT_OF(MARKED); i++)
        if (count >= MARKED[i].mark_bytes &&
            memcmp(head, MARKED[i].mark, (size_t)MARKED[i].mark_bytes) == 0)
            return MARKED[i];
    /* With no mark, UTF-16 shows as ASCII characters that alternate with zeros. */
    int64_t pairs = ibc_min(count, GUESS_BYTES) / 2;
    int64_t ascii_at[2] = {0, 0};
    for (int64_t i = 0; i < 2 * pairs; i++)
        ascii_at[i % 2] += head[i] >= '\t' && head[i] < 0x7F && head[i ^ 1] == 0;
    if (pairs >= 4 && 10 * ibc_max(ascii_at[0], ascii_at[1]) >= 9 * pairs)
        return (encoding){ascii_at[0] > ascii_at[1] ? "UTF-16LE" : "UTF-16BE", "", 0};
    return (encoding){NULL, "", 0};
}

bool ibc_unicode_is_text(const uint8_t *head, int64_t count)
{
    if (find_encoding(head, count).name)
        return true;
    /* A few control characters pass, so that the reader can say on which line they are. */
    int64_t controls = 0;
    for (int64_t i = 0; i < count; i++)
        controls += head[i] < '\t' || (head[i] > '\r' && head[i] < ' ');
    return 50 * controls <= count;
}

typedef struct {
    ibc_stream *input;
    const char *encoding;
    iconv_t converter;
    char converted[CONVERTED_BYTES];
    int64_t start;
    int64_t end;
} conversion;

static ibc_status convert_more(conversion *state)
{
    const uint8_t *bytes = NULL;
    int64_t count = 0;
    IBC_TRY(ibc_stream_peek(state->input, LONGEST_CHARACTER_BYTES, &bytes, &count));
    char *from = (char *)bytes;
    char *to = state->converted;
    size_t from_left = (size_t)count;
    size_t to_left = sizeof state->converted;
    iconv(state->converter, &from, &from_left, &to, &to_left);
    ibc_stream_consume(state->input, count - (int64_t)from_left);
    state->start = 0;
    state->end = to - state->converted;
    if (count > 0 && state->end == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the %s text is damaged or truncated at byte %lld; save it again",
                        ibc_stream_name(state->input), state->encoding,
                        (long long)ibc_stream_position(state->input));
    return IBC_OK;
}

static ibc_status read_converted(void *opaque, void *out, int64_t capacity, int64_t *got)
{
    conversion *state = opaque;
    if (state->start == state->end)
        IBC_TRY(convert_more(state));
    *got = ibc_min(capacity, state->end - state->start);
    memcpy(out, state->converted + state->start, (size_t)*got);
    state->start += *got;
    return IBC_OK;
}

static void close_converted(void *opaque)
{
    conversion *state = opaque;
    iconv_close(state->converter);
    ibc_stream_close(state->input);
    free(state);
}

/* Replaces `*input` with one that converts it. On failure the caller closes what is left there. */
static ibc_status wrap_converted(const char *name, const char *from, ibc_stream **input)
{
    conversion *state = ibc_allocate(1, sizeof *state);
    if (!state)
        return IBC_ERROR_MEMORY;
    state->converter = iconv_open("UTF-8", from);
    if ((intptr_t)state->converter == -1) {
        ibc_set_message("%s: this system cannot convert %s (%s); save the file as UTF-8", name,
                        from, strerror(errno));
        free(state);
        return IBC_ERROR_SYSTEM;
    }
    state->input = *input;
    state->encoding = from;
    ibc_byte_reader reader = {read_converted, close_converted, state};
    return ibc_stream_wrap(name, reader, false, INT64_MAX, input);
}

ibc_status ibc_unicode_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                            ibc_stream **input)
{
    IBC_TRY(ibc_stream_open(origin, max_unpacked_bytes, input));
    const uint8_t *head = NULL;
    int64_t count = 0;
    ibc_status status = ibc_stream_peek(*input, GUESS_BYTES, &head, &count);
    if (status == IBC_OK) {
        encoding found = find_encoding(head, count);
        ibc_stream_consume(*input, found.mark_bytes);
        if (found.name)
            status = wrap_converted(origin->name, found.name, input);
    }
    if (status != IBC_OK) {
        ibc_stream_close(*input);
        *input = NULL;
    }
    return status;
}

int64_t ibc_unicode_line_end(const char *text, int64_t count)
{
    /* By steps, or a file with no LF would be searched to its end for every line. */
    const int64_t step = 512;
    for (int64_t start = 0; start < count; start += step) {
        const char *from = text + start;
        size_t span = (size_t)ibc_min(step, count - start);
        const char *feed = memchr(from, '\n', span);
        const char *carriage = memchr(from, '\r', feed ? (size_t)(feed - from) : span);
        if (carriage || feed)
            return (carriage ? carriage : feed) - text;
    }
    return count;
}
