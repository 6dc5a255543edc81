/* Making each task's result. All calls are Local. */
#ifndef IBC_CAMPAIGN_RESULT_H
#define IBC_CAMPAIGN_RESULT_H

#include "campaign/campaign.h"
#include "parallel/context.h"

/* `sources` are the measurement of a measured task, as its search gave it, or the results of a
 * combination's two members. A task that fails has a result too, with the text `failure`. */
ibc_status ibc_campaign_result(const ibc_context *context, ibc_campaign *campaign, int64_t position,
                               const ibc_record *const sources[2], ibc_record **result);

#endif
