/* The ranks that work together, and how they report to their caller. */
#ifndef IBC_CONTEXT_H
#define IBC_CONTEXT_H

#include <ibc/progress.h>
#include <ibc/status.h>
#include <mpi.h>

typedef struct ibc_context ibc_context;

/* Like a context's progress, it is called on rank 0 only, from the thread that called the library.
 */
typedef void (*ibc_notice_callback)(void *user, const char *text);

/* Collective. MPI must have been started, with MPI_THREAD_FUNNELED or more. The library works on
 * its own duplicate of `comm`. */
IBC_API ibc_status ibc_context_create(MPI_Comm comm, ibc_context **context);

/* Collective. The same for a communicator's Fortran handle, which mpi4py's py2f() gives too. */
IBC_API ibc_status ibc_context_create_fortran(MPI_Fint comm, ibc_context **context);

/* Local. A context of this process alone, which uses its cores as threads. It neither needs nor
 * starts MPI. */
IBC_API ibc_status ibc_context_create_local(ibc_context **context);

/* Collective. Call it before MPI_Finalize. Accepts NULL. */
IBC_API void ibc_context_free(ibc_context *context);

/* Local. */
IBC_API int ibc_context_rank(const ibc_context *context);
IBC_API int ibc_context_size(const ibc_context *context);

/* Local. By default, and with a NULL callback, nothing is reported. */
IBC_API void ibc_context_set_progress(ibc_context *context, ibc_progress_callback callback,
                                      void *user);
IBC_API void ibc_context_set_notice(ibc_context *context, ibc_notice_callback callback, void *user);

/* Collective. The command line that results record as their provenance; it is copied. */
IBC_API ibc_status ibc_context_set_command(ibc_context *context, const char *command_line);

/* Local, and safe in a signal handler or another thread. A request on any one rank makes the call
 * under way return IBC_STOPPED on all ranks. Work that has a checkpoint folder first saves its
 * state; other work is given up. The request also stops later calls, until it is cleared. */
IBC_API void ibc_context_request_stop(ibc_context *context);

/* Local. Lets the context's request also stop this thread's calls that take no context, such as
 * ibc_import and ibc_generality. Undo it with NULL before the context is freed. */
IBC_API void ibc_context_watch_stop(const ibc_context *context);

/* Local. Withdraws this rank's request. Call it only between calls. */
IBC_API void ibc_context_clear_stop(ibc_context *context);

#endif
