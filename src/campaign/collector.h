/* Gathers a job's results on rank 0. They come in any order; each is saved as it comes, and they go
 * to the sink in the campaign's order. All calls are Local. */
#ifndef IBC_CAMPAIGN_COLLECTOR_H
#define IBC_CAMPAIGN_COLLECTOR_H

#include "base/status.h"
#include "campaign/campaign.h"
#include "parallel/context.h"
#include "storage/results/results.h"

typedef struct {
    const ibc_context *context;
    ibc_campaign *campaign;
    ibc_record_sink sink; /* may be NULL */
    void *user;
    ibc_results_queue *queue; /* NULL if there is no results file */
    ibc_record **results;     /* by position, while they are needed */
    bool *finished;
    int64_t next_to_give;
    int64_t wanted_count;
    int64_t finished_count;
    int64_t failed_count;
    int64_t first_failed;
    ibc_status fault; /* of the job itself, such as a full disk: no more work is started */
    char fault_message[IBC_MESSAGE_BYTES];
} ibc_collector;

/* Enters the tasks that need no search. `collector` comes with its first four members set. Whatever
 * happens here or later, ibc_collector_close reports it. */
void ibc_collector_open(ibc_collector *collector, const char *output);

/* Enters the outcome of a search, and frees it. */
void ibc_collector_enter(ibc_collector *collector, ibc_record *outcome);

/* Saves the results that wait in the queue. */
void ibc_collector_save(ibc_collector *collector);

/* Keeps the first failure, with the latest message. */
void ibc_collector_note(ibc_collector *collector, ibc_status status);

/* Saves and gives out all that was finished, and returns the status of the whole job. */
ibc_status ibc_collector_close(ibc_collector *collector);

#endif
