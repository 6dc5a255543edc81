#include "base/convert.h"

#include "base/numbers.h"

#include <string.h>

enum { PIECE_VALUES = 512 };

static bool is_signed(ibc_element element)
{
    return element != IBC_UINT8 && element != IBC_UINT16 && element != IBC_UINT32 &&
           element != IBC_UINT64;
}

static bool holds(ibc_element wide, ibc_element narrow)
{
    if (wide == narrow)
        return true;
    return ibc_element_bytes(wide) > ibc_element_bytes(narrow) &&
           (is_signed(wide) || !is_signed(narrow)) &&
           (!ibc_element_is_integer(wide) || ibc_element_is_integer(narrow));
}

ibc_element ibc_element_holding(ibc_element a, ibc_element b)
{
    if (holds(a, b))
        return a;
    if (holds(b, a))
        return b;
    static const ibc_element WIDER[] = {IBC_INT16, IBC_INT32, IBC_INT64};
    for (int i = 0; i < IBC_COUNT_OF(WIDER); i++)
        if (holds(WIDER[i], a) && holds(WIDER[i], b))
            return WIDER[i];
    return IBC_FLOAT64;
}

#define NARROW_CASE(element, type)                                                                 \
    case element:                                                                                  \
        for (int64_t i = 0; i < count; i++)                                                        \
            ((type *)out)[i] = (type)values[i];                                                    \
        break

static void from_doubles(const double *values, int64_t count, ibc_element to, void *out)
{
    switch (to) {
        NARROW_CASE(IBC_UINT8, uint8_t);
        NARROW_CASE(IBC_INT8, int8_t);
        NARROW_CASE(IBC_UINT16, uint16_t);
        NARROW_CASE(IBC_INT16, int16_t);
        NARROW_CASE(IBC_UINT32, uint32_t);
        NARROW_CASE(IBC_INT32, int32_t);
        NARROW_CASE(IBC_UINT64, uint64_t);
        NARROW_CASE(IBC_INT64, int64_t);
        NARROW_CASE(IBC_FLOAT32, float);
        NARROW_CASE(IBC_FLOAT64, double);
    }
}

void ibc_element_convert(ibc_element from, const void *values, int64_t count, ibc_element to,
                         void *out)
{
    if (from == to) {
        memmove(out, values, (size_t)count * ibc_element_bytes(from));
        return;
    }
    /* From the end if they widen, so that no value is overwritten before it is read. */
    bool widens = ibc_element_bytes(to) > ibc_element_bytes(from);
    for (int64_t left = count; left > 0; left -= PIECE_VALUES) {
        double piece[PIECE_VALUES];
        int64_t size = ibc_min(PIECE_VALUES, left), done = widens ? left - size : count - left;
        ibc_element_to_doubles(from, (const char *)values + done * ibc_element_bytes(from), size,
                               piece);
        from_doubles(piece, size, to, (char *)out + done * ibc_element_bytes(to));
    }
}

#define SCATTER_CASE(element, type)                                                                \
    case element:                                                                                  \
        for (int64_t i = 0; i < count; i++)                                                        \
            ((type *)out)[columns[i]] += ((const type *)values)[i];                                \
        break

void ibc_element_scatter(ibc_element element, const void *values, const int32_t *columns,
                         int64_t count, void *out)
{
    switch (element) {
    case IBC_INT8: /* unsigned sums have the same bits, and cannot overflow */
        SCATTER_CASE(IBC_UINT8, uint8_t);
    case IBC_INT16:
        SCATTER_CASE(IBC_UINT16, uint16_t);
    case IBC_INT32:
        SCATTER_CASE(IBC_UINT32, uint32_t);
    case IBC_INT64:
        SCATTER_CASE(IBC_UINT64, uint64_t);
        SCATTER_CASE(IBC_FLOAT32, float);
        SCATTER_CASE(IBC_FLOAT64, double);
    }
}
