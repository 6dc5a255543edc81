/* Finding in a source the rows that a file lists. */
#ifndef IBC_MEASURE_ROWS_LISTED_H
#define IBC_MEASURE_ROWS_LISTED_H

#include "input/import.h"
#include "measure/rows/choice.h"

/* Collective. Sets choice->left_out to `left_out` for the rows that the file lists. Refuses an
 * entry that is no row's, unless the job may have passed over that row. */
ibc_status ibc_mark_listed_rows(const ibc_team *team, ibc_source *source, const ibc_import_job *job,
                                const char *path, bool left_out, const ibc_row_choice *choice);

#endif
