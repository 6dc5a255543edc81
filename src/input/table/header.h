/* Whether a table's first record is a header, as told by how it differs from the rest. Local. */
#ifndef IBC_INPUT_TABLE_HEADER_H
#define IBC_INPUT_TABLE_HEADER_H

#include "input/table/table.h"

/* Sets has_header, from columns that hold all records but the first. */
ibc_status ibc_table_find_header(ibc_table *table);

#endif
