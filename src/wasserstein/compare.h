/* The Wasserstein distance between two data sets. The sources are borrowed, their labels are not
 * used, and each is multiplied by its own scale. */
#ifndef IBC_WASSERSTEIN_COMPARE_H
#define IBC_WASSERSTEIN_COMPARE_H

#include "parallel/execution.h"
#include "source/source.h"

#include <ibc/options.h>

typedef struct {
    ibc_execution execution;
    int64_t most_pairs; /* beyond which samples are compared */
    uint64_t seed;
    const char *temporary_directory;
    bool owns_checkpoint; /* within a measurement, that claims and clears the folder */
} ibc_transport_settings;

/* Each pair of entries is for the first set and the second. Lengths are scaled. */
typedef struct {
    int64_t rows[2];
    int64_t used_rows[2];
    int64_t shared_rows[2]; /* those that occur in the other set too */
    double mean_nearest[2]; /* from a row to the nearest row of the other set */
    double distance;
} ibc_comparison;

/* Local. The settings borrow from the options, and do not own the checkpoint. */
void ibc_transport_settings_read(const ibc_options *options, ibc_transport_settings *settings);

/* Collective. Every rank gets the same comparison. */
ibc_status ibc_transport_compare(const ibc_team *team, ibc_source *first, ibc_source *second,
                                 const ibc_transport_settings *settings, ibc_comparison *found);

#endif
