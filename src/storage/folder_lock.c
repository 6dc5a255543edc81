/* The lock is a folder that holds one file, whose name no other holder has. A process takes it by
 * renaming a folder of its own, which fails while the lock has a file in it. It breaks an abandoned
 * lock by removing that very file, so two that break it at once cannot harm a third that took it.
 */
#include "storage/folder_lock.h"

#include "base/memory.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { REFRESHES_PER_STALE = 12, RETRY_MILLISECONDS = 20, HOST_LETTERS = 24 };

struct ibc_folder_lock {
    char folder[PATH_MAX];
    char file[PATH_MAX];
    double stale_seconds;
    int released; /* an event, which ends the refreshing */
    pthread_t refresher;
};

static bool is_stale(const ibc_folder_lock *lock, const struct stat *about)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return difftime(now.tv_sec, about->st_mtim.tv_sec) +
               1e-9 * (double)(now.tv_nsec - about->st_mtim.tv_nsec) >
           lock->stale_seconds;
}

/* Returns 0 if it is worth trying to take the lock, EEXIST if it is held, or another error. */
static int clear_if_abandoned(const ibc_folder_lock *lock)
{
    DIR *folder = opendir(lock->folder);
    if (!folder)
        return errno == ENOENT || errno == ESTALE ? 0 : errno;
    struct stat about;
    /* An ibc of version 1.0 holds the lock as an empty folder. */
    int error = fstat(dirfd(folder), &about) == 0 && is_stale(lock, &about) ? 0 : EEXIST;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        if (fstatat(dirfd(folder), entry->d_name, &about, 0) != 0 || S_ISDIR(about.st_mode))
            continue;
        if (!is_stale(lock, &about))
            error = EEXIST;
        else
            error = unlinkat(dirfd(folder), entry->d_name, 0) == 0 || errno == ENOENT ? 0 : errno;
    }
    closedir(folder);
    return error;
}

/* Returns 0, EEXIST if the lock is held, or another error. */
static int try_to_take(ibc_folder_lock *lock)
{
    char host[HOST_NAME_MAX + 1] = "";
    char name[64];
    char own[PATH_MAX];
    char inside[PATH_MAX];
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    gethostname(host, sizeof host - 1);
    snprintf(name, sizeof name, "%.*s-%d-%ld", HOST_LETTERS, host, (int)getpid(), now.tv_nsec);
    if (snprintf(own, sizeof own, "%s-%s", lock->folder, name) >= PATH_MAX ||
        snprintf(inside, sizeof inside, "%s/%s", own, name) >= PATH_MAX ||
        snprintf(lock->file, sizeof lock->file, "%s/%s", lock->folder, name) >= PATH_MAX)
        return ENAMETOOLONG;
    if (mkdir(own, 0777) != 0)
        return errno;
    int descriptor = open(inside, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor >= 0 && close(descriptor) == 0 && rename(own, lock->folder) == 0)
        return 0;
    int error = errno == ENOTEMPTY ? EEXIST : errno;
    unlink(inside);
    rmdir(own);
    return error;
}

static void *refresh(void *held)
{
    const ibc_folder_lock *lock = held;
    struct pollfd released = {.fd = lock->released, .events = POLLIN};
    while (poll(&released, 1, (int)(1000 * lock->stale_seconds / REFRESHES_PER_STALE)) <= 0)
        utimensat(AT_FDCWD, lock->file, NULL, 0);
    return NULL;
}

static void give_up(const ibc_folder_lock *lock)
{
    if (unlink(lock->file) == 0)
        rmdir(lock->folder); /* fails if another has taken it meanwhile */
}

static int take_and_refresh(ibc_folder_lock *lock)
{
    int error = EEXIST;
    for (int pause = 0; error == EEXIST; pause = RETRY_MILLISECONDS) {
        poll(NULL, 0, pause);
        error = clear_if_abandoned(lock);
        if (error == 0)
            error = try_to_take(lock);
    }
    if (error != 0)
        return error;
    error = pthread_create(&lock->refresher, NULL, refresh, lock);
    if (error != 0)
        give_up(lock);
    return error;
}

ibc_status ibc_folder_lock_take(const char *folder, double stale_seconds, ibc_folder_lock **lock)
{
    ibc_folder_lock *made = ibc_allocate(1, sizeof *made);
    if (!made)
        return IBC_ERROR_MEMORY;
    snprintf(made->folder, sizeof made->folder, "%s", folder);
    made->stale_seconds = stale_seconds;
    made->released = eventfd(0, EFD_CLOEXEC);
    int error = made->released < 0 ? errno : take_and_refresh(made);
    if (error == 0) {
        *lock = made;
        return IBC_OK;
    }
    if (made->released >= 0)
        close(made->released);
    free(made);
    return IBC_FAIL(IBC_ERROR_SYSTEM, "%s", strerror(error));
}

bool ibc_folder_lock_is_kept(const ibc_folder_lock *lock)
{
    return utimensat(AT_FDCWD, lock->file, NULL, 0) == 0;
}

void ibc_folder_lock_release(ibc_folder_lock *lock)
{
    if (!lock)
        return;
    eventfd_write(lock->released, 1);
    pthread_join(lock->refresher, NULL);
    close(lock->released);
    give_up(lock);
    free(lock);
}
