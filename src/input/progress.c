#include "input/progress.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

void ibc_progress_tell(const ibc_progress *progress, const char *action, const char *path,
                       int64_t done, int64_t total)
{
    if (!progress->callback)
        return;
    const char *slash = strrchr(path, '/');
    char phase[2 * NAME_MAX];
    snprintf(phase, sizeof phase, "%s %s", action, slash && slash[1] ? slash + 1 : path);
    progress->callback(progress->user, phase, done < total ? (double)done / (double)total : 1);
}
