/* A dry run: how a measurement would go, with no search. */
#ifndef IBC_MEASURE_PLAN_H
#define IBC_MEASURE_PLAN_H

#include "measure/settings.h"

/* Collective. Only rank 0's plan is complete. */
ibc_status ibc_measurement_plan(const ibc_team *team, const ibc_origin *origin,
                                const ibc_options *options, ibc_record **plan);

#endif
