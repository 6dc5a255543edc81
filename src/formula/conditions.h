/* What must be equal for two difficulties to compare fairly. All calls are Local. */
#ifndef IBC_FORMULA_CONDITIONS_H
#define IBC_FORMULA_CONDITIONS_H

#include <ibc/record.h>

enum { IBC_CONDITION_WARNING_BYTES = 400 };

/* NaN or empty where it is not known. */
typedef struct {
    double rows;
    double error;
    char convention[16];
} ibc_conditions;

/* Starts as {0}. */
typedef struct {
    ibc_conditions least;
    ibc_conditions most;
    bool started;
} ibc_condition_range;

/* None are known of a result that has no difficulty. */
ibc_conditions ibc_conditions_of(const ibc_record *result);

void ibc_condition_range_add(ibc_condition_range *range, ibc_conditions conditions);

/* Whether the conditions differ; if so `text` says how. */
bool ibc_condition_range_warning(const ibc_condition_range *range,
                                 char text[IBC_CONDITION_WARNING_BYTES]);

#endif
