#include "input/array/dictionary.h"

#include "base/memory.h"
#include "base/text.h"
#include "input/array/decode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

ibc_status ibc_dictionary_add(ibc_names *dictionary, const char *word, int32_t *code)
{
    if ((int64_t)strlen(word) > IBC_LIMIT_TEXT_BYTES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "a label is longer than the limit of %" PRId64
                        " bytes; pick the labels with --labels",
                        IBC_LIMIT_TEXT_BYTES);
    IBC_TRY(ibc_names_add(dictionary, word, code));
    if (dictionary->count > IBC_LIMIT_CLASSES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "more classes than the limit of %" PRId64
                        "; pick the labels with --labels, or give --labels none",
                        IBC_LIMIT_CLASSES);
    return IBC_OK;
}

typedef struct {
    char *word;
    double value; /* 0 for all, unless all are numbers */
    int32_t code;
} ranked_word;

static int compare_words(const void *left, const void *right)
{
    const ranked_word *a = left;
    const ranked_word *b = right;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->word, b->word);
}

/* Past 2^53 a double would join neighbouring integers, so those keep their spelling. */
static ibc_status respell(char **word, double value)
{
    if (value <= -0x1p53 || value >= 0x1p53)
        return IBC_OK;
    char text[IBC_TEXT_CAPACITY];
    ibc_format_value(IBC_FLOAT64, &value, text);
    char *copy = ibc_text_copy(text);
    if (!copy)
        return IBC_ERROR_MEMORY;
    free(*word);
    *word = copy;
    return IBC_OK;
}

static ibc_status rank_words(ibc_names *dictionary, bool merge_numbers, ranked_word *ranked)
{
    bool all_numbers = true;
    for (int32_t code = 0; all_numbers && code < dictionary->count; code++)
        all_numbers = ibc_parse_real(dictionary->names[code], &ranked[code].value);
    for (int32_t code = 0; code < dictionary->count; code++) {
        if (!all_numbers)
            ranked[code].value = 0;
        else if (merge_numbers)
            IBC_TRY(respell(&dictionary->names[code], ranked[code].value));
        ranked[code].word = dictionary->names[code];
        ranked[code].code = code;
    }
    qsort(ranked, (size_t)dictionary->count, sizeof *ranked, compare_words);
    return IBC_OK;
}

ibc_status ibc_dictionary_sort(ibc_names *dictionary, bool merge_numbers, int32_t **new_codes)
{
    ranked_word *ranked = ibc_allocate(dictionary->count, sizeof *ranked);
    *new_codes = ibc_allocate(dictionary->count, sizeof **new_codes);
    ibc_status status =
        ranked && *new_codes ? rank_words(dictionary, merge_numbers, ranked) : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        int32_t kept = 0;
        for (int32_t rank = 0; rank < dictionary->count; rank++) {
            if (kept > 0 && strcmp(dictionary->names[kept - 1], ranked[rank].word) == 0)
                free(ranked[rank].word);
            else
                dictionary->names[kept++] = ranked[rank].word;
            (*new_codes)[ranked[rank].code] = kept - 1;
        }
        dictionary->count = kept;
    } else {
        free(*new_codes);
        *new_codes = NULL;
    }
    free(ranked);
    return status;
}
