/* All that one distributed search holds on a rank. */
#ifndef IBC_SEARCH_RING_RING_SEARCH_H
#define IBC_SEARCH_RING_RING_SEARCH_H

#include "dataset/shard.h"
#include "search/block/join.h"
#include "search/graph.h"
#include "search/ring/layout.h"

typedef struct {
    ibc_points *points;
    const ibc_team *team;
    ibc_goal goal;
    ibc_plan plan;
    ibc_layout layout;
    ibc_list_entry *lists; /* of this rank's rows */
    ibc_nearest nearest;
    ibc_joiner joiner;
    double waited_seconds;
    double resumed_share; /* of the work, which a checkpoint had done */
} ibc_hunt;

/* Collective. Sets the goal and has rank 0 choose the plan, for a data set of `point_count`
 * points of which hunt->points is all or a sample. */
ibc_status ibc_hunt_plan(ibc_hunt *hunt, const ibc_request *request, int64_t point_count);

/* Collective. The size of the job as it stands. */
ibc_job_size ibc_hunt_size(const ibc_hunt *hunt);

/* Collective. Rank 0 chooses for all, as ranks with other kernels would reckon memory otherwise. */
ibc_status ibc_hunt_lay_out(ibc_hunt *hunt, const ibc_job_size *size);

/* Local. Records the plan and the layout. */
void ibc_hunt_describe(const ibc_hunt *hunt, ibc_record *notes);

/* Local. Lets go of rows that are to be streamed, then starts the lists and nearest, empty. */
ibc_status ibc_hunt_start(ibc_hunt *hunt);

/* Local. Leaves the points alone. */
void ibc_hunt_release(ibc_hunt *hunt);

/* Collective. Takes every block past every other. */
ibc_status ibc_hunt_sweep(ibc_hunt *hunt);

/* Collective. Gives every rank the closest pairs and class margins that any has found. */
ibc_status ibc_hunt_share_nearest(ibc_hunt *hunt);

#endif
