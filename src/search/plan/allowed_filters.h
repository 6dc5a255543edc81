/* The filters that --search and --kernel leave to the plan. */
#ifndef IBC_SEARCH_PLAN_ALLOWED_FILTERS_H
#define IBC_SEARCH_PLAN_ALLOWED_FILTERS_H

#include "parallel/execution.h"
#include "search/plan/plan.h"

/* Local. Takes a resolved execution. */
unsigned ibc_execution_filters(const ibc_team *team, const ibc_execution *execution,
                               const ibc_storage *storage);

#endif
