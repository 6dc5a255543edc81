/* Chooses the filter with the least forecast cost, and fits no more than that takes. */
#include "search/plan/planner.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "frame/fit.h"
#include "search/filters/table.h"
#include "search/plan/choice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHORT_ROW_AXES = 192, SHORT_ROW_BYTES = 1500, LEAST_IMAGE_FEATURES = 256 };
enum { LEAST_TRIAL_ROWS = 96, TRIAL_VALUES = 5 << 20 };

static const ibc_team *team_of(const ibc_choice *choice)
{
    return choice->workload->sample.team;
}

static bool decides(const ibc_choice *choice)
{
    return team_of(choice)->rank == 0;
}

/* Collective. What rank 0 has decided. */
static int decided(const ibc_choice *choice, int value)
{
    ibc_team_broadcast(team_of(choice), &value, sizeof value, 0);
    return value;
}

/* Collective. Gives every rank the shape and the centre of rank 0's frame. */
static void share_frame(const ibc_choice *choice)
{
    ibc_frame *frame = &choice->plan->frame;
    ibc_team_broadcast(team_of(choice), frame, IBC_FRAME_SHAPE_BYTES, 0);
    ibc_team_broadcast(team_of(choice), frame->center,
                       frame->storage->features * (int64_t)sizeof *frame->center, 0);
}

static bool takes_part(const ibc_choice *choice, int index, ibc_fit fitted, bool is_unusual)
{
    const ibc_filter *filter = ibc_filter_at(index);
    return (choice->workload->allowed >> index & 1) && filter->needs == fitted &&
           (!is_unusual || filter->takes_any_basis);
}

static bool is_basis_wanted(const ibc_choice *choice, bool is_unusual)
{
    bool is_wanted = false;
    for (int i = 0; ibc_filter_at(i); i++)
        is_wanted |= takes_part(choice, i, IBC_FIT_BASIS, is_unusual);
    return is_wanted;
}

static void take_forecasts(ibc_choice *choice, ibc_fit fitted)
{
    bool is_unusual = fitted == IBC_FIT_BASIS && choice->plan->frame.image.lines;
    for (int i = 0; decides(choice) && ibc_filter_at(i); i++) {
        if (!takes_part(choice, i, fitted, is_unusual))
            continue;
        choice->filter = i;
        choice->parameter_bytes = ibc_filter_at(i)->parameter_bytes;
        choice->listing_cost =
            ibc_cost_of_listing(choice, ibc_filter_at(i)->screens, ibc_cost_of_exact(choice->plan));
        ibc_filter_at(i)->forecast(choice);
    }
}

static int64_t most_axes(const ibc_choice *choice)
{
    int64_t features = choice->plan->storage.features;
    return ibc_min(ibc_max(choice->workload->basis_bytes / (features * (int64_t)sizeof(float)), 8),
                   features);
}

/* The eigenvectors are found on one thread, while the others wait. */
static double cost_of_fitting(const ibc_choice *choice, int axes)
{
    double features = (double)choice->plan->storage.features, cube = pow(axes, 3);
    double workers = choice->fit.threads * team_of(choice)->size;
    bool is_complete = axes == features;
    double products = features * axes *
                      (choice->fit.count * (is_complete ? 0.6 : 4) + axes * (is_complete ? 1 : 5));
    double cycles = 2e7 + products / ibc_blas_products_per_cycle() +
                    fmin(workers, 4) * cube * (is_complete ? 0.35 : 1);
    return ibc_cost_per_pair(choice, cycles / (double)choice->workload->points);
}

/* More axes cost more to fit, and spare more of the exact distances. */
static int count_axes(const ibc_choice *choice)
{
    const ibc_storage *storage = &choice->plan->storage;
    int most = (int)ibc_min(most_axes(choice), IBC_MAX_FITTED_AXES);
    int usual = (int)ibc_min(
        ibc_settling_bytes(storage) > SHORT_ROW_BYTES ? IBC_USUAL_AXES : SHORT_ROW_AXES, most);
    double bearable = fmax(cost_of_fitting(choice, usual),
                           ibc_storage_has_range(storage) * choice->best_search_cost / 10);
    /* Finding all the axes takes about eight times their memory. */
    bool has_room = most == storage->features &&
                    8LL * most * most * (int64_t)sizeof(float) <= choice->workload->basis_bytes;
    return has_room && cost_of_fitting(choice, most) <= bearable ? most : usual;
}

/* Beside cosines, fitted axes could save only a part of the search. */
static bool basis_may_pay(const ibc_choice *choice)
{
    double saving = choice->best_search_cost / (choice->best.frame.image.lines ? 2.5 : 1);
    int axes = count_axes(choice);
    return is_basis_wanted(choice, false) &&
           saving > 2 * cost_of_fitting(choice, axes) +
                        1.5 * ibc_cost_of_projection(choice, (int)ibc_min(axes, IBC_USUAL_AXES));
}

static bool cosines_may_pay(const ibc_choice *choice)
{
    double trial_cycles =
        300.0 * (double)choice->plan->storage.features * 25 / (double)choice->workload->points;
    return is_basis_wanted(choice, true) &&
           choice->plan->storage.features >= LEAST_IMAGE_FEATURES &&
           choice->best_search_cost > 4 + 2 * ibc_cost_of_cosines(choice, IBC_USUAL_AXES) +
                                          ibc_cost_per_pair(choice, trial_cycles);
}

static ibc_status weigh_basis(ibc_choice *choice)
{
    ibc_plan *plan = choice->plan;
    share_frame(choice);
    ibc_team_broadcast(team_of(choice), plan->frame.basis, ibc_frame_basis_bytes(&plan->frame), 0);
    IBC_TRY(ibc_trial_project(choice->trial, plan));
    take_forecasts(choice, IBC_FIT_BASIS);
    return IBC_OK;
}

/* The codes may take half as long to read as the rows. */
static ibc_status weigh_cosines(ibc_choice *choice)
{
    ibc_plan *plan = choice->plan;
    if (decides(choice))
        plan->frame.image = ibc_frame_find_image(&plan->frame, choice->rows, choice->row_count);
    ibc_team_broadcast(team_of(choice), &plan->frame.image, sizeof plan->frame.image, 0);
    if (!plan->frame.image.lines)
        return IBC_OK;
    int axes =
        (int)ibc_min(ibc_max(ibc_settling_bytes(&plan->storage) / 2, IBC_USUAL_AXES), IBC_MAX_AXES);
    IBC_TRY(ibc_frame_fit_order(&plan->frame, &choice->fit, axes));
    IBC_TRY(weigh_basis(choice));
    plan->frame.image = (ibc_image_layout){0};
    plan->frame.axes = 0;
    return IBC_OK;
}

/* Where the usual basis leaves much to be settled, doubling it about halves that. */
static int count_deep_axes(const ibc_choice *choice)
{
    int axes = choice->plan->frame.axes;
    if (axes != IBC_USUAL_AXES || choice->best.frame.image.lines || !is_basis_wanted(choice, true))
        return 0;
    int64_t most =
        ibc_min(ibc_min(IBC_MAX_FITTED_AXES, most_axes(choice)),
                ibc_min(choice->fit.count, ibc_settling_bytes(&choice->plan->storage) / 4));
    double scanning =
        1.5 * ibc_cost_of_scan(choice->plan->kernel->sketches, axes); /* and sifting */
    double settling = choice->best_search_cost - ibc_cost_of_projection(choice, axes) - scanning,
           least = 0.9 * choice->best_search_cost;
    int best = 0;
    for (int deeper = 2 * IBC_USUAL_AXES; deeper <= most; deeper *= 2) {
        double cost = scanning + fmax(settling, 0) * axes / deeper +
                      cost_of_fitting(choice, deeper) + ibc_cost_of_projection(choice, deeper);
        best = cost < least ? deeper : best;
        least = fmin(least, cost);
    }
    return best;
}

static ibc_status weigh_fitted_bases(ibc_choice *choice)
{
    IBC_TRY(ibc_frame_fit_basis(&choice->plan->frame, &choice->fit,
                                decided(choice, count_axes(choice))));
    IBC_TRY(weigh_basis(choice));
    int axes = decided(choice, count_deep_axes(choice));
    if (axes <= 0)
        return IBC_OK;
    if (ibc_filter_at(choice->best_filter)->screens) /* its basis is about to go */
        choice->best.cycles_per_pair = choice->best_search_cost = INFINITY;
    IBC_TRY(ibc_frame_fit_basis(&choice->plan->frame, &choice->fit, axes));
    return weigh_basis(choice);
}

static ibc_status weigh_filters(ibc_choice *choice)
{
    ibc_plan *plan = choice->plan;
    take_forecasts(choice, IBC_FIT_NOTHING);
    if (decided(choice, isfinite(choice->best_search_cost) && !basis_may_pay(choice) &&
                            !cosines_may_pay(choice)))
        return IBC_OK;
    if (decides(choice))
        ibc_frame_fit_center(&plan->frame, choice->rows, choice->row_count);
    share_frame(choice);
    IBC_TRY(ibc_trial_measure(choice->trial, plan, choice->workload));
    if (decided(choice, cosines_may_pay(choice)))
        IBC_TRY(weigh_cosines(choice));
    if (choice->best_search_cost > ibc_cost_of_scan(plan->kernel->bytes, plan->storage.features) ||
        !choice->best.frame.image.lines)
        take_forecasts(choice, IBC_FIT_CENTER);
    return decided(choice, basis_may_pay(choice)) ? weigh_fitted_bases(choice) : IBC_OK;
}

/* The trial's rows are kept from the fit, which would flatter them. Returns the trial's. */
static ibc_sample split_sample(ibc_choice *choice)
{
    const ibc_sample *all = &choice->workload->sample;
    int count = all->count,
        held =
            (int)ibc_min(ibc_min(IBC_TRIAL_MAX_ROWS, (count + 2) / 3),
                         ibc_max(LEAST_TRIAL_ROWS, TRIAL_VALUES / choice->plan->storage.features));
    int fit_place = 0, held_place = count - held;
    for (int64_t row = 0; row < count; row++) {
        bool is_held = (row + 1) * held / count > row * held / count;
        choice->rows[is_held ? held_place++ : fit_place++] = all->rows[row];
    }
    int first = all->own_first * held / count, end = all->own_end * held / count;
    choice->fit = (ibc_sample){all->team,
                               all->threads,
                               choice->rows,
                               (int)ibc_max(fit_place, 1),
                               all->own_first - first,
                               .own_end = all->own_end - end};
    return (ibc_sample){all->team, all->threads, choice->rows + fit_place,
                        held,      first,        .own_end = end};
}

/* Every rank has had the last basis that was fitted, of which a screen takes the leading axes. */
static void adopt_best(ibc_choice *choice)
{
    ibc_plan *plan = choice->plan;
    ibc_team_broadcast(team_of(choice), &choice->best, sizeof choice->best, 0);
    memcpy(&plan->frame, &choice->best.frame, IBC_FRAME_SHAPE_BYTES);
    plan->filter = ibc_filter_at(decided(choice, choice->best_filter));
    plan->row_need = choice->best.row_need;
    plan->cycles_per_pair = choice->best.cycles_per_pair;
    if (decides(choice) && plan->filter->adopt)
        plan->filter->adopt(choice);
    share_frame(choice);
    ibc_team_broadcast(team_of(choice), plan->parameters, (int64_t)plan->filter->parameter_bytes,
                       0);
}

static size_t most_parameter_bytes(void)
{
    size_t most = 0;
    for (int i = 0; ibc_filter_at(i); i++)
        most = most > ibc_filter_at(i)->parameter_bytes ? most : ibc_filter_at(i)->parameter_bytes;
    return most;
}

ibc_status ibc_plan_choose(ibc_plan *plan, const ibc_workload *workload)
{
    *plan = (ibc_plan){*workload->storage, workload->kernel,
                       .frame = {1, .storage = workload->storage, workload->kernel->routines}};
    ibc_choice choice = {.plan = plan, .workload = workload, .row_count = workload->sample.count};
    choice.best.cycles_per_pair = choice.best_search_cost = INFINITY;
    choice.rows = ibc_allocate(choice.row_count, sizeof *choice.rows);
    if (choice.rows)
        choice.trial = ibc_trial_create(&plan->storage, split_sample(&choice), workload->points);
    plan->frame.center = ibc_allocate(plan->storage.features, sizeof *plan->frame.center);
    plan->parameters = ibc_allocate(1, most_parameter_bytes());
    ibc_status status = ibc_agree(
        team_of(&choice),
        choice.trial && plan->frame.center && plan->parameters ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = weigh_filters(&choice);
    if (status == IBC_OK)
        adopt_best(&choice);
    free(choice.rows);
    ibc_trial_free(choice.trial);
    return status;
}

void ibc_plan_release(ibc_plan *plan)
{
    free(plan->parameters);
    free(plan->frame.center);
    free(plan->frame.basis);
    free(plan->frame.order);
    *plan = (ibc_plan){0};
}

void ibc_plan_describe(const ibc_plan *plan, ibc_record *notes)
{
    const ibc_filter *filter = plan->filter;
    ibc_record_set_text(notes, "kernel",
                        filter->named_as_kernel ? filter->name : plan->kernel->name);
    ibc_record_set_text(notes, "search", filter->screens ? "screened" : "full");
    ibc_record_set_text(notes, "filter", filter->name);
    if (filter->screens)
        ibc_record_set_integer(notes, "axes", plan->frame.axes);
    if (filter->describe)
        filter->describe(plan, notes);
}
