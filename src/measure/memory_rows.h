/* The caller's own rows, in memory and split among the ranks in any way, as a source. */
#ifndef IBC_MEASURE_MEMORY_ROWS_H
#define IBC_MEASURE_MEMORY_ROWS_H

#include "parallel/team.h"
#include "source/source.h"

#include <ibc/measure.h>

/* Collective. A scale of 0 is the element type's own. Sets `targets` only if the caller gave some.
 * Close both even on failure. */
ibc_status ibc_rows_open(const ibc_team *team, const ibc_rows *rows, double scale,
                         ibc_source **features, ibc_source **targets);

#endif
