/* The Wasserstein distance between two data sets. The sources are borrowed, their labels are not
 * used, and each is multiplied by its own scale. Every rank must be able to read the second. */
#ifndef IBC_WASSERSTEIN_TRANSPORT_H
#define IBC_WASSERSTEIN_TRANSPORT_H

#include "parallel/team.h"
#include "source/source.h"

#include <ibc/options.h>

/* Collective. Compares a training set with its test set, and adds to `result`, alike on every rank:
 * wasserstein, wasserstein_method, wasserstein_rows, wasserstein_lower_bound, test_rows,
 * test_rows_in_training, and lines of warnings.
 * Reads the options seed and transport-pairs, and those of the execution. */
ibc_status ibc_transport_add(const ibc_team *team, ibc_source *training, ibc_source *test,
                             const ibc_options *options, ibc_record *result);

#endif
