/* The combinations of a campaign, and the tasks that they name. */
#ifndef IBC_CAMPAIGN_LINKS_H
#define IBC_CAMPAIGN_LINKS_H

#include "campaign/campaign.h"

/* Local. Finds the members of each combination, and checks that they can be combined. */
ibc_status ibc_campaign_link(ibc_campaign *campaign);

#endif
