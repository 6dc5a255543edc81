/* What each column of a table is for. Local. */
#ifndef IBC_INPUT_TABLE_ROLES_H
#define IBC_INPUT_TABLE_ROLES_H

#include "input/table/table.h"

/* Gives a role to every column that lacks one, and notes each choice that was not the user's. With
 * `features_known`, no more columns become features. */
ibc_status ibc_table_assign_roles(ibc_table *table, bool features_known);

#endif
