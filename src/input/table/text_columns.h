/* A text file of labels, as a catalog of its columns. */
#ifndef IBC_INPUT_TABLE_TEXT_COLUMNS_H
#define IBC_INPUT_TABLE_TEXT_COLUMNS_H

#include "input/array/catalog.h"
#include "input/format.h"

/* Local. Lists the columns of delimited text as arrays of texts. */
ibc_status ibc_text_columns_list(const ibc_stream_origin *origin,
                                 const ibc_import_settings *settings, ibc_catalog *catalog);

#endif
