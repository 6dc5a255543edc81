#include "input/data_file/category_writer.h"

#include "base/memory.h"
#include "base/text.h"
#include "input/array/decode.h"

#include <stdlib.h>
#include <string.h>

ibc_status ibc_category_writer_add(ibc_category_writer *category, const char *word)
{
    int32_t code = 0;
    IBC_TRY(ibc_dictionary_add(&category->dictionary, word, &code));
    return category->codes.block ? ibc_appender_add(&category->codes, &code) : IBC_OK;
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

static ibc_status write_words(hid_t file, const ibc_names *dictionary, const char *name)
{
    hid_t type = ibc_hdf5_text_type();
    ibc_appender words;
    ibc_status status = ibc_appender_start(&words, file, type, 0, NULL);
    for (int32_t code = 0; status == IBC_OK && code < dictionary->count; code++)
        status = ibc_appender_add(&words, &dictionary->names[code]);
    if (status == IBC_OK)
        status = ibc_appender_finish(&words, name);
    ibc_appender_close(&words);
    ibc_hdf5_close(type);
    return status;
}

static ibc_status recode(ibc_appender *codes, const int32_t *new_codes, const ibc_names *numbers)
{
    int32_t *values = ibc_allocate(numbers ? numbers->count : 0, sizeof *values);
    if (!values)
        return IBC_ERROR_MEMORY;
    for (int32_t code = 0; numbers && code < numbers->count; code++)
        is_plain_integer(numbers->names[code], &values[code]);
    int32_t *block = (int32_t *)codes->block;
    ibc_status status = IBC_OK;
    for (int64_t first = 0, count = 0; status == IBC_OK && first < codes->written_rows;
         first += count) {
        status = ibc_appender_load(codes, first, &count);
        for (int64_t row = 0; status == IBC_OK && row < count; row++)
            block[row] = numbers ? values[new_codes[block[row]]] : new_codes[block[row]];
        if (status == IBC_OK &&
            ibc_hdf5_write_slab(codes->dataset, codes->type, first, count, block) < 0)
            status = ibc_hdf5_write_failure();
    }
    free(values);
    return status;
}

static ibc_status write_category(ibc_category_writer *category, const int32_t *new_codes,
                                 const char *name, const char *names_name)
{
    const ibc_names *dictionary = &category->dictionary;
    bool numbers = true;
    for (int32_t code = 0, value = 0; numbers && code < dictionary->count; code++)
        numbers = is_plain_integer(dictionary->names[code], &value);
    IBC_TRY(ibc_appender_finish(&category->codes, name));
    IBC_TRY(recode(&category->codes, new_codes, numbers ? dictionary : NULL));
    return numbers ? IBC_OK : write_words(category->codes.file, dictionary, names_name);
}

ibc_status ibc_category_writer_finish(ibc_category_writer *category, bool merge_numbers,
                                      const char *name, const char *names_name)
{
    int32_t *new_codes = NULL;
    IBC_TRY(ibc_dictionary_sort(&category->dictionary, merge_numbers, &new_codes));
    ibc_status status =
        category->codes.block ? write_category(category, new_codes, name, names_name) : IBC_OK;
    free(new_codes);
    return status;
}
