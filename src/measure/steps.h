/* The main job: the steps that measure one sample of the rows, in order. */
#ifndef IBC_MEASURE_STEPS_H
#define IBC_MEASURE_STEPS_H

#include "measure/measured.h"

/* Collective. Draws the sample, which is all of `chosen` unless the settings say otherwise, and
 * fills in m's values. m needs only its team. */
ibc_status ibc_measure_sample(const ibc_measure_settings *settings, const ibc_task_data *opened,
                              const ibc_row_choice *chosen, ibc_measurement *m,
                              ibc_stopwatch *watch);

/* Local. Frees what that made, whether or not it failed. */
void ibc_release_sample(ibc_measurement *m, int k_count);

#endif
