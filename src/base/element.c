#include "base/element.h"

#define DEFINE_WIDEN(name, type)                                                                   \
    static void name(const void *values, int64_t count, double *out)                               \
    {                                                                                              \
        for (int64_t i = 0; i < count; i++)                                                        \
            out[i] = (double)((const type *)values)[i];                                            \
    }

DEFINE_WIDEN(widen_uint8, uint8_t)
DEFINE_WIDEN(widen_int8, int8_t)
DEFINE_WIDEN(widen_uint16, uint16_t)
DEFINE_WIDEN(widen_int16, int16_t)
DEFINE_WIDEN(widen_uint32, uint32_t)
DEFINE_WIDEN(widen_int32, int32_t)
DEFINE_WIDEN(widen_uint64, uint64_t)
DEFINE_WIDEN(widen_int64, int64_t)
DEFINE_WIDEN(widen_float32, float)
DEFINE_WIDEN(widen_float64, double)

static const struct {
    const char *name;
    size_t bytes;
    void (*widen)(const void *values, int64_t count, double *out);
} ELEMENTS[] = {
    [IBC_UINT8] = {"uint8", 1, widen_uint8},       [IBC_INT8] = {"int8", 1, widen_int8},
    [IBC_UINT16] = {"uint16", 2, widen_uint16},    [IBC_INT16] = {"int16", 2, widen_int16},
    [IBC_UINT32] = {"uint32", 4, widen_uint32},    [IBC_INT32] = {"int32", 4, widen_int32},
    [IBC_UINT64] = {"uint64", 8, widen_uint64},    [IBC_INT64] = {"int64", 8, widen_int64},
    [IBC_FLOAT32] = {"float32", 4, widen_float32}, [IBC_FLOAT64] = {"float64", 8, widen_float64},
};

size_t ibc_element_bytes(ibc_element element)
{
    return ELEMENTS[element].bytes;
}

const char *ibc_element_name(ibc_element element)
{
    return ELEMENTS[element].name;
}

bool ibc_element_is_integer(ibc_element element)
{
    return element != IBC_FLOAT32 && element != IBC_FLOAT64;
}

void ibc_element_to_doubles(ibc_element element, const void *values, int64_t count, double *out)
{
    ELEMENTS[element].widen(values, count, out);
}
