/* Keeping some classes, and keeping or dropping the rows that a file lists. */
#ifndef IBC_MEASURE_ROWS_CHOOSE_H
#define IBC_MEASURE_ROWS_CHOOSE_H

#include "measure/rows/choice.h"
#include "measure/settings.h"

/* Collective. Free chosen->left_out even on failure. */
ibc_status ibc_choose_rows(const ibc_team *team, const ibc_measure_settings *settings,
                           ibc_source *source, ibc_row_choice *chosen);

#endif
