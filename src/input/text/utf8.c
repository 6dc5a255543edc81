#include "input/text/utf8.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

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

char *ibc_utf8_put(char *out, uint32_t point)
{
    if (point > 0x10ffff || (point & ~0x7ffU) == 0xd800)
        point = 0xfffd;
    static const uint8_t LEADS[] = {0, 0, 0xc0, 0xe0, 0xf0};
    int length = 1 + (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    for (int i = length - 1; i > 0; i--, point >>= 6)
        out[i] = (char)(0x80 | (point & 0x3f));
    out[0] = (char)(LEADS[length] | point);
    return out + length;
}

static int64_t from_windows_1252(const uint8_t *text, int64_t count, char *out)
{
    static const uint16_t FROM_0X80[32] = {
        0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
        0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
        0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};
    char *next = out;
    for (int64_t i = 0; i < count; i++)
        next = ibc_utf8_put(next, (text[i] & 0xE0) == 0x80 ? FROM_0X80[text[i] - 0x80] : text[i]);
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

int64_t ibc_utf8_tidy(const char *text, int64_t count, char *out)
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
            next = ibc_utf8_put(next, joined);
            i += 2;
        } else {
            *next++ = text[i];
        }
    }
    return next - out;
}

char *ibc_utf8_copy(const char *text)
{
    int64_t count = (int64_t)strlen(text);
    char *wide = ibc_allocate(IBC_UTF8_MOST_GROWTH * count + 1, 1);
    if (!wide)
        return NULL;
    ibc_utf8_tidy(text, count, wide);
    char *copy = ibc_text_copy(wide);
    free(wide);
    return copy;
}
