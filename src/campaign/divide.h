/* Which tasks share a search, and which belong to this part of a job array. */
#ifndef IBC_CAMPAIGN_DIVIDE_H
#define IBC_CAMPAIGN_DIVIDE_H

#include "campaign/campaign.h"

typedef struct {
    int64_t index;
    int64_t count;
} ibc_campaign_part;

/* Local. Sets each task's `search`, `in_part` and, if this part measures it, `inputs`. */
ibc_status ibc_campaign_divide(ibc_campaign *campaign, ibc_campaign_part part);

#endif
