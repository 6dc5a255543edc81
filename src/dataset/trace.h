/* Following a selection's rows back to the source that was opened, whichever rank holds them. Each
 * rank passes the rows that it needs, or none. A row of -1 stays -1. Both are Collective. */
#ifndef IBC_DATASET_TRACE_H
#define IBC_DATASET_TRACE_H

#include "parallel/team.h"
#include "source/source.h"

/* Replaces each row by that of ibc_root_source(source), where any rank can number and name it. */
ibc_status ibc_trace_rows(const ibc_team *team, const ibc_source *source, int64_t *rows,
                          int64_t count);

/* Replaces each row by its number in the user's file. */
ibc_status ibc_number_rows(const ibc_team *team, ibc_source *source, int64_t *rows, int64_t count);

#endif
