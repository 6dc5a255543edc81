/* What a job has to do of a campaign, and on which ranks. All calls are Local. */
#ifndef IBC_CAMPAIGN_PLAN_H
#define IBC_CAMPAIGN_PLAN_H

#include "campaign/campaign.h"

typedef struct {
    int64_t first_task; /* of those still to do; the others follow through `next_tasks` */
    int64_t task_count;
    int64_t bytes; /* of its files */
} ibc_planned_search;

typedef struct {
    ibc_planned_search *searches;
    int64_t search_count;
    int64_t small_count; /* the first searches go to groups of ranks; the others use all ranks */
    int64_t group_count;
    int64_t *next_tasks; /* by position: the next task that the same search serves, or -1 */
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
