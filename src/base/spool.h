/* Records put aside for later, in bounded memory: all but the latest few megabytes wait in a
 * temporary file that has no name. All calls are Local. */
#ifndef IBC_BASE_SPOOL_H
#define IBC_BASE_SPOOL_H

#include "base/record.h"

/* All zeros is an empty spool. */
typedef struct {
    const char *directory; /* borrowed; NULL is TMPDIR, or else /tmp */
    char *buffer;
    int64_t buffer_bytes;
    int64_t buffer_capacity;
    int64_t file_bytes;
    bool has_file;
    int descriptor;
} ibc_spool;

/* Keeps a copy. `place` is never negative. */
ibc_status ibc_spool_add(ibc_spool *spool, const ibc_record *record, int64_t *place);

/* A new copy of the record at `place`. */
ibc_status ibc_spool_get(const ibc_spool *spool, int64_t place, ibc_record **record);

/* Leaves it empty. */
void ibc_spool_free(ibc_spool *spool);

#endif
