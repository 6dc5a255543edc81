#include "report/field.h"

#include <math.h>
#include <string.h>

static ibc_field typed(ibc_record_view view)
{
    return (ibc_field){.key = view.key,
                       .type = view.type,
                       .axes = view.axes,
                       .shape = view.shape,
                       .count = view.type == IBC_VALUE_RECORD ? 0 : view.count,
                       .values = view.values};
}

ibc_field ibc_field_of(const ibc_record *record, const char *key)
{
    return typed(ibc_record_view_of(record, key));
}

ibc_field ibc_field_at(const ibc_record *record, int64_t index)
{
    return typed(ibc_record_view_at(record, index));
}

ibc_field ibc_field_element(ibc_field array, int64_t index)
{
    ibc_field element = {.key = array.key};
    if (index < 0 || index >= array.count)
        return element;
    element.type = array.type;
    element.count = 1;
    if (array.type == IBC_VALUE_INTEGER)
        element.integers = array.integers + index;
    else if (array.type == IBC_VALUE_REAL)
        element.reals = array.reals + index;
    else if (array.type == IBC_VALUE_TEXT)
        element.texts = array.texts + index;
    else
        element.bytes = array.bytes + index;
    return element;
}

bool ibc_field_is_number(ibc_field field)
{
    return field.axes == 0 && (field.type == IBC_VALUE_INTEGER || field.type == IBC_VALUE_REAL);
}

double ibc_field_real(ibc_field field)
{
    if (!ibc_field_is_number(field))
        return NAN;
    return field.type == IBC_VALUE_REAL ? field.reals[0] : (double)field.integers[0];
}

bool ibc_field_equal(ibc_field a, ibc_field b)
{
    if (a.count != b.count || (a.type == IBC_VALUE_TEXT) != (b.type == IBC_VALUE_TEXT))
        return false;
    for (int64_t i = 0; i < a.count; i++) {
        if (a.type == IBC_VALUE_TEXT ? strcmp(a.texts[i], b.texts[i]) != 0
            : a.type == IBC_VALUE_INTEGER && b.type == a.type
                ? a.integers[i] != b.integers[i]
                : ibc_field_real(ibc_field_element(a, i)) !=
                      ibc_field_real(ibc_field_element(b, i)))
            return false;
    }
    return true;
}

bool ibc_has_key(const ibc_record *record, const char *key)
{
    return ibc_record_type(record, key) != IBC_VALUE_ABSENT;
}

int64_t ibc_table_length(const ibc_record *record)
{
    int64_t length = -1;
    for (int64_t i = 0; i < ibc_record_key_count(record); i++) {
        ibc_field column = ibc_field_at(record, i);
        if (column.axes != 1 || (i > 0 && column.count != length))
            return -1;
        length = column.count;
    }
    return length;
}
