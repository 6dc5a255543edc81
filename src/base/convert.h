/* Moving values to a wider type. */
#ifndef IBC_BASE_CONVERT_H
#define IBC_BASE_CONVERT_H

#include "base/element.h"

/* The narrowest type that holds every value of both; float64 where none does. */
ibc_element ibc_element_holding(ibc_element a, ibc_element b);

/* `to` must hold each of the values. `out` may be `values`. */
void ibc_element_convert(ibc_element from, const void *values, int64_t count, ibc_element to,
                         void *out);

/* Adds each value to its column of the dense row `out`. */
void ibc_element_scatter(ibc_element element, const void *values, const int32_t *columns,
                         int64_t count, void *out);

#endif
