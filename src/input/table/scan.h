/* The first pass over a table, which learns what each column holds. Local. */
#ifndef IBC_INPUT_TABLE_SCAN_H
#define IBC_INPUT_TABLE_SCAN_H

#include "input/table/table.h"

/* Reads all of `csv` to fill in `table`, whose name, settings and notes are set. */
ibc_status ibc_table_scan(ibc_table *table, ibc_csv *csv);

#endif
