#include "storage/atomic.h"

#include "base/memory.h"
#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <ibc/library.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_TEMPORARY_FILES = 64, MAX_LINKS = 40, MAX_NAME_LETTERS = 200, COPY_BYTES = 1 << 20 };

static const char *_Atomic temporary_files[MAX_TEMPORARY_FILES];

static void swap_temporary(const char *from, const char *to)
{
    for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
        const char *expected = from;
        if (atomic_compare_exchange_strong(&temporary_files[i], &expected, to))
            return;
    }
}

void ibc_temporary_track(const char *path)
{
    swap_temporary(NULL, path);
}

void ibc_temporary_forget(const char *path)
{
    swap_temporary(path, NULL);
}

void ibc_remove_temporary_files(void)
{
    for (int i = 0; i < MAX_TEMPORARY_FILES; i++) {
        const char *path = atomic_load(&temporary_files[i]);
        if (path)
            unlink(path);
    }
}

bool ibc_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static ibc_status cannot_write(const char *path, int error)
{
    bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
    return IBC_FAIL(IBC_ERROR_SYSTEM, "%s: cannot write: %s; %s", path,
                    error == ENOENT ? "its folder does not exist" : strerror(error),
                    full ? "free some space or write elsewhere" : "choose another output");
}

static int folder_length(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? (int)(slash + 1 - path) : 0;
}

static const char *folder_of(const char *path, char folder[PATH_MAX])
{
    snprintf(folder, PATH_MAX, "%.*s.", folder_length(path), path);
    return folder;
}

/* Renaming over a link would replace the link, where the user means what it points to. */
static char *follow_links(const char *path)
{
    char *current = ibc_text_copy(path);
    for (int i = 0; current && i < MAX_LINKS; i++) {
        char target[PATH_MAX];
        ssize_t length = readlink(current, target, sizeof target - 1);
        if (length <= 0)
            break;
        char *next = ibc_text_format("%.*s%.*s", target[0] == '/' ? 0 : folder_length(current),
                                     current, (int)length, target);
        free(current);
        current = next;
    }
    return current;
}

static ibc_status check_replaceable(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT && path[folder_length(path)] ? IBC_OK : cannot_write(path, errno);
    if (!S_ISREG(status.st_mode))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot write: it is %s; give a file's name", path,
                        S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    return access(path, W_OK) == 0 ? IBC_OK : cannot_write(path, errno);
}

/* Takes `partial`, and returns its descriptor, or a negative one with errno set. */
static int create_partial(ibc_atomic *file, char *partial)
{
    int descriptor = open(partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        int error = errno;
        free(partial);
        errno = error;
        return descriptor;
    }
    file->partial = partial;
    ibc_temporary_track(partial);
    struct stat earlier;
    if (stat(file->path, &earlier) == 0) {
        /* Best effort: only a member of the group may keep it. */
        bool same_group = fchown(descriptor, (uid_t)-1, earlier.st_gid) == 0;
        fchmod(descriptor, (earlier.st_mode & (same_group ? 0777U : 0707U)) | S_IRUSR | S_IWUSR);
    }
    return descriptor;
}

static ibc_status locate(const char *path, ibc_atomic *file)
{
    *file = (ibc_atomic){0};
    IBC_TRY(check_replaceable(path));
    file->path = follow_links(path);
    return file->path ? IBC_OK : IBC_ERROR_MEMORY;
}

ibc_status ibc_atomic_begin(const char *path, ibc_atomic *file)
{
    IBC_TRY(locate(path, file));
    for (int attempt = 0;; attempt++) {
        char *partial =
            ibc_text_format("%.*s.partial-%d-%d", folder_length(file->path) + MAX_NAME_LETTERS,
                            file->path, (int)getpid(), attempt);
        if (!partial)
            return ibc_atomic_end(file, IBC_ERROR_MEMORY);
        int descriptor = create_partial(file, partial);
        if (descriptor >= 0) {
            close(descriptor);
            return IBC_OK;
        }
        if (errno != EEXIST)
            return ibc_atomic_end(file, cannot_write(path, errno));
    }
}

static ibc_status copy_contents(int from, int to, const char *path)
{
    /* Within the kernel, and without moving data where the file system can share blocks. */
    while (copy_file_range(from, NULL, to, NULL, 1 << 30, 0) > 0)
        continue;
    char *buffer = ibc_allocate_bulk(COPY_BYTES, 1);
    if (!buffer)
        return IBC_ERROR_MEMORY;
    ssize_t bytes = 0;
    while (bytes >= 0 && (bytes = read(from, buffer, COPY_BYTES)) > 0)
        for (const char *next = buffer; bytes > 0;) {
            ssize_t written = write(to, next, (size_t)bytes);
            bytes = written >= 0 ? bytes - written : -1;
            next += written > 0 ? written : 0;
        }
    ibc_status status = bytes < 0 ? cannot_write(path, errno) : IBC_OK;
    free(buffer);
    return status;
}

static ibc_status start_from_copy(const char *path, ibc_atomic *file)
{
    IBC_TRY(ibc_lock_take(file->path, &file->lock));
    /* The lock makes one name enough, so what a killed job left is cleared by the next. */
    char *partial = ibc_hidden_sibling(file->path, "partial");
    if (!partial)
        return IBC_ERROR_MEMORY;
    unlink(partial);
    int to = create_partial(file, partial);
    if (to < 0)
        return cannot_write(path, errno);
    ibc_status status = IBC_OK;
    int from = open(file->path, O_RDONLY | O_CLOEXEC);
    if (from >= 0) {
        status = copy_contents(from, to, path);
        close(from);
    } else if (errno != ENOENT) {
        status = cannot_write(path, errno);
    }
    return close(to) != 0 && status == IBC_OK ? cannot_write(path, errno) : status;
}

ibc_status ibc_atomic_begin_update(const char *path, ibc_atomic *file)
{
    IBC_TRY(locate(path, file));
    ibc_status status = start_from_copy(path, file);
    return status == IBC_OK ? IBC_OK : ibc_atomic_end(file, status);
}

/* Returns 0 or the error number. */
static int put_on_disk(const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
    close(descriptor);
    return error;
}

static ibc_status commit(const ibc_atomic *file)
{
    int error = put_on_disk(file->partial);
    if (!ibc_lock_is_kept(&file->lock))
        return IBC_FAIL(IBC_ERROR_SYSTEM,
                        "%s: cannot write: this job stood still for so long that another took its "
                        "turn; run it again",
                        file->path);
    if (error != 0 || rename(file->partial, file->path) != 0)
        return cannot_write(file->path, error != 0 ? error : errno);
    char folder[PATH_MAX];
    put_on_disk(folder_of(file->path, folder)); /* the file is in place whether or not this works */
    return IBC_OK;
}

ibc_status ibc_atomic_end(ibc_atomic *file, ibc_status status)
{
    if (file->partial) {
        ibc_temporary_forget(file->partial);
        if (status == IBC_OK)
            status = commit(file);
        if (status != IBC_OK && ibc_lock_is_kept(&file->lock)) /* or else it is another's by now */
            unlink(file->partial);
    }
    ibc_lock_release(&file->lock);
    free(file->partial);
    free(file->path);
    *file = (ibc_atomic){0};
    return status;
}

ibc_status ibc_output_check(const char *path, const char *const *inputs, int64_t input_count)
{
    for (int64_t i = 0; i < input_count; i++)
        if (inputs[i] && ibc_same_file(path, inputs[i]))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: the output is also an input, and inputs are never changed; choose "
                            "another output",
                            path);
    ibc_atomic file;
    char folder[PATH_MAX];
    IBC_TRY(locate(path, &file));
    bool can_write = access(folder_of(file.path, folder), W_OK | X_OK) == 0;
    return ibc_atomic_end(&file, can_write ? IBC_OK : cannot_write(path, errno));
}
