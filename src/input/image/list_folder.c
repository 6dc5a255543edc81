/* Listing the images under a folder. Links are followed, as data sets are often made of them. */
#include "input/image/image_list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder that is being listed, and those above it. */
typedef struct visit {
    const struct visit *parent;
    dev_t device;
    ino_t inode;
} visit;

typedef struct {
    ibc_album *album;
    char path[IBC_ALBUM_LONGEST_PATH_BYTES];
} walk;

static ibc_status cannot_list(const walk *state, int error)
{
    return IBC_FAIL(IBC_ERROR_INPUT, "%s: cannot read %s: %s; mend it or move it away",
                    state->album->origin->name, state->path[0] ? state->path : "the folder",
                    strerror(error));
}

static ibc_status take_file(walk *state, int64_t bytes)
{
    bool is_image = ibc_album_is_named_as_image(state->path);
    if (!is_image) {
        uint8_t *head = NULL;
        int64_t count = 0;
        ibc_album_entry entry = {.path = state->path, .bytes = bytes};
        ibc_status status =
            ibc_album_read(state->album, &entry, IBC_IMAGE_SIGNATURE_BYTES, &head, &count);
        is_image = status == IBC_OK && ibc_image_has_signature(head, count);
        free(head);
        if (status == IBC_ERROR_MEMORY)
            return status;
    }
    return is_image ? ibc_album_add(state->album, state->path, NULL, 0, bytes)
                    : ibc_album_add_stray(state->album, state->path);
}

static ibc_status list_folder(walk *state, int above, const char *name, const visit *parent);

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the folders, which the path's length bounds */
static ibc_status take_entry(walk *state, int folder, const char *name, const visit *here)
{
    size_t length = strlen(state->path);
    size_t room = sizeof state->path - length;
    if ((size_t)snprintf(state->path + length, room, "%s%s", length ? "/" : "", name) >= room)
        return cannot_list(state, ENAMETOOLONG);
    struct stat facts;
    ibc_status status = IBC_OK;
    if (fstatat(folder, name, &facts, 0) != 0) /* a broken link may stand for a whole class */
        status =
            ibc_album_is_named_as_image(name) ? take_file(state, 0) : cannot_list(state, errno);
    else if (S_ISDIR(facts.st_mode))
        status = list_folder(state, folder, name, here);
    else if (S_ISREG(facts.st_mode))
        status = take_file(state, facts.st_size);
    state->path[length] = '\0';
    return status;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static ibc_status list_entries(walk *state, DIR *folder, const visit *parent)
{
    struct stat facts;
    if (fstat(dirfd(folder), &facts) != 0)
        return cannot_list(state, errno);
    for (const visit *above = parent; above; above = above->parent)
        if (above->device == facts.st_dev && above->inode == facts.st_ino)
            return cannot_list(state, ELOOP);
    visit here = {parent, facts.st_dev, facts.st_ino};
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(folder);
        if (!entry)
            return errno ? cannot_list(state, errno) : IBC_OK;
        if (entry->d_name[0] != '.' && !ibc_album_is_hidden(entry->d_name))
            IBC_TRY(take_entry(state, dirfd(folder), entry->d_name, &here));
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static ibc_status list_folder(walk *state, int above, const char *name, const visit *parent)
{
    int descriptor = openat(above, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
    ibc_status status = folder ? list_entries(state, folder, parent) : cannot_list(state, errno);
    if (folder)
        closedir(folder);
    else if (descriptor >= 0)
        close(descriptor);
    return status;
}

ibc_status ibc_album_list_folder(ibc_album *album)
{
    walk state = {.album = album};
    album->descriptor = open(album->origin->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (album->descriptor < 0)
        return cannot_list(&state, errno);
    return list_folder(&state, album->descriptor, ".", NULL);
}
