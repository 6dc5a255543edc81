/* Recorded control data with one group of arrays for each episode. All Local. */
#ifndef IBC_INPUT_ARRAY_EPISODES_H
#define IBC_INPUT_ARRAY_EPISODES_H

#include "input/array/catalog.h"
#include "input/format.h"

bool ibc_episodes_found(const ibc_catalog *catalog, const ibc_import_settings *settings);
ibc_status ibc_episodes_read(const ibc_catalog *catalog, const ibc_import_settings *settings,
                             ibc_row_sink *rows);

#endif
