/* Chooses the filter with the least forecast cost, and fits no more than that takes. */
#include "search/plan/plan.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "search/filters/table.h"
#include "search/plan/frame.h"

#include <math.h>
#include <stdlib.h>

enum { SHORT_ROW_AXES = 190, SHORT_ROW_BYTES = 1500 };

static bool takes_part(const ibc_choice *choice, int index, ibc_fit fitted)
{
    return (choice->workload->allowed >> index & 1) && ibc_filter_at(index)->needs == fitted;
}

static void take_forecasts(ibc_choice *choice, ibc_fit fitted)
{
    for (int i = 0; ibc_filter_at(i); i++) {
        if (!takes_part(choice, i, fitted))
            continue;
        choice->plan->design.filter = i;
        choice->listing_cost = ibc_cost_of_listing(choice, ibc_filter_at(i)->screens);
        ibc_filter_at(i)->forecast(choice);
    }
}

/* More axes cost more to project on, and spare more of the exact distances. */
static int count_axes(const ibc_choice *choice)
{
    const ibc_storage *storage = &choice->plan->storage;
    int64_t axes = storage->row_bytes > SHORT_ROW_BYTES ? IBC_MAX_AXES : SHORT_ROW_AXES;
    axes =
        ibc_min(axes, choice->workload->basis_bytes / (storage->features * (int64_t)sizeof(float)));
    return (int)ibc_min(ibc_max(axes, 8), storage->features);
}

static bool basis_may_pay(const ibc_choice *choice)
{
    bool is_wanted = false;
    for (int i = 0; ibc_filter_at(i); i++)
        is_wanted |= takes_part(choice, i, IBC_FIT_BASIS);
    double fit_share = 5.0 * choice->fit_count / (double)choice->workload->points;
    double trial_cycles = 2e7 / (double)choice->workload->points;
    return is_wanted && choice->best_search_cost >
                            (1.5 + fit_share) * ibc_cost_of_projection(choice, count_axes(choice)) +
                                ibc_cost_per_pair(choice, trial_cycles);
}

static ibc_status weigh_filters(ibc_choice *choice)
{
    ibc_plan *plan = choice->plan;
    take_forecasts(choice, IBC_FIT_NOTHING);
    if (isfinite(choice->best_search_cost) && !basis_may_pay(choice))
        return IBC_OK;
    IBC_TRY(ibc_frame_fit_center(plan, choice->rows, choice->row_count));
    ibc_trial_measure(choice->trial, plan, choice->workload);
    take_forecasts(choice, IBC_FIT_CENTER);
    if (!basis_may_pay(choice))
        return IBC_OK;
    IBC_TRY(ibc_frame_fit_basis(plan, choice->rows, choice->fit_count, count_axes(choice),
                                choice->workload->threads));
    IBC_TRY(ibc_trial_project(choice->trial, plan));
    take_forecasts(choice, IBC_FIT_BASIS);
    return IBC_OK;
}

/* The trial's rows are kept from the fit, which would flatter them. */
static void split_sample(ibc_choice *choice)
{
    const ibc_workload *workload = choice->workload;
    int count = choice->row_count, held = (int)ibc_min(IBC_TRIAL_MAX_ROWS, (count + 2) / 3);
    int fit_place = 0, held_place = count - held;
    for (int64_t row = 0; row < count; row++) {
        bool is_held = (row + 1) * held / count > row * held / count;
        choice->rows[is_held ? held_place++ : fit_place++] =
            workload->sample + row * choice->plan->storage.row_bytes;
    }
    choice->fit_count = (int)ibc_max(fit_place, 1);
    choice->trial->rows = choice->rows + fit_place;
    choice->trial->count = held;
}

ibc_status ibc_plan_choose(ibc_plan *plan, const ibc_workload *workload)
{
    ibc_choice choice = {
        .plan = plan, .workload = workload, .row_count = (int)workload->sample_rows};
    choice.best.cycles_per_pair = choice.best_search_cost = INFINITY;
    choice.rows = ibc_allocate(choice.row_count, sizeof *choice.rows);
    choice.trial = ibc_trial_create(&plan->storage);
    plan->center = ibc_allocate(plan->storage.features, sizeof *plan->center);
    ibc_status status = IBC_ERROR_MEMORY;
    if (choice.rows && choice.trial && plan->center) {
        split_sample(&choice);
        status = weigh_filters(&choice);
    }
    plan->design = choice.best;
    plan->filter = ibc_filter_at(plan->design.filter);
    if (status == IBC_OK && plan->filter->adopt)
        plan->filter->adopt(&choice);
    free(choice.rows);
    free(choice.trial);
    return status;
}

ibc_status ibc_plan_allocate(ibc_plan *plan)
{
    plan->filter = ibc_filter_at(plan->design.filter);
    plan->center = ibc_allocate(plan->storage.features, sizeof *plan->center);
    plan->basis = ibc_allocate(plan->design.axes * plan->storage.features, sizeof *plan->basis);
    return plan->center && plan->basis ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_plan_release(ibc_plan *plan)
{
    free(plan->center);
    free(plan->basis);
    plan->center = NULL;
    plan->basis = NULL;
}

void ibc_plan_describe(const ibc_plan *plan, ibc_record *notes)
{
    const ibc_filter *filter = plan->filter;
    ibc_record_set_text(notes, "kernel",
                        filter->named_as_kernel ? filter->name : plan->kernel->name);
    ibc_record_set_text(notes, "search", filter->screens ? "screened" : "full");
    ibc_record_set_text(notes, "filter", filter->name);
    if (filter->screens)
        ibc_record_set_integer(notes, "axes", plan->design.axes);
    if (filter->describe)
        filter->describe(&plan->design, notes);
}
