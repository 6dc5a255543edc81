/* Many tasks and sweeps in one job, from a campaign file. */
#ifndef IBC_CAMPAIGN_H
#define IBC_CAMPAIGN_H

#include <ibc/context.h>
#include <ibc/options.h>

/* Collective. Runs the campaign in the YAML file at `path`, as `ibc run` does. `options` are those
 * of the command "run", the same on every rank; NULL gives the defaults.
 *
 * On rank 0, `sink` (may be NULL) gets every task's result in the campaign's order, those kept by
 * "resume" too; with "dry-run" it gets the plan. A task that fails has the text `failure`, the
 * others finish, and the status is IBC_ERROR_INPUT. After a request to stop, what was finished is
 * saved and the status is IBC_STOPPED. */
IBC_API ibc_status ibc_run(ibc_context *context, const char *path, const ibc_options *options,
                           ibc_record_sink sink, void *user);

#endif
