#include "base/record.h"

#include <string.h>

static bool is_one_of(const char *key, const char *const *keys)
{
    for (; keys && *keys; keys++)
        if (strcmp(key, *keys) == 0)
            return true;
    return false;
}

static bool same_value(const ibc_record *a, const ibc_record *b, const char *key)
{
    ibc_value_type type = ibc_record_type(a, key);
    if (type != ibc_record_type(b, key))
        return false;
    if (type == IBC_VALUE_RECORD)
        return ibc_record_equal(ibc_record_child(a, key), ibc_record_child(b, key), NULL);
    const int64_t *a_shape = NULL;
    const int64_t *b_shape = NULL;
    int axes = ibc_record_shape(a, key, &a_shape);
    if (axes != ibc_record_shape(b, key, &b_shape) ||
        memcmp(a_shape, b_shape, (size_t)axes * sizeof *a_shape) != 0)
        return false;
    int64_t count = 0;
    const void *a_values = ibc_record_values(a, key, type, &count);
    const void *b_values = ibc_record_values(b, key, type, &count);
    if (type != IBC_VALUE_TEXT)
        return memcmp(a_values, b_values, (size_t)count * ibc_value_bytes(type)) == 0;
    for (int64_t i = 0; i < count; i++)
        if (strcmp(((const char *const *)a_values)[i], ((const char *const *)b_values)[i]) != 0)
            return false;
    return true;
}

bool ibc_record_equal(const ibc_record *a, const ibc_record *b, const char *const *ignored)
{
    for (int64_t i = 0; i < ibc_record_key_count(a); i++)
        if (!is_one_of(ibc_record_key(a, i), ignored) && !same_value(a, b, ibc_record_key(a, i)))
            return false;
    for (int64_t i = 0; i < ibc_record_key_count(b); i++)
        if (!is_one_of(ibc_record_key(b, i), ignored) &&
            ibc_record_type(a, ibc_record_key(b, i)) == IBC_VALUE_ABSENT)
            return false;
    return true;
}
