/* A task's fingerprint: a digest of all that its result depends on. It is saved with the result,
 * and tells a job that resumes whether that result is still good. All calls are Local. */
#ifndef IBC_CAMPAIGN_FINGERPRINT_H
#define IBC_CAMPAIGN_FINGERPRINT_H

#include "campaign/campaign.h"

/* Builds a task of a divided campaign, with its fingerprint and position among its annotations.
 * Free the task even on failure. */
ibc_status ibc_campaign_open_task(ibc_campaign *campaign, int64_t position,
                                  ibc_campaign_task *task);

/* The position of the task of this part whose good result `saved` is, or -1. */
ibc_status ibc_campaign_match(ibc_campaign *campaign, const ibc_record *saved, int64_t *position);

#endif
