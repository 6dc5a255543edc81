#ifndef IBC_OPTIONS_ROW_RANGE_H
#define IBC_OPTIONS_ROW_RANGE_H

#include <ibc/status.h>
#include <stdint.h>

/* Local. Reads A:B, where either may be left out. An open end is 0. */
ibc_status ibc_row_range_parse(const char *text, int64_t *first, int64_t *end);

#endif
