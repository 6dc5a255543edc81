/* The names of the rows that a result lists. Reading one takes reading and checking its whole block
 * of names, so the ranks share the rows, and each reads its own in order. */
#ifndef IBC_MEASURE_EVIDENCE_ROW_NAMES_H
#define IBC_MEASURE_EVIDENCE_ROW_NAMES_H

#include "parallel/team.h"
#include "source/source.h"

typedef struct {
    const ibc_source *source;
    int64_t count;
    int64_t *rows;      /* ascending */
    const char **names; /* in the text */
    char *text;
} ibc_row_names;

/* Collective. For the rows that rank 0 gives, in any order. Release the names even on failure. */
ibc_status ibc_row_names_read(const ibc_team *team, ibc_source *source, const int64_t *rows,
                              int64_t count, ibc_row_names *names);
void ibc_row_names_release(ibc_row_names *names);

/* Local. Appends the name of a row of any source that has names, reading it if it is not known. */
ibc_status ibc_append_row_name(ibc_record *table, const char *key, const ibc_row_names *names,
                               ibc_source *source, int64_t row);

#endif
