/* Sorting a number for every row, in place and several times faster than qsort. */
#ifndef IBC_BASE_SORT_H
#define IBC_BASE_SORT_H

#include <stdint.h>

void ibc_sort_keys(uint64_t *keys, int64_t count);

/* Ascending. No value may be NaN, negative or -0. */
void ibc_sort_magnitudes(double *values, int64_t count);

/* Moves the values that are not NaN to the front, sorts them as above, and gives their number. */
int64_t ibc_sort_present(double *values, int64_t count);

#endif
