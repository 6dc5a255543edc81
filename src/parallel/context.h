/* The inside of a context. */
#ifndef IBC_PARALLEL_CONTEXT_H
#define IBC_PARALLEL_CONTEXT_H

#include "base/stop.h"
#include "parallel/team.h"

#include <ibc/context.h>
#include <ibc/options.h>

struct ibc_context {
    ibc_team team;
    char *command_line; /* may be NULL */
    ibc_progress_callback progress;
    void *progress_user;
    ibc_notice_callback notice;
    void *notice_user;
    volatile sig_atomic_t stop; /* read it through team.stop, which may be a parent's */
};

/* Collective. A context for the ranks that give the same `group` (from 0), in their present order.
 * It keeps the parent's cores, node_ranks, command line and stop request, and only the group of
 * the parent's rank 0 keeps the callbacks. Free it before the parent. */
ibc_status ibc_context_split(ibc_context *parent, int group, ibc_context **context);

/* Local. Starts a public call that gives up when asked to stop. A call with a checkpoint goes on
 * instead until its search can save. End the call by giving ibc_stop_watch what this returns. */
const ibc_stop *ibc_context_watch_call(const ibc_context *context, const ibc_options *options);

/* Local. Sets version, command, date, host, ranks and, under Slurm, slurm_job. With a NULL
 * context it sets what is known without one. */
void ibc_context_provenance(const ibc_context *context, ibc_record *provenance);

#endif
