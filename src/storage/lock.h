/* Taking turns at a file, among processes on any node. All calls are Local. */
#ifndef IBC_STORAGE_LOCK_H
#define IBC_STORAGE_LOCK_H

#include "storage/folder_lock.h"

/* All zeros is no lock. */
typedef struct {
    char *path; /* of the lock file */
    int descriptor;
    ibc_folder_lock *folder; /* in its place, where the file system has no locks */
} ibc_lock;

/* Waits for the lock on `path`, which need not exist. The lock is a hidden file beside it, and a
 * process that dies gives it up. */
ibc_status ibc_lock_take(const char *path, ibc_lock *lock);

/* False only for a folder lock that another process has taken for abandoned. */
bool ibc_lock_is_kept(const ibc_lock *lock);

void ibc_lock_release(ibc_lock *lock);

/* The hidden name ".NAME.suffix" in the folder of `path`, which the caller frees. */
char *ibc_hidden_sibling(const char *path, const char *suffix);

#endif
