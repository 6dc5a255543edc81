/* The Wasserstein distance between two data sets. */
#ifndef IBC_TASK_TRANSPORT_H
#define IBC_TASK_TRANSPORT_H

#include "base/source.h"
#include "cluster/team.h"

#include <ibc/options.h>

/* Collective. Compares a training set with its test set, and adds to `result`, alike on every rank:
 * wasserstein, wasserstein_method, wasserstein_rows, wasserstein_lower_bound, test_rows,
 * test_rows_in_training, and lines of warnings.
 * Both sources are borrowed and must be in the same units; their labels are not used. Lengths are
 * multiplied by training->scale. Reads the options seed, max-pairs and those of the execution. */
ibc_status ibc_transport_add(const ibc_team *team, ibc_source *training, ibc_source *test,
                             const ibc_options *options, ibc_record *result);

#endif
