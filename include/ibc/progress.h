/* How long work reports on itself. */
#ifndef IBC_PROGRESS_H
#define IBC_PROGRESS_H

/* Called from the thread that called the library, perhaps very often. A phase goes from 0 to 1. */
typedef void (*ibc_progress_callback)(void *user, const char *phase, double fraction_done);

#endif
