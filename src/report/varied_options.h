/* The options in which tasks differ, as further columns of flat rows. */
#ifndef IBC_REPORT_VARIED_OPTIONS_H
#define IBC_REPORT_VARIED_OPTIONS_H

#include "report/held.h"

/* Adds the name of a column for each: the option's own with _ for -, and then _option where a
 * result has a key of that name that holds something else, as `margin` does. */
ibc_status ibc_find_varied_options(ibc_held *held, ibc_names *columns);

#endif
