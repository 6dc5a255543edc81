/* Bounds on solving two classification tasks at once (the paper's theorem 3). */
#ifndef IBC_FORMULA_COMBINATION_H
#define IBC_FORMULA_COMBINATION_H

#include "formula/task.h"

void ibc_combination_bits(const ibc_task_parameters *first, const ibc_task_parameters *second,
                          ibc_convention convention, ibc_bits *lower, ibc_bits *upper);

#endif
