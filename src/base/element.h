/* Facts about element types, and conversion from them. */
#ifndef IBC_BASE_ELEMENT_H
#define IBC_BASE_ELEMENT_H

#include <ibc/element.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline bool ibc_element_exists(int64_t element)
{
    return element >= IBC_UINT8 && element <= IBC_FLOAT64;
}

size_t ibc_element_bytes(ibc_element element);
const char *ibc_element_name(ibc_element element); /* as NumPy names it */
bool ibc_element_is_integer(ibc_element element);
void ibc_element_to_doubles(ibc_element element, const void *values, int64_t count, double *out);

#endif
