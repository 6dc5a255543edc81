#include "import/unicode.h"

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
    ibc_input *input;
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
    IBC_TRY(ibc_input_peek(state->input, LONGEST_CHARACTER_BYTES, &bytes, &count));
    char *from = (char *)bytes;
    char *to = state->converted;
    size_t from_left = (size_t)count;
    size_t to_left = sizeof state->converted;
    iconv(state->converter, &from, &from_left, &to, &to_left);
    ibc_input_consume(state->input, count - (int64_t)from_left);
    state->start = 0;
    state->end = to - state->converted;
    if (count > 0 && state->end == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the %s text is damaged or truncated at byte %lld; save it again",
                        ibc_input_name(state->input), state->encoding,
                        (long long)ibc_input_position(state->input));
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
    ibc_input_close(state->input);
    free(state);
}

/* Replaces `*input` with one that converts it. On failure the caller closes what is left there. */
static ibc_status wrap_converted(const char *name, const char *from, ibc_input **input)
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
    return ibc_input_wrap(name, reader, false, INT64_MAX, input);
}

ibc_status ibc_unicode_open(const ibc_origin *origin, int64_t max_unpacked_bytes, ibc_input **input)
{
    IBC_TRY(ibc_input_open(origin, max_unpacked_bytes, input));
    const uint8_t *head = NULL;
    int64_t count = 0;
    ibc_status status = ibc_input_peek(*input, GUESS_BYTES, &head, &count);
    if (status == IBC_OK) {
        encoding found = find_encoding(head, count);
        ibc_input_consume(*input, found.mark_bytes);
        if (found.name)
            status = wrap_converted(origin->name, found.name, input);
    }
    if (status != IBC_OK) {
        ibc_input_close(*input);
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

static bool is_utf8(const uint8_t *text, int64_t count)
{
    static const uint32_t LEAST[] = {0, 0x80, 0x800, 0x10000};
    for (int64_t i = 0; i < count;) {
        uint32_t lead = text[i++];
        if (lead < 0x80)
            continue;
        int more = (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
        if (more == 0 || lead > 0xF4 || more > count - i)
            return false;
        uint32_t code = lead & (0x3FU >> more);
        for (int64_t end = i + more; i < end; i++) {
            if ((text[i] & 0xC0) != 0x80)
                return false;
            code = code << 6 | (text[i] & 0x3FU);
        }
        if (code < LEAST[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            return false;
    }
    return true;
}

static char *put_character(char *out, unsigned code)
{
    if (code >= 0x800) {
        *out++ = (char)(0xE0 | code >> 12);
        *out++ = (char)(0x80 | (code >> 6 & 0x3F));
    } else if (code >= 0x80) {
        *out++ = (char)(0xC0 | code >> 6);
    }
    *out++ = (char)(code < 0x80 ? code : 0x80 | (code & 0x3F));
    return out;
}

static int64_t from_windows_1252(const uint8_t *text, int64_t count, char *out)
{
    static const uint16_t FROM_0X80[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    char *next = out;
    for (int64_t i = 0; i < count; i++)
        next = put_character(next, (text[i] & 0xE0) == 0x80 ? FROM_0X80[text[i] - 0x80] : text[i]);
    return next - out;
}

/* The Latin-1 character for `letter` under the combining mark U+0300 + `mark`, or 0. */
static unsigned with_accent(char letter, int mark)
{
    static const char LETTERS[] =
        "AAAAAA CEEEEIIII NOOOOO  UUUUY  aaaaaa ceeeeiiii nooooo  uuuuy y";
    static const uint8_t MARKS[32] = {0, 1, 2, 3, 8, 10, 0, 39, 0, 1, 2, 8, 0, 1, 2, 8,
                                      0, 3, 0, 1, 2, 3,  8, 0,  0, 0, 1, 2, 8, 1, 0, 8};
    for (unsigned i = 0; letter != ' ' && LETTERS[i]; i++)
        if (LETTERS[i] == letter && MARKS[i % 32] == mark)
            return 0xC0 + i;
    return 0;
}

int64_t ibc_unicode_tidy(const char *text, int64_t count, char *out)
{
    const uint8_t *bytes = (const uint8_t *)text;
    uint8_t any = 0;
    for (int64_t i = 0; i < count; i++)
        any |= bytes[i];
    if (any < 0x80) {
        memcpy(out, text, (size_t)count);
        return count;
    }
    if (!is_utf8(bytes, count))
        return from_windows_1252(bytes, count, out);
    char *next = out;
    for (int64_t i = 0; i < count; i++) {
        bool marked = i + 2 < count && bytes[i + 1] == 0xCC;
        unsigned joined = marked ? with_accent(text[i], bytes[i + 2] - 0x80) : 0;
        if (joined) {
            next = put_character(next, joined);
            i += 2;
        } else {
            *next++ = text[i];
        }
    }
    return next - out;
}

char *ibc_unicode_copy(const char *text)
{
    int64_t count = (int64_t)strlen(text);
    char *wide = ibc_allocate(IBC_UNICODE_MOST_GROWTH * count + 1, 1);
    if (!wide)
        return NULL;
    ibc_unicode_tidy(text, count, wide);
    char *copy = ibc_text_copy(wide);
    free(wide);
    return copy;
}
