/* A file that lists rows of a data set. */
#ifndef IBC_INPUT_TABLE_ROW_LIST_H
#define IBC_INPUT_TABLE_ROW_LIST_H

#include "base/record.h"
#include "input/settings.h"

/* Local. The file has a row's number or name on each line, or is a table with a column "row" or
 * "name". Sets in `list` the integers "row", or else the texts "name", or neither if it is empty.
 */
ibc_status ibc_row_list_read(const char *path, const ibc_import_settings *settings,
                             ibc_record *list);

#endif
