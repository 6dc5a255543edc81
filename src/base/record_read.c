/* Reading and comparing records. */
#include "base/record.h"

#include <string.h>

const char *ibc_record_key(const ibc_record *record, int64_t index)
{
    return ibc_record_view_at(record, index).key;
}

ibc_value_type ibc_record_type(const ibc_record *record, const char *key)
{
    return ibc_record_view_of(record, key).type;
}

static bool is_single(const ibc_record_view *view, ibc_value_type type)
{
    return view->type == type && view->axes == 0;
}

int64_t ibc_record_integer(const ibc_record *record, const char *key, int64_t fallback)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    return is_single(&view, IBC_VALUE_INTEGER) ? *(const int64_t *)view.values : fallback;
}

double ibc_record_real(const ibc_record *record, const char *key, double fallback)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    if (is_single(&view, IBC_VALUE_INTEGER))
        return (double)*(const int64_t *)view.values;
    return is_single(&view, IBC_VALUE_REAL) ? *(const double *)view.values : fallback;
}

const char *ibc_record_text(const ibc_record *record, const char *key)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    return is_single(&view, IBC_VALUE_TEXT) ? *(const char *const *)view.values : NULL;
}

const ibc_record *ibc_record_child(const ibc_record *record, const char *key)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    return view.type == IBC_VALUE_RECORD ? view.values : NULL;
}

int ibc_record_shape(const ibc_record *record, const char *key, const int64_t **shape)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    if (shape)
        *shape = view.shape;
    return view.axes;
}

static const void *values_of(const ibc_record *record, const char *key, ibc_value_type type,
                             int64_t *count)
{
    ibc_record_view view = ibc_record_view_of(record, key);
    if (count)
        *count = view.type == type ? view.count : 0;
    return view.type == type ? view.values : NULL;
}

const int64_t *ibc_record_integers(const ibc_record *record, const char *key, int64_t *count)
{
    return values_of(record, key, IBC_VALUE_INTEGER, count);
}

const double *ibc_record_reals(const ibc_record *record, const char *key, int64_t *count)
{
    return values_of(record, key, IBC_VALUE_REAL, count);
}

const char *const *ibc_record_texts(const ibc_record *record, const char *key, int64_t *count)
{
    return (const char *const *)values_of(record, key, IBC_VALUE_TEXT, count);
}

const uint8_t *ibc_record_bytes(const ibc_record *record, const char *key, int64_t *count)
{
    return values_of(record, key, IBC_VALUE_BYTE, count);
}

static bool is_one_of(const char *key, const char *const *keys)
{
    for (; keys && *keys; keys++)
        if (strcmp(key, *keys) == 0)
            return true;
    return false;
}

static bool same_value(ibc_record_view a, ibc_record_view b)
{
    if (a.type != b.type || a.axes != b.axes ||
        memcmp(a.shape, b.shape, (size_t)a.axes * sizeof *a.shape) != 0)
        return false;
    if (a.type == IBC_VALUE_RECORD)
        return ibc_record_equal(a.values, b.values, NULL);
    if (a.type != IBC_VALUE_TEXT)
        return memcmp(a.values, b.values, (size_t)a.count * ibc_value_bytes(a.type)) == 0;
    for (int64_t i = 0; i < a.count; i++)
        if (strcmp(((const char *const *)a.values)[i], ((const char *const *)b.values)[i]) != 0)
            return false;
    return true;
}

bool ibc_record_equal(const ibc_record *a, const ibc_record *b, const char *const *ignored)
{
    for (int64_t i = 0; i < ibc_record_key_count(a); i++) {
        ibc_record_view view = ibc_record_view_at(a, i);
        if (!is_one_of(view.key, ignored) && !same_value(view, ibc_record_view_of(b, view.key)))
            return false;
    }
    for (int64_t i = 0; i < ibc_record_key_count(b); i++) {
        const char *key = ibc_record_key(b, i);
        if (!is_one_of(key, ignored) && ibc_record_type(a, key) == IBC_VALUE_ABSENT)
            return false;
    }
    return true;
}
