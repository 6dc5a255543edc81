/* Opening a measurement's test set. */
#ifndef IBC_MEASURE_TEST_SET_H
#define IBC_MEASURE_TEST_SET_H

#include "load/import_job.h"
#include "load/rows.h"
#include "parallel/team.h"
#include "source/source.h"

typedef struct {
    const ibc_rows *rows;       /* if it is in memory */
    const char *path;           /* of the option; the jobs point here */
    ibc_import_job job;         /* has no paths unless the set is in files */
    ibc_import_job with_labels; /* tried first, if it has paths */
} ibc_test_settings;

/* Local. `given` may be NULL, and `training` is how the training set is read. The settings borrow
 * from both, and must not be moved. */
ibc_status ibc_test_settings_read(const ibc_rows *given, const ibc_input_request *training,
                                  int cores, ibc_test_settings *settings);

/* Collective. The test set has labels if they could be found.
 * Leaves *test NULL if there is none. Close it even on failure. */
ibc_status ibc_test_set_open(const ibc_team *team, const ibc_test_settings *settings,
                             ibc_source *training, ibc_source **test);

#endif
