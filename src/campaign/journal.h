/* Rank 0's account of a job. Results come in any order; each is saved as it comes, and they go to
 * the sink in the campaign's order. All calls are Local. */
#ifndef IBC_CAMPAIGN_JOURNAL_H
#define IBC_CAMPAIGN_JOURNAL_H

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
    bool stopped;
    ibc_status fault; /* of the job itself, such as a full disk: no more work is started */
    char fault_message[IBC_MESSAGE_BYTES];
} ibc_journal;

/* Enters the tasks that need no search. `journal` comes with its first four members set. Whatever
 * happens here or later, ibc_journal_close reports it. */
void ibc_journal_open(ibc_journal *journal, const char *output);

/* Enters the outcome of a search, and frees it. */
void ibc_journal_enter(ibc_journal *journal, ibc_record *outcome);

/* Saves the results that wait in the queue: all of them, or only if the search that rank 0 is about
 * to start may take long. */
void ibc_journal_save(ibc_journal *journal);
void ibc_journal_before_search(ibc_journal *journal, const ibc_record *search);

/* Keeps the first failure, with the latest message. */
void ibc_journal_note(ibc_journal *journal, ibc_status status);

static inline bool ibc_journal_halted(const ibc_journal *journal)
{
    return journal->stopped || journal->fault != IBC_OK;
}

/* Saves and gives out all that was finished, and returns the status of the whole job. */
ibc_status ibc_journal_close(ibc_journal *journal);

#endif
