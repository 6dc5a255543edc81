/* Options that contradict each other, or that the kind of task has no use for. All Local. */
#ifndef IBC_MEASURE_CHECK_H
#define IBC_MEASURE_CHECK_H

#include "formula/task.h"

#include <ibc/options.h>

/* False for an option of measuring that this kind of task would refuse. */
bool ibc_measurement_kind_takes(const ibc_kind *kind, const char *option);

/* Reads no data. */
ibc_status ibc_measurement_check(const ibc_options *options);

#endif
