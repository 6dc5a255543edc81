/* The columns that an option lists, by name and by number. Local. */
#ifndef IBC_INPUT_TABLE_SELECTION_H
#define IBC_INPUT_TABLE_SELECTION_H

#include "input/table/table.h"

/* Gives `role` to the columns in `list`, which is the value of `option`. IBC_COLUMN_CATEGORY only
 * marks them as nominal, as they may yet be the label. */
ibc_status ibc_table_select(ibc_table *table, const char *option, const char *list,
                            ibc_column_role role);

#endif
