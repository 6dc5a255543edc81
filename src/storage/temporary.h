/* Temporary files. All Local. */
#ifndef IBC_STORAGE_TEMPORARY_H
#define IBC_STORAGE_TEMPORARY_H

#include "base/status.h"

#include <stdint.h>

/* Makes an empty file that only its owner can read, and that an interrupted program removes.
 * A NULL directory is TMPDIR, or /tmp. `descriptor` may be NULL; if not, it is left open. */
ibc_status ibc_temporary_create(const char *directory, char **path, int *descriptor);

/* Removes the file and frees the path. Accepts NULL. */
void ibc_temporary_remove(char *path);

/* Memory that the system may move to such a file. Release it with munmap. */
ibc_status ibc_temporary_map(const char *directory, int64_t bytes, void **memory);

ibc_status ibc_temporary_write(int descriptor, const char *path, const void *bytes, int64_t count);

#endif
