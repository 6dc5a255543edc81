/* Raising failures. */
#ifndef IBC_BASE_STATUS_H
#define IBC_BASE_STATUS_H

#include <ibc/status.h>

enum { IBC_MESSAGE_BYTES = 4096 };

/* Sets this thread's message. The arguments may include ibc_error_message(), to add context. */
void ibc_set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A macro, so that static analysis sees which status is returned. */
#define IBC_FAIL(status, ...) (ibc_set_message(__VA_ARGS__), (status))

/* Returns from the calling function if `call` fails. */
#define IBC_TRY(call)                                                                              \
    do {                                                                                           \
        ibc_status try_status = (call);                                                            \
        if (try_status != IBC_OK)                                                                  \
            return try_status;                                                                     \
    } while (0)

#endif
