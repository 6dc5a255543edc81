/* What a campaign would cost. */
#ifndef IBC_CAMPAIGN_DRY_RUN_H
#define IBC_CAMPAIGN_DRY_RUN_H

#include "campaign/plan.h"
#include "parallel/context.h"

/* Collective. Gives rank 0's sink the whole job's plan, and then each search's. Other ranks have
 * only the plan's counts. `part` is the text of the option, or NULL, and `sink` may be NULL. */
ibc_status ibc_campaign_dry_run(ibc_context *context, ibc_campaign *campaign,
                                const ibc_campaign_plan *plan, const char *part,
                                ibc_record_sink sink, void *user);

#endif
