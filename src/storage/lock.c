#include "storage/lock.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { STALE_SECONDS = 600, MAX_NAME_LETTERS = 200 };

char *ibc_hidden_sibling(const char *path, const char *suffix)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return ibc_text_format("%.*s.%.*s.%s", (int)(name - path), path, MAX_NAME_LETTERS, name,
                           suffix);
}

static ibc_status cannot_lock(const char *path, char *lock_path)
{
    ibc_set_message("%s: cannot make its lock %s: %s", path, lock_path, strerror(errno));
    free(lock_path);
    return IBC_ERROR_SYSTEM;
}

ibc_status ibc_lock_take_folder(const char *path, int stale_seconds, ibc_lock *lock)
{
    char *folder = ibc_hidden_sibling(path, "held");
    if (!folder)
        return IBC_ERROR_MEMORY;
    while (mkdir(folder, 0777) != 0) {
        if (errno != EEXIST)
            return cannot_lock(path, folder);
        struct stat held;
        bool stale = stat(folder, &held) == 0 && time(NULL) - held.st_mtime > stale_seconds;
        if (!stale)
            nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        else if (rmdir(folder) != 0 && errno != ENOENT)
            return cannot_lock(path, folder);
    }
    *lock = (ibc_lock){folder, -1};
    return IBC_OK;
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
            return cannot_lock(path, lock_path);
        struct flock whole = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
        int error = fcntl(descriptor, F_OFD_SETLKW, &whole) == 0 ? 0 : errno;
        if (error == 0 && still_named(descriptor, lock_path)) {
            *lock = (ibc_lock){lock_path, descriptor};
            return IBC_OK;
        }
        close(descriptor);
        if (error != 0 && error != EINTR && error != ESTALE)
            break;
    }
    unlink(lock_path);
    free(lock_path);
    return ibc_lock_take_folder(path, STALE_SECONDS, lock);
}

void ibc_lock_release(ibc_lock *lock)
{
    if (!lock->path)
        return;
    if (lock->descriptor < 0) {
        rmdir(lock->path);
    } else {
        unlink(lock->path);
        close(lock->descriptor);
    }
    free(lock->path);
    lock->path = NULL;
}
