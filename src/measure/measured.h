/* The inside of a measurement: plain values, which measurement.c finds and record.c and save.c give
 * to the outside world. No step includes this file. */
#ifndef IBC_MEASURE_MEASURED_H
#define IBC_MEASURE_MEASURED_H

#include "measure/data.h"
#include "measure/dimension.h"
#include "measure/evidence/evidence.h"
#include "measure/groups.h"
#include "measure/margin.h"
#include "measure/measurement.h"
#include "measure/summary.h"
#include "measure/timing.h"

struct ibc_measurement {
    const ibc_team *team;
    ibc_measure_settings settings;
    ibc_task_data data; /* kept open for the names of its rows and classes */

    ibc_points *points;    /* only during the search */
    ibc_graph *graph;      /* after it, only if the neighbours are to be saved */
    int64_t *shard_starts; /* of the graph's rows: ranks + 1 entries */

    ibc_point_summary summary;
    ibc_margin margin;
    ibc_dimension *dimensions; /* one for each k */
    ibc_evidence evidence;
    ibc_groups groups;
    ibc_comparison test;
    ibc_timing timing;
    ibc_record *provenance;
};

#endif
