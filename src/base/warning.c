#include "base/warning.h"

#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char TEXTS[] = "warnings";
static const char CODES[] = "warning_codes";

/* Results of release 1.0 have no codes. Only its warnings about the target error need theirs, since
 * a new target replaces them. */
static const char *code_at(const ibc_record *record, int64_t index)
{
    static const char TARGET[] = "the target error ";
    int64_t count = 0;
    const char *const *codes = ibc_record_texts(record, CODES, &count);
    if (index < count)
        return codes[index];
    const char *text = ibc_record_texts(record, TEXTS, &count)[index];
    return strncmp(text, TARGET, strlen(TARGET)) == 0 ? "target-error" : "other";
}

static int64_t count_of(const ibc_record *record, const char *key)
{
    int64_t count = 0;
    (void)ibc_record_texts(record, key, &count);
    return count;
}

void ibc_warnings_start(ibc_record *record)
{
    if (ibc_record_type(record, TEXTS) == IBC_VALUE_ABSENT)
        ibc_record_set_texts(record, TEXTS, NULL, 0);
    if (ibc_record_type(record, CODES) == IBC_VALUE_ABSENT)
        ibc_record_set_texts(record, CODES, NULL, 0);
    for (int64_t i = count_of(record, CODES); i < count_of(record, TEXTS); i++)
        ibc_record_append_text(record, CODES, "%s", code_at(record, i));
}

void ibc_warn(ibc_record *record, const char *code, const char *format, ...)
{
    char text[IBC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    ibc_warnings_start(record);
    int64_t count = 0;
    const char *const *texts = ibc_record_texts(record, TEXTS, &count);
    for (int64_t i = 0; i < count; i++)
        if (strcmp(texts[i], text) == 0)
            return;
    ibc_record_append_text(record, TEXTS, "%s", text);
    ibc_record_append_text(record, CODES, "%s", code);
}

void ibc_warnings_add(ibc_record *record, const ibc_record *from, const char *place)
{
    ibc_warnings_start(record);
    int64_t count = 0;
    const char *const *texts = ibc_record_texts(from, TEXTS, &count);
    for (int64_t i = 0; i < count; i++)
        ibc_warn(record, code_at(from, i), "%s%s%s", place ? place : "", place ? ": " : "",
                 texts[i]);
}

bool ibc_warnings_have(const ibc_record *record, const char *code)
{
    for (int64_t i = 0; record && i < count_of(record, TEXTS); i++)
        if (strcmp(code_at(record, i), code) == 0)
            return true;
    return false;
}

void ibc_warnings_remove(ibc_record *record, const char *code)
{
    ibc_warnings_start(record);
    for (int64_t i = count_of(record, TEXTS) - 1; i >= 0; i--) {
        if (strcmp(code_at(record, i), code) == 0) {
            ibc_record_remove_text(record, TEXTS, i);
            ibc_record_remove_text(record, CODES, i);
        }
    }
}
