/* What is done to the values before they are measured. */
#ifndef IBC_MEASURE_PREPARE_H
#define IBC_MEASURE_PREPARE_H

#include "measure/data.h"

/* Collective. Inverts, then rescales the columns, then adds noise. A test set gets the training
 * set's levels, and noise of its own. */
ibc_status ibc_prepare_values(const ibc_team *team, const ibc_value_settings *settings,
                              const ibc_task_data *data);

#endif
