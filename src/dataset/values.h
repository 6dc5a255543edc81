/* What is known of a data set's values, and the storage that follows from it. */
#ifndef IBC_DATASET_VALUES_H
#define IBC_DATASET_VALUES_H

#include "base/element.h"
#include "dataset/row_type.h"

#include <math.h>

typedef struct {
    long double least, greatest; /* wide enough for 64-bit integers */
    double radius;
    bool are_bytes; /* whole, and no more than 255 apart */
    bool two_valued;
    int64_t most_nonzeros; /* in a row; they are counted only while the rows are sparse */
} ibc_value_facts;

#define IBC_NO_VALUES ((ibc_value_facts){INFINITY, -INFINITY, 0, true, true, 0})

/* Rows are sparse if none has more than an eighth of its features other than zero. */
static inline bool ibc_facts_are_sparse(const ibc_value_facts *facts, int64_t features)
{
    enum { MOST_NONZEROS = 1 << 24 };
    return facts->most_nonzeros <= features / 8 && facts->most_nonzeros <= MOST_NONZEROS;
}

/* Adds a row, and turns its -0.0 into 0.0. Returns the first column that is not finite, or -1. */
int64_t ibc_facts_add_row(ibc_value_facts *facts, const ibc_routines *routines, ibc_element element,
                          void *row, int64_t features);

void ibc_facts_merge(ibc_value_facts *facts, const ibc_value_facts *other);

/* A value is its stored form times `unit`, plus `offset`. Neither step rounds a difference. */
typedef struct {
    ibc_element element;
    ibc_storage storage;
    long double offset;
    double unit; /* a power of two that keeps squares of float64 inside its range */
} ibc_conversion;

ibc_conversion ibc_conversion_choose(const ibc_value_facts *facts, ibc_element element,
                                     int64_t features);
bool ibc_conversion_is_needed(const ibc_conversion *conversion);

/* `stored` may be `values` itself if a stored value is no larger. */
void ibc_convert_to_stored(const ibc_conversion *conversion, const void *values, int64_t count,
                           void *stored);
void ibc_convert_from_stored(const ibc_conversion *conversion, const void *row, double *values);

#endif
