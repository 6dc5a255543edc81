/* The first pass over a table, which learns what each column holds. Local. */
#ifndef IBC_INPUT_TABLE_SCAN_H
#define IBC_INPUT_TABLE_SCAN_H

#include "input/table/table.h"

/* Reads all of `records` to fill in `table`, whose fields down to only_labels are set. */
ibc_status ibc_table_scan(ibc_table *table, const ibc_records *records);

#endif
