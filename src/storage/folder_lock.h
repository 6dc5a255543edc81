/* A lock for file systems that have none, such as Lustre mounted without `flock`. All are Local. */
#ifndef IBC_STORAGE_FOLDER_LOCK_H
#define IBC_STORAGE_FOLDER_LOCK_H

#include <ibc/status.h>
#include <stdbool.h>

typedef struct ibc_folder_lock ibc_folder_lock;

/* Waits until it can make `folder`. A thread keeps the lock fresh while it is held, and one that
 * has not been refreshed for `stale_seconds` counts as abandoned. The message gives only the cause.
 */
ibc_status ibc_folder_lock_take(const char *folder, double stale_seconds, ibc_folder_lock **lock);

/* False if this process stood still for so long that another has taken the lock. */
bool ibc_folder_lock_is_kept(const ibc_folder_lock *lock);

/* Accepts NULL. */
void ibc_folder_lock_release(ibc_folder_lock *lock);

#endif
