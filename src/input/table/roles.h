/* What each column of a table is for. Local. */
#ifndef IBC_INPUT_TABLE_ROLES_H
#define IBC_INPUT_TABLE_ROLES_H

#include "input/table/table.h"

/* Gives every column its role, and notes each choice that was not the user's. */
ibc_status ibc_table_assign_roles(ibc_table *table);

#endif
