/* A source whose rows are in memory. All calls are Local. */
#ifndef IBC_SOURCE_MEMORY_H
#define IBC_SOURCE_MEMORY_H

#include "source/source.h"

#include <ibc/rows.h>

/* A run of rows: an array of them, a sparse matrix, or the caller's function that gives them. */
typedef struct {
    const void *values;
    const int32_t *columns; /* these two as ibc_rows_create_sparse takes them, or NULL */
    const int64_t *starts;
    ibc_row_reader reader;
    void *user;
    int64_t first_row; /* the run's place in the source */
    void *owned;       /* freed with the source; may be NULL */
} ibc_memory_run;

/* Makes a new source read from the run. Takes `run.owned`, even on failure. */
ibc_status ibc_source_read_from_memory(ibc_source *source, ibc_memory_run run);

/* The array from which `source` would copy these rows unchanged, if a kernel may read on for
 * `spare_bytes` after them. Otherwise NULL. */
const void *ibc_source_lend(const ibc_source *source, int64_t first, int64_t count,
                            int spare_bytes);

#endif
