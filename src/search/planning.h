/* What the ranks decide together before a search: its plan and its layout. */
#ifndef IBC_SEARCH_PLANNING_H
#define IBC_SEARCH_PLANNING_H

#include "dataset/points.h"
#include "search/plan/planner.h"
#include "search/ranks/layout.h"

/* Local. Whether every rank can read any single row, and cheaply. */
bool ibc_can_fetch(const ibc_source *source, int ranks);

/* Collective. Plans for `point_count` points, of which `points` are all or a sample.
 * Only `seekers` of them have to meet all the others. */
ibc_status ibc_plan_together(const ibc_points *points, int k, int64_t point_count, int64_t seekers,
                             ibc_plan *plan);

/* Collective. Borrows from its arguments. */
ibc_job ibc_job_of(const ibc_points *points, const ibc_plan *plan, const ibc_goal *goal);

/* Collective. Rank 0 chooses for all, as ranks with other kernels would reckon memory otherwise. */
ibc_status ibc_lay_out_together(const ibc_team *team, const ibc_job *job, ibc_layout *layout);

/* Local. */
void ibc_describe_search(const ibc_plan *plan, const ibc_layout *layout, int threads,
                         ibc_record *notes);

#endif
