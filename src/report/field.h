/* Reading records of any layout. */
#ifndef IBC_REPORT_FIELD_H
#define IBC_REPORT_FIELD_H

#include "base/record.h"

/* A borrowed view of one key's value. */
typedef struct {
    const char *key;
    ibc_value_type type;
    int axes;
    const int64_t *shape;
    int64_t count;
    union {
        const void *values;
        const int64_t *integers;
        const double *reals;
        const char *const *texts;
        const uint8_t *bytes;
        const ibc_record *child;
    };
} ibc_field;

ibc_field ibc_field_of(const ibc_record *record, const char *key);
ibc_field ibc_field_at(const ibc_record *record, int64_t index);

/* One element of an array as a single value; absent past the end. */
ibc_field ibc_field_element(ibc_field array, int64_t index);

/* A single value, or NaN where it is not a number. */
double ibc_field_real(ibc_field field);

/* Whether both hold the same numbers or texts, or both are absent. */
bool ibc_field_equal(ibc_field a, ibc_field b);

bool ibc_field_is_number(ibc_field field);
bool ibc_has_key(const ibc_record *record, const char *key);

/* The length of the columns if the record is a table, and otherwise -1. */
int64_t ibc_table_length(const ibc_record *record);

#endif
