/* Takes a sparse matrix's entries in any order, and gives its rows. All Local.
 * Entries are sorted in batches of 12 MB, which wait in a temporary file and are merged. */
#ifndef IBC_INPUT_ARRAY_ENTRY_SORTER_H
#define IBC_INPUT_ARRAY_ENTRY_SORTER_H

#include "base/sparse_row.h"

typedef struct ibc_entry_sorter ibc_entry_sorter;

/* The folder is borrowed, and may be NULL. Gives NULL if there is no memory. */
ibc_entry_sorter *ibc_entry_sorter_create(const char *temporary_directory);

ibc_status ibc_entry_sorter_add(ibc_entry_sorter *sorter, int64_t row, int32_t column,
                                double value);

/* A row's entries, in the order in which they were added. None can be added afterwards. Going back
 * to an earlier row starts the merge again. */
ibc_status ibc_entry_sorter_row(ibc_entry_sorter *sorter, int64_t row, ibc_sparse_row *out);

/* Accepts NULL. */
void ibc_entry_sorter_free(ibc_entry_sorter *sorter);

#endif
