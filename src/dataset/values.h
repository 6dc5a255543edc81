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
    bool are_float16, are_bfloat16; /* float32 values that those types hold exactly */
    bool are_sparse; /* the first pass sets this, where nearly all of a usual row is zeros */
} ibc_value_facts;

#define IBC_NO_VALUES ((ibc_value_facts){INFINITY, -INFINITY, 0, true, true, true, true, false})

/* The row has no -0.0. */
int64_t ibc_count_nonzero(ibc_element element, const uint8_t *row, int64_t features);

/* Adds a row, and turns its -0.0 into 0.0. Returns the first column that is not finite, or -1. */
int64_t ibc_facts_add_row(ibc_value_facts *facts, const ibc_routines *routines, ibc_element element,
                          void *row, int64_t features);

void ibc_facts_merge(ibc_value_facts *facts, const ibc_value_facts *other);

/* How the rows of a source become stored rows. A value is its stored form times `unit`, plus
 * `offset`, and neither step rounds a difference. If the storage has a change, the rows are those
 * of the source as it was before that change. */
typedef struct {
    ibc_element element;
    ibc_storage storage;
    long double offset;
    double unit; /* a power of two that keeps squares of float64 inside its range */
} ibc_conversion;

ibc_conversion ibc_conversion_choose(const ibc_value_facts *facts, ibc_element element,
                                     int64_t features);

/* For a source with a change, from the facts of its rows before and after that. */
ibc_conversion ibc_conversion_with_change(const ibc_value_facts *before, ibc_element element,
                                          const ibc_value_facts *after,
                                          const ibc_row_change *change, int64_t features);

static inline bool ibc_conversion_changes(const ibc_conversion *conversion)
{
    const ibc_row_change *change = &conversion->storage.form.change;
    return change->centers || change->to_direction;
}

/* Completes the form of changed rows, none of which is longer than `radius`. `room` is for twice
 * the features and their padding, and must last as long as the form. */
void ibc_conversion_complete(ibc_conversion *conversion, double radius, double *room);

bool ibc_conversion_is_needed(const ibc_conversion *conversion);

/* Whether two conversions store the same bytes. */
bool ibc_conversions_agree(const ibc_conversion *a, const ibc_conversion *b);

/* Converts one row. `length` is read only if the row is changed to a direction. */
void ibc_convert_to_stored(const ibc_conversion *conversion, const void *values,
                           const ibc_row_length *length, void *stored);
void ibc_convert_from_stored(const ibc_conversion *conversion, const ibc_routines *routines,
                             const void *row, double *values);

#endif
