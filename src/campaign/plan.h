/* What a job has to do of a campaign, and on which ranks. All calls are Local.
 *
 * A search is a record, so that it can be sent: `task` (the first that it serves), `data` (texts),
 * `bytes` (of the files), `identity` (a number that names its checkpoint), and under `tasks`, keyed
 * by position in the campaign, each task's `labels` and `settings`. */
#ifndef IBC_CAMPAIGN_PLAN_H
#define IBC_CAMPAIGN_PLAN_H

#include "campaign/campaign.h"

typedef struct {
    ibc_record **searches;
    int64_t search_count;
    int64_t dealt_count; /* the first searches go to groups of ranks; the others use all ranks */
    int64_t group_count;
} ibc_campaign_plan;

typedef struct {
    int64_t index;
    int64_t count;
} ibc_campaign_part;

/* Sets each task's `search`, `in_part` and, if this part needs it, `fingerprint` and
 * `inputs`. */
ibc_status ibc_campaign_divide(ibc_campaign *campaign, ibc_campaign_part part);

/* Sets `saved` on the tasks that the results file holds with the same fingerprint. */
ibc_status ibc_campaign_resume(ibc_campaign *campaign, const char *path);

/* Lists the searches still to do. Free the plan even on failure. */
ibc_status ibc_campaign_plan_make(const ibc_campaign *campaign, int ranks, ibc_campaign_plan *plan);
void ibc_campaign_plan_free(ibc_campaign_plan *plan);

#endif
