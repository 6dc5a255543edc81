/* Tells the caller how far a conversion has come. Local, and for the calling thread only. */
#ifndef IBC_INPUT_PROGRESS_H
#define IBC_INPUT_PROGRESS_H

#include <ibc/progress.h>
#include <stdint.h>

typedef struct {
    ibc_progress_callback callback; /* may be NULL */
    void *user;
} ibc_progress;

/* The phase is the action and the last part of the path, as "scanning train.csv". */
void ibc_progress_tell(const ibc_progress *progress, const char *action, const char *path,
                       int64_t done, int64_t total);

#endif
