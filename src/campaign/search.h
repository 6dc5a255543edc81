/* One search of a campaign, and the results of all the tasks that it serves. */
#ifndef IBC_CAMPAIGN_SEARCH_H
#define IBC_CAMPAIGN_SEARCH_H

#include "campaign/plan.h"
#include "parallel/context.h"

/* Local. All that a group of ranks needs for one of the plan's searches, in a form that can be
 * sent. */
ibc_record *ibc_campaign_order(const ibc_campaign *campaign, const ibc_campaign_plan *plan,
                               int64_t index);

/* Collective. Gives rank 0 an outcome, which it must check with ibc_record_status; other ranks get
 * NULL. Under `results`, keyed by position, is each task's result or failure; `saved` has the
 * positions of those that are already in `output`. After a request to stop, tasks
 * may be left out, and all ranks have the request. */
ibc_record *ibc_campaign_search(ibc_context *context, const ibc_record *search, const char *output);

/* Collective. How the search would run on `plan_ranks` (0: the present number). */
ibc_status ibc_campaign_forecast(ibc_context *context, const ibc_record *search, int64_t plan_ranks,
                                 ibc_record **forecast);

/* Local. Makes `result` the record of a task that failed for this reason. */
void ibc_campaign_failure(const ibc_context *context, const ibc_record *annotations,
                          const char *reason, ibc_record *result);

#endif
