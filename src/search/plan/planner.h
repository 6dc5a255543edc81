/* Choosing a plan from a sample of the rows. */
#ifndef IBC_SEARCH_PLAN_PLANNER_H
#define IBC_SEARCH_PLAN_PLANNER_H

#include "base/record.h"
#include "frame/sample.h"
#include "search/core/plan.h"

/* The most axes of a first fit. More are fitted only where these leave much to be settled. */
enum { IBC_USUAL_AXES = 256 };

/* What a plan is chosen for. */
typedef struct {
    const ibc_storage *storage; /* which must outlive the plan */
    const ibc_kernel *kernel;
    unsigned allowed;  /* from ibc_filters_allowed */
    bool queues_pairs; /* as in ibc_execution */
    int64_t points;
    int64_t partners; /* how many of them a point is paired with, on average */
    int k;
    int64_t basis_bytes; /* the most that the basis may take */
    /* When rows are streamed, encodings larger than this for each row cannot be kept, and are made
     * `passes` times. Otherwise `passes` is 1. */
    int64_t spare_row_bytes;
    double passes;
    bool can_fetch;    /* as in ibc_job */
    ibc_sample sample; /* distinct rows from all over the data; at least one */
} ibc_workload;

/* Collective. The ranks share the work on the sample's rows. Rank 0 makes every decision, as other
 * ranks may have other kernels and memory. Release the plan even on failure. */
ibc_status ibc_plan_choose(ibc_plan *plan, const ibc_workload *workload);

void ibc_plan_release(ibc_plan *plan);

/* Records the kernel, the filter and its sizes. */
void ibc_plan_describe(const ibc_plan *plan, ibc_record *notes);

#endif
