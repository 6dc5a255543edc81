#include "storage/temporary.h"

#include "base/memory.h"
#include "storage/atomic.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ibc_status ibc_temporary_create(const char *directory, char **path, int *descriptor)
{
    if (!directory)
        directory = getenv("TMPDIR");
    if (!directory || !directory[0])
        directory = "/tmp";
    *path = ibc_text_format("%s/ibc-temporary-XXXXXX", directory);
    if (!*path)
        return IBC_ERROR_MEMORY;
    int opened = mkostemp(*path, O_CLOEXEC);
    if (opened < 0) {
        ibc_set_message(
            "cannot make a temporary file in %s: %s; give another folder with --temp-dir",
            directory, strerror(errno));
        free(*path);
        *path = NULL;
        return IBC_ERROR_SYSTEM;
    }
    ibc_temporary_track(*path);
    if (descriptor)
        *descriptor = opened;
    else
        close(opened);
    return IBC_OK;
}

void ibc_temporary_remove(char *path)
{
    if (!path)
        return;
    unlink(path);
    ibc_temporary_forget(path);
    free(path);
}

ibc_status ibc_temporary_write(int descriptor, const char *path, const void *bytes, int64_t count)
{
    for (int64_t done = 0; done < count;) {
        ssize_t written = write(descriptor, (const char *)bytes + done, (size_t)(count - done));
        if (written < 0 && errno != EINTR)
            return IBC_FAIL(IBC_ERROR_SYSTEM,
                            "cannot write the temporary file %s: %s; give a folder with more room "
                            "with --temp-dir",
                            path, strerror(errno));
        done += written > 0 ? written : 0;
    }
    return IBC_OK;
}
