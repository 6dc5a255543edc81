/* A tree of boxes, over a few principal components or over the columns themselves. */
#include "search/indexed/tree.h"
#include "search/plan/choice.h"

/* The share of all pairs that only the rounding of their coordinates lets through. On the columns
 * themselves, that takes every column to be coarse. */
static double share_by_rounding(const ibc_trial *trial, const ibc_plan *plan)
{
    int passed = 0;
    for (int query = 0; query < trial->queries; query++) {
        int row = ibc_trial_query_row(trial, query);
        float slack = (float)(ibc_tree_error(plan) * sqrt(trial->squares[row]));
        if (plan->frame.keeps_columns) {
            float values[IBC_TREE_MAX_AXES];
            ibc_frame_center(&plan->frame, trial->sample.rows[row], 0, plan->frame.axes, values);
            slack = INFINITY;
            for (int axis = 0; axis < plan->frame.axes; axis++)
                slack = fminf(slack, ibc_column_error(plan, values[axis]));
        }
        for (int other = 0; other < trial->count; other++)
            passed +=
                trial->distances[query][other] > 0 && trial->distances[query][other] < 2 * slack;
    }
    return ibc_trial_share(trial, passed);
}

/* `lost` is what the axes leave out of a row, as a share of its reach. */
static void offer(ibc_choice *choice, const ibc_plan *plan, double lost)
{
    const ibc_trial *trial = choice->trial;
    int axes = plan->frame.axes;
    double points = (double)choice->workload->points, exact = ibc_cost_of_exact(plan);
    /* Among more points, fewer lie at the edge of the data, where there are few leaves to visit. */
    double growth = fmin(pow(points / 4e5, 0.2), 3);
    double leaves =
        fmin(points / IBC_LEAF_ROWS, 2 * growth * pow(1.78, fmin(trial->dimension, 64)));
    double settled =
        (10 + 3.0 * choice->workload->k) * pow(1 + 8 * lost * lost, trial->dimension / 2);
    double cycles = leaves * (45 + (plan->frame.keeps_columns ? 12.0 : 9.0) * axes) +
                    fmin(settled, points) * exact;
    ibc_choice_offer(choice, plan,
                     ibc_cost_per_pair(choice, cycles) +
                         4 * share_by_rounding(trial, plan) * exact +
                         ibc_cost_of_encoding(choice, axes, axes * (int64_t)sizeof(float)));
}

/* A tree serves where a few axes hold nearly everything, since it has no residual. A rotation
 * spreads the rounding of the largest column over all the axes, which the columns avoid. */
static void forecast(ibc_choice *choice)
{
    const ibc_trial *trial = choice->trial;
    ibc_plan plan = *choice->plan;
    int most = (int)ibc_min(plan.frame.axes, IBC_TREE_MAX_AXES), axes = 1;
    while (axes < most && ibc_trial_residual(trial, axes) > 0.15 * trial->typical_reach)
        axes++;
    plan.frame.axes = axes;
    offer(choice, &plan,
          axes == plan.storage.features ? 0
                                        : ibc_trial_residual(trial, axes) / trial->typical_reach);
    plan.frame.axes = (int)plan.storage.features;
    plan.frame.keeps_columns = true;
    if (plan.storage.features <= IBC_TREE_MAX_AXES)
        offer(choice, &plan, 0);
}

static void describe(const ibc_plan *plan, ibc_record *notes)
{
    ibc_record_set_text(notes, "basis", plan->frame.keeps_columns ? "columns" : "fitted");
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    arrays[0] = (ibc_block_array){IBC_COORDINATES, plan->frame.axes * (int64_t)sizeof(float)};
}

const ibc_filter ibc_filter_tree = {
    .name = "tree",
    .driver = &ibc_indexed_driver,
    .screens = true,
    .uses_blas = true,
    .named_as_kernel = true,
    .needs = IBC_FIT_BASIS,
    .forecast = forecast,
    .describe = describe,
    .declare_arrays = declare_arrays,
    .bound_bucket = ibc_tree_bound_bucket,
};
