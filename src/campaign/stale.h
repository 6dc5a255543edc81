/* What an earlier result can no longer claim once a task replaces some of its values. */
#ifndef IBC_CAMPAIGN_STALE_H
#define IBC_CAMPAIGN_STALE_H

#include "base/record.h"

#include <ibc/options.h>

/* Local. Removes from `result` all that depends on a value that `options` give anew. */
void ibc_drop_stale(ibc_record *result, const ibc_options *options);

#endif
