/* The formulas' edge: the robust figure, and the spread of both figures over replicates. */
#ifndef IBC_FORMULA_SPREAD_H
#define IBC_FORMULA_SPREAD_H

#include "base/record.h"
#include "formula/task.h"

/* Local. With robust_margin in the record, sets robust_log10_bits and robust_bits. With the lists
 * replicate_dimension, replicate_margin and so on, sets replicate_log10_bits and its mean and
 * standard deviation, and the same for the robust figure. `task` has its dimensions unrounded. */
ibc_status ibc_spread_add(ibc_record *result, const ibc_task_parameters *task);

#endif
