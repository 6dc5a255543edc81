/* Opening rows for their features alone, from files or from memory. */
#ifndef IBC_LOAD_POINTS_H
#define IBC_LOAD_POINTS_H

#include "parallel/team.h"
#include "source/source.h"

#include <ibc/options.h>
#include <ibc/rows.h>

/* Collective. `second` may be NULL; --row-range does not apply to it. Close both sources even on
 * failure, on the terms of load/open.h. */
ibc_status ibc_open_point_sets(const ibc_team *team, const ibc_rows *first, const ibc_rows *second,
                               const ibc_options *options, ibc_source *sources[2]);

#endif
