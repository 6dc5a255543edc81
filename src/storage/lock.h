/* Taking turns at a file, among processes on any node. All calls are Local. */
#ifndef IBC_STORAGE_LOCK_H
#define IBC_STORAGE_LOCK_H

#include <ibc/status.h>

typedef struct {
    char *path;     /* NULL when no lock is held */
    int descriptor; /* negative where the lock is a folder */
} ibc_lock;

/* Waits for the lock on `path`, which need not exist. The lock is a hidden file beside it, and a
 * process that dies gives it up. */
ibc_status ibc_lock_take(const char *path, ibc_lock *lock);

/* What ibc_lock_take falls back on where the file system has no locks: a hidden folder, which
 * counts as abandoned once it is `stale_seconds` old. */
ibc_status ibc_lock_take_folder(const char *path, int stale_seconds, ibc_lock *lock);

/* Accepts a lock that is all zeros. */
void ibc_lock_release(ibc_lock *lock);

/* The hidden name ".NAME.suffix" in the folder of `path`, which the caller frees. */
char *ibc_hidden_sibling(const char *path, const char *suffix);

#endif
