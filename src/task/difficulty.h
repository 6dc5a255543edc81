/* A task's difficulty: a pure function of its record and the formula options.
 *
 * `kind` (text; classification if absent) says which keys are read. Numbers may be integers or
 * reals.
 *
 *   classification  rows classes radius margin dimension
 *   few-shot        radius margin dimension group_dimension, and either the table
 *                   group_sizes {classes, rows} (integers, a line per group) or, without it, rows
 *                   as the number of training tasks
 *   control         rows dimension outputs
 *   general         rows radius margin dimension outputs bound
 *
 * All but control also read `wasserstein`, if present. The options outputs, bound, manifolds and
 * wasserstein, where given, replace the record's values; control's margin is 0.001 if absent.
 * Dimensions are read unrounded. A classification record without `classes` (data with no labels)
 * gets dimension_used alone.
 *
 * Evidence, read where present: dimension_low, dimension_high, label_errors {pairs_removed, margin}
 * and bayes_error_bound. */
#ifndef IBC_TASK_DIFFICULTY_H
#define IBC_TASK_DIFFICULTY_H

#include "base/record.h"

typedef struct ibc_options ibc_options;

/* Local. Refuses formula options that cannot go together; for use before a search. */
ibc_status ibc_difficulty_check(const ibc_options *options);

/* Local. Sets dimension_used, error, convention, log10_bits (-inf at 0 bits), bits and the formula
 * options that the kind uses; where they apply also note, log10_bits_low, log10_bits_high,
 * label_errors.log10_bits, the table `models`, and a line in `warnings` if the target error is
 * below bayes_error_bound. What an earlier call left in the record is replaced. */
ibc_status ibc_difficulty_add(ibc_record *result, const ibc_options *options);

#endif
