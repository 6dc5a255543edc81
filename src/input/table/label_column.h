/* Which column is the label: by its name, else as the one that holds words, else as the first or
 * last, if it holds a few whole numbers. Where two have an equal claim, the user is asked. Local.
 */
#ifndef IBC_INPUT_TABLE_LABEL_COLUMN_H
#define IBC_INPUT_TABLE_LABEL_COLUMN_H

#include "input/table/table.h"

/* Gives the label's role to one of the undecided columns, if any looks the part. */
ibc_status ibc_table_find_label(ibc_table *table, bool features_known);

#endif
