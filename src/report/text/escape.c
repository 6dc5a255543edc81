#include "report/text/escape.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

enum { REPLACEMENT = 0xFFFD };

typedef enum { FOR_TERMINAL, FOR_CSV, FOR_JSON } destination;

/* Reads one character and moves past it. A bad sequence uses up one byte. */
static uint32_t next_character(const char **cursor)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return REPLACEMENT;
    int more = 1 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    uint32_t code = bytes[0] & (0x3FU >> more);
    for (int i = 1; i <= more; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    if (code < least[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return REPLACEMENT;
    *cursor += more;
    return code;
}

/* Includes the line separators and the overrides of writing direction, which reorder a line. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool is_ordinary(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '<';
}

static void put_control(ibc_buffer *out, uint32_t code, destination to)
{
    if (code == '\n')
        ibc_buffer_put(out, to == FOR_CSV ? "\n" : "\\n");
    else if (code == '\t')
        ibc_buffer_put(out, to == FOR_CSV ? "\t" : "\\t");
    else if (to == FOR_JSON || code > 0xFF)
        ibc_buffer_format(out, "\\u%04x", code);
    else
        ibc_buffer_format(out, "\\x%02x", code);
}

static void escape(ibc_buffer *out, const char *text, destination to)
{
    for (;;) {
        const char *start = text;
        while (is_ordinary(*text))
            text++;
        ibc_buffer_bytes(out, start, (size_t)(text - start));
        if (!*text)
            return;
        start = text;
        uint32_t code = next_character(&text);
        if (is_control(code) || (to == FOR_JSON && code == '<'))
            put_control(out, code, to);
        else if (code == REPLACEMENT)
            ibc_buffer_put(out, "\xEF\xBF\xBD");
        else if (to == FOR_JSON && (code == '"' || code == '\\'))
            ibc_buffer_format(out, "\\%c", (char)code);
        else if (to == FOR_CSV && code == '"')
            ibc_buffer_put(out, "\"\"");
        else
            ibc_buffer_bytes(out, start, (size_t)(text - start));
    }
}

void ibc_escape_plain(ibc_buffer *out, const char *text)
{
    escape(out, text, FOR_TERMINAL);
}

void ibc_escape_csv(ibc_buffer *out, const char *text)
{
    escape(out, text, FOR_CSV);
}

void ibc_escape_json(ibc_buffer *out, const char *text)
{
    ibc_buffer_put(out, "\"");
    escape(out, text, FOR_JSON);
    ibc_buffer_put(out, "\"");
}

static locale_t unicode_locale;

static void load_unicode_locale(void)
{
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

/* The output is UTF-8 whatever the process's locale is. */
static int character_width(uint32_t code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_unicode_locale);
    locale_t before = uselocale(unicode_locale);
    int width = wcwidth((wchar_t)code);
    uselocale(before);
    return width < 0 ? 1 : width;
}

int64_t ibc_display_width(const char *text, size_t bytes)
{
    int64_t width = 0;
    for (const char *end = text + bytes; text < end;) {
        if ((unsigned char)*text >= 0x80) {
            width += character_width(next_character(&text));
        } else {
            width++;
            text++;
        }
    }
    return width;
}
