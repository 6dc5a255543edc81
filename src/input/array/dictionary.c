#include "input/array/dictionary.h"

#include "base/memory.h"
#include "base/text.h"
#include "input/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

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

static const char DIGITS[] = "0123456789";

/* As numpy.savetxt writes every number: 2.000000000000000000e+00. */
static bool is_whole_with_exponent(const char *digits, double *value)
{
    size_t decimals = digits[0] && digits[1] == '.' ? strspn(digits + 2, DIGITS) : 0;
    return decimals > 0 && strncasecmp(digits + 2 + decimals, "e+", 2) == 0 &&
           ibc_parse_real(digits, value) && *value == floor(*value) && *value < 0x1p53;
}

char *ibc_plain_whole_number(char *word)
{
    char *digits = word + (*word == '+' || *word == '-');
    char *end = digits + strspn(digits, DIGITS);
    double value = 0;
    char written[IBC_NUMBER_TEXT_BYTES];
    if (is_whole_with_exponent(digits, &value)) {
        size_t length = (size_t)snprintf(written, sizeof written, "%" PRId64, (int64_t)value);
        if (length > strlen(digits))
            return word;
        memcpy(digits, written, length + 1);
    } else if (end > digits && (!*end || (*end == '.' && !end[1 + strspn(end + 1, "0")]))) {
        *end = '\0';
    } else {
        return word;
    }
    if (*word == '+' || strcmp(word, "-0") == 0)
        memmove(word, digits, strlen(digits) + 1);
    return word;
}

static void rank_words(ibc_names *dictionary, bool merge_numbers, ranked_word *ranked)
{
    bool all_numbers = true;
    for (int32_t code = 0; all_numbers && code < dictionary->count; code++)
        all_numbers = ibc_parse_real(dictionary->names[code], &ranked[code].value);
    for (int32_t code = 0; code < dictionary->count; code++) {
        if (!all_numbers)
            ranked[code].value = 0;
        else if (merge_numbers)
            ibc_plain_whole_number(dictionary->names[code]);
        ranked[code].word = dictionary->names[code];
        ranked[code].code = code;
    }
    qsort(ranked, (size_t)dictionary->count, sizeof *ranked, compare_words);
}

ibc_status ibc_dictionary_sort(ibc_names *dictionary, bool merge_numbers, int32_t **new_codes)
{
    ranked_word *ranked = ibc_allocate(dictionary->count, sizeof *ranked);
    *new_codes = ibc_allocate(dictionary->count, sizeof **new_codes);
    ibc_status status = ranked && *new_codes ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        rank_words(dictionary, merge_numbers, ranked);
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
