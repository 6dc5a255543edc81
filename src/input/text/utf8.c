#include "input/text/utf8.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/unorm2.h>
#include <unicode/ustring.h>

bool ibc_is_ascii(const char *text, int64_t count)
{
    uint8_t any = 0;
    for (int64_t i = 0; i < count; i++)
        any |= (uint8_t)text[i];
    return any < 0x80;
}

static void keep_bytes(const void *context, UConverterToUnicodeArgs *conversion, const char *bytes,
                       int32_t count, UConverterCallbackReason reason, UErrorCode *error)
{
    (void)context;
    if (reason > UCNV_IRREGULAR)
        return;
    *error = U_ZERO_ERROR;
    for (int32_t i = 0; i < count; i++)
        ucnv_cbToUWriteUChars(conversion, &(UChar){(uint8_t)bytes[i]}, 1, 0, error);
}

ibc_status ibc_utf8_normalize(const void *units, size_t unit_bytes, int64_t count, char *out,
                              int64_t capacity, int64_t *length)
{
    static const char *const ENCODINGS[] = {
        [1] = "UTF-8", [2] = "UTF16_PlatformEndian", [4] = "UTF32_PlatformEndian"};
    if ((unit_bytes == 1 || count == 0) && count < capacity && ibc_is_ascii(units, count)) {
        *(char *)mempcpy(out, units, (size_t)count) = '\0';
        *length = count;
        return IBC_OK;
    }
    int32_t bytes = (int32_t)count * (int32_t)unit_bytes;
    UChar *given = ibc_allocate((1 + IBC_UTF8_MOST_GROWTH) * (int64_t)bytes, sizeof *given);
    if (!given)
        return IBC_ERROR_MEMORY;
    UChar *joined = given + bytes;
    UErrorCode error = U_ZERO_ERROR;
    UConverter *converter = ucnv_open(ENCODINGS[unit_bytes], &error);
    if (unit_bytes == 1)
        ucnv_setToUCallBack(converter, keep_bytes, NULL, NULL, NULL, &error);
    int32_t size = ucnv_toUChars(converter, given, bytes, units, bytes, &error);
    const UNormalizer2 *composer = unorm2_getNFCInstance(&error);
    size = unorm2_normalize(composer, given, size, joined, IBC_UTF8_MOST_GROWTH * bytes, &error);
    u_strToUTF8(out, (int32_t)capacity, &size, joined, size, &error);
    ucnv_close(converter);
    free(given);
    *length = size;
    if (U_FAILURE(error) && error != U_BUFFER_OVERFLOW_ERROR)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "cannot convert a name: %s", u_errorName(error));
    return IBC_OK;
}

char *ibc_utf8_copy(const char *text)
{
    int64_t count = (int64_t)strlen(text);
    int64_t capacity = IBC_UTF8_MOST_GROWTH * count + 1;
    char *copy = ibc_allocate(capacity, 1);
    if (copy && ibc_utf8_normalize(text, 1, count, copy, capacity, &count) == IBC_OK)
        return copy;
    free(copy);
    return NULL;
}
