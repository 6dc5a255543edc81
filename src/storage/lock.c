#include "storage/lock.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { STALE_SECONDS = 120, MAX_NAME_LETTERS = 200 };

char *ibc_hidden_sibling(const char *path, const char *suffix)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return ibc_text_format("%.*s.%.*s.%s", (int)(name - path), path, MAX_NAME_LETTERS, name,
                           suffix);
}

/* Takes `lock_path`. */
static ibc_status cannot_lock(const char *path, char *lock_path, const char *cause)
{
    ibc_set_message("%s: cannot make its lock %s: %s", path, lock_path, cause);
    free(lock_path);
    return IBC_ERROR_SYSTEM;
}

static ibc_status take_folder(const char *path, ibc_lock *lock)
{
    char *folder = ibc_hidden_sibling(path, "held");
    if (!folder)
        return IBC_ERROR_MEMORY;
    ibc_status status = ibc_folder_lock_take(folder, STALE_SECONDS, &lock->folder);
    if (status == IBC_ERROR_SYSTEM)
        return cannot_lock(path, folder, ibc_error_message());
    free(folder);
    return status;
}

/* Its last holder removes the lock file, so one that was waited for may have no name by now. */
static bool still_named(int descriptor, const char *path)
{
    struct stat held;
    struct stat named;
    return fstat(descriptor, &held) == 0 && stat(path, &named) == 0 && held.st_ino == named.st_ino;
}

ibc_status ibc_lock_take(const char *path, ibc_lock *lock)
{
    char *lock_path = ibc_hidden_sibling(path, "lock");
    if (!lock_path)
        return IBC_ERROR_MEMORY;
    for (;;) {
        int descriptor = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0)
            return cannot_lock(path, lock_path, strerror(errno));
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        int error = fcntl(descriptor, F_OFD_SETLKW, &whole) == 0 ? 0 : errno;
        if (error == 0 && still_named(descriptor, lock_path)) {
            *lock = (ibc_lock){.path = lock_path, .descriptor = descriptor};
            return IBC_OK;
        }
        close(descriptor);
        if (error != 0 && error != EINTR && error != ESTALE)
            break;
    }
    unlink(lock_path);
    free(lock_path);
    return take_folder(path, lock);
}

bool ibc_lock_is_kept(const ibc_lock *lock)
{
    return !lock->folder || ibc_folder_lock_is_kept(lock->folder);
}

void ibc_lock_release(ibc_lock *lock)
{
    ibc_folder_lock_release(lock->folder);
    if (lock->path) {
        unlink(lock->path);
        close(lock->descriptor);
    }
    free(lock->path);
    *lock = (ibc_lock){0};
}
