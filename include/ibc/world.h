/* For a program that leaves MPI to this library, as the `ibc` program does. All are Collective. */
#ifndef IBC_WORLD_H
#define IBC_WORLD_H

#include <ibc/context.h>

/* Starts MPI, which a process can do only once, and makes a context of all the ranks that were
 * launched. On failure MPI is not running. */
IBC_API ibc_status ibc_world_start(ibc_context **world);

/* The status of the lowest rank that failed, or IBC_OK. No rank returns before all have called. */
IBC_API ibc_status ibc_world_agree(const ibc_context *world, ibc_status status);

/* Frees the context and ends MPI. */
IBC_API void ibc_world_finish(ibc_context *world);

#endif
