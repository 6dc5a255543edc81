/* Outcomes of calls. The library neither prints nor exits. */
#ifndef IBC_STATUS_H
#define IBC_STATUS_H

#ifdef __cplusplus
#define IBC_API extern "C" __attribute__((visibility("default")))
#else
#define IBC_API extern __attribute__((visibility("default")))
#endif

/* Later releases may add values: treat an unknown one as a failure. */
typedef enum {
    IBC_OK = 0,
    IBC_ERROR_INPUT = 1,  /* the data or a file is at fault */
    IBC_ERROR_USAGE = 2,  /* an option or argument is at fault */
    IBC_ERROR_SYSTEM = 3, /* the machine or a library failed */
    IBC_ERROR_MEMORY = 4,
    IBC_STOPPED = 5 /* stopped on request, with any checkpoint saved */
} ibc_status;

/* Local. The place, cause and remedy of this thread's latest failure. */
IBC_API const char *ibc_error_message(void);

#endif
