/* Dealing small searches to groups of ranks as these come free. */
#ifndef IBC_CAMPAIGN_DEAL_H
#define IBC_CAMPAIGN_DEAL_H

#include "campaign/journal.h"
#include "campaign/plan.h"

/* Collective. Runs the plan's dealt searches. Rank 0 enters their outcomes in `journal`, which the
 * other ranks do not use. A failure means that none was started. */
ibc_status ibc_campaign_deal(ibc_context *context, const ibc_campaign_plan *plan,
                             const char *output, ibc_journal *journal);

#endif
