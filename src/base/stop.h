/* Giving up work on request. A public call has its thread watch a flag, so that a long loop in any
 * layer can ask about it without being handed anything. All calls are Local. */
#ifndef IBC_BASE_STOP_H
#define IBC_BASE_STOP_H

#include "base/status.h"

#include <signal.h>

typedef volatile sig_atomic_t ibc_stop;

/* Has this thread watch `flag`, or nothing if it is NULL. Returns what it watched before. */
const ibc_stop *ibc_stop_watch(const ibc_stop *flag);

/* IBC_STOPPED if this thread's flag is set. Agree on it as on any other failure of one rank. */
ibc_status ibc_check_stop(void);

/* This thread's flag, for the other threads of a parallel region to poll. Never NULL. */
const ibc_stop *ibc_stop_flag(void);

#endif
