/* What the nearest training row of each test row shows: leaks, and the error of copying its label.
 */
#ifndef IBC_MEASURE_EVIDENCE_LEAKS_H
#define IBC_MEASURE_EVIDENCE_LEAKS_H

#include "measure/data.h"
#include "measure/evidence/lists.h"
#include "measure/evidence/pictures.h"

/* All zeros is leaks that were not sought. */
typedef struct {
    bool sought;
    int64_t count;
    ibc_pair_list nearest; /* on rank 0; each pair is a test row and a training row */
    ibc_pictures pictures;
    bool has_nn_error; /* the two sets have labels, and some class in common */
    double nn_error;
} ibc_leaks;

/* Collective. The data have a test set, with at least one row. Free the leaks even on failure. */
ibc_status ibc_find_leaks(const ibc_team *team, const ibc_task_data *data,
                          const ibc_measure_settings *settings, ibc_leaks *leaks);

/* Local. */
void ibc_leaks_free(ibc_leaks *leaks);

#endif
