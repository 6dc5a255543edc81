/* Moving values to a wider type. */
#ifndef IBC_INPUT_ARRAY_CONVERT_H
#define IBC_INPUT_ARRAY_CONVERT_H

#include "base/element.h"

/* The narrowest type that holds every value of both; float64 where none does. */
ibc_element ibc_element_holding(ibc_element a, ibc_element b);

/* `to` must be the type that holds both. */
void ibc_element_convert(ibc_element from, const void *values, int64_t count, ibc_element to,
                         void *out);

#endif
