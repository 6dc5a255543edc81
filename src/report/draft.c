#include "report/draft.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 1024 };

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
