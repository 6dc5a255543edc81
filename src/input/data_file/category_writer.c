#include "input/data_file/category_writer.h"

#include "base/text.h"
#include "input/array/decode.h"

#include <stdlib.h>
#include <string.h>

ibc_status ibc_category_writer_add(ibc_category_writer *category, const char *word)
{
    int32_t code = 0;
    IBC_TRY(ibc_dictionary_add(&category->dictionary, word, &code));
    return ibc_appender_is_started(&category->codes) ? ibc_appender_add(&category->codes, &code)
                                                     : IBC_OK;
}

/* Whether the word is exactly how an int32 is written, so that storing the number loses nothing. */
static bool is_plain_integer(const char *word, int32_t *value)
{
    int64_t number = 0;
    char text[IBC_TEXT_CAPACITY];
    if (!ibc_parse_integer(word, &number) || number < INT32_MIN || number > INT32_MAX)
        return false;
    *value = (int32_t)number;
    ibc_format_value(IBC_INT64, &number, text);
    return strcmp(text, word) == 0;
}

static ibc_status recode(ibc_appender *codes, const int32_t *new_codes, const char *name)
{
    ibc_appender recoded;
    ibc_status status = ibc_appender_start(&recoded, codes->file, IBC_INT32, 0, NULL);
    for (int64_t row = 0; status == IBC_OK && row < codes->rows; row++) {
        const void *code = NULL;
        status = ibc_appender_get(codes, row, &code);
        if (status == IBC_OK)
            status = ibc_appender_add(&recoded, &new_codes[*(const int32_t *)code]);
    }
    if (status == IBC_OK)
        status = ibc_appender_finish(&recoded, name);
    ibc_appender_close(&recoded);
    return status;
}

static ibc_status write_category(ibc_category_writer *category, int32_t *new_codes,
                                 int32_t old_count, const char *name, const char *names_name)
{
    const ibc_names *dictionary = &category->dictionary;
    bool numbers = true;
    for (int32_t code = 0, value = 0; numbers && code < dictionary->count; code++)
        numbers = is_plain_integer(dictionary->names[code], &value);
    for (int32_t old = 0; numbers && old < old_count; old++)
        is_plain_integer(dictionary->names[new_codes[old]], &new_codes[old]);
    IBC_TRY(recode(&category->codes, new_codes, name));
    return numbers ? IBC_OK
                   : ibc_write_texts(category->codes.file, names_name, dictionary->names,
                                     dictionary->count);
}

ibc_status ibc_category_writer_finish(ibc_category_writer *category, bool merge_numbers,
                                      const char *name, const char *names_name)
{
    int32_t *new_codes = NULL;
    int32_t old_count = category->dictionary.count;
    IBC_TRY(ibc_dictionary_sort(&category->dictionary, merge_numbers, &new_codes));
    ibc_status status = ibc_appender_is_started(&category->codes)
                            ? write_category(category, new_codes, old_count, name, names_name)
                            : IBC_OK;
    free(new_codes);
    return status;
}
