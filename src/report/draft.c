#include "report/draft.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024, NUMBER_BYTES = 32, MEMO_BITS = 7, ROUNDED_DIGITS = 6 };

void ibc_draft_free(ibc_draft *draft)
{
    free(draft->text);
    *draft = (ibc_draft){0};
}

void ibc_draft_clear(ibc_draft *draft)
{
    draft->length = 0;
    if (draft->text)
        draft->text[0] = '\0';
}

const char *ibc_draft_text(const ibc_draft *draft)
{
    return draft->text ? draft->text : "";
}

/* Lengthens the text by `count` bytes and returns where they go, or NULL. */
static char *extend(ibc_draft *draft, size_t count)
{
    if (draft->failed)
        return NULL;
    size_t needed = draft->length + count + 1;
    if (needed > draft->capacity) {
        size_t capacity = 2 * needed + FIRST_CAPACITY;
        char *text = ibc_reallocate(draft->text, (int64_t)capacity, 1);
        if (!text) {
            draft->failed = true;
            return NULL;
        }
        draft->text = text;
        draft->capacity = capacity;
    }
    char *place = draft->text + draft->length;
    draft->length += count;
    place[count] = '\0';
    return place;
}

void ibc_draft_bytes(ibc_draft *draft, const char *bytes, size_t count)
{
    char *place = extend(draft, count);
    if (place)
        memcpy(place, bytes, count);
}

void ibc_draft_put(ibc_draft *draft, const char *text)
{
    ibc_draft_bytes(draft, text, strlen(text));
}

void ibc_draft_repeat(ibc_draft *draft, char byte, int64_t count)
{
    char *place = count > 0 ? extend(draft, (size_t)count) : NULL;
    if (place)
        memset(place, byte, (size_t)count);
}

void ibc_draft_format(ibc_draft *draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *place = length > 0 ? extend(draft, (size_t)length) : NULL;
    if (!place)
        return;
    va_start(arguments, format);
    (void)vsnprintf(place, (size_t)length + 1, format, arguments);
    va_end(arguments);
}

void ibc_draft_integer(ibc_draft *draft, int64_t value)
{
    char digits[NUMBER_BYTES];
    size_t start = sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        digits[--start] = '-';
    ibc_draft_bytes(draft, digits + start, sizeof digits - start);
}

/* printf is most of the cost of a large grid, whose parameters repeat from row to row. */
typedef struct {
    uint64_t bits;
    bool exact;
    char text[NUMBER_BYTES];
} memo;

static void put_real(ibc_draft *draft, double value, bool exact)
{
    static _Thread_local memo memos[1 << MEMO_BITS];
    if (value != 0 && fabs(value) < 1e15 && value == trunc(value)) {
        ibc_draft_integer(draft, (int64_t)value);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    memo *slot = &memos[(bits * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - MEMO_BITS)];
    if (slot->bits != bits || slot->exact != exact || !slot->text[0]) {
        int digits = exact ? 15 : ROUNDED_DIGITS;
        do
            (void)snprintf(slot->text, sizeof slot->text, "%.*g", digits, value);
        while (exact && digits++ < 17 && strtod(slot->text, NULL) != value);
        slot->bits = bits;
        slot->exact = exact;
    }
    ibc_draft_put(draft, slot->text);
}

void ibc_draft_exact(ibc_draft *draft, double value)
{
    put_real(draft, value, true);
}

void ibc_draft_rounded(ibc_draft *draft, double value)
{
    put_real(draft, value, false);
}
