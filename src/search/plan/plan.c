/* Chooses the filter with the least forecast cost, in processor cycles for each pair of rows. */
#include "search/plan/plan.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "search/plan/frame.h"
#include "search/plan/trial.h"

#include <math.h>
#include <stdlib.h>

static const double BLAS_PRODUCTS_PER_CYCLE = 13, SCAN_OVERHEAD = 0.25, INSERTION_CYCLES = 250;
static const double REACH_IN_CODES = 100; /* more would make the 16-bit scanner's scores wrap */
static const double CENTERING_AXES = 25;  /* centring a row costs as much as these would */
static const double SPREADS_IN_RANGE = 2.4;

enum { ONE_STAGE_AXES = 128, SHORT_ROW_AXES = 190, SHORT_ROW_BYTES = 1500, SKETCH_ROW_BYTES = 100 };

typedef struct {
    ibc_plan *plan;
    const ibc_workload *workload;
    const uint8_t **rows; /* those that the basis is fitted to, then the trial's */
    int row_count, fit_count;
    ibc_trial *trial;
    ibc_design best;
} planner;

static double exact_cost(const ibc_plan *plan)
{
    return 40 + (double)plan->storage.row_bytes / 8;
}

static double scan_cost(const ibc_scanner *scanner, int64_t depth)
{
    return (double)depth / scanner->products_per_cycle + SCAN_OVERHEAD;
}

static double per_pair(const planner *p, double cycles_per_row)
{
    return 2 * cycles_per_row / (double)p->workload->points;
}

static double projection_cost(const planner *p, int axes)
{
    return per_pair(p, (double)p->plan->storage.features * (axes + CENTERING_AXES) /
                           BLAS_PRODUCTS_PER_CYCLE);
}

static double encoding_cost(const planner *p, int axes, int64_t row_bytes)
{
    return projection_cost(p, axes) *
           (row_bytes > p->workload->spare_row_bytes ? p->workload->passes : 1);
}

/* Pairs met in no order enter a list about k ln n times. A screen meets the near ones first. */
static double listing_cost(const planner *p, ibc_filter filter)
{
    double insertions =
        p->workload->k * (ibc_filter_screens(filter) ? 3 : log((double)p->workload->points));
    return per_pair(p, insertions * (INSERTION_CYCLES + exact_cost(p->plan)));
}

static bool is_allowed(const ibc_workload *workload, ibc_filter filter)
{
    return workload->allowed >> filter & 1;
}

static void offer(planner *p, ibc_design design, ibc_filter filter, double cycles_per_pair)
{
    design.filter = filter;
    design.cycles_per_pair = cycles_per_pair + listing_cost(p, filter);
    if (is_allowed(p->workload, filter) && design.cycles_per_pair < p->best.cycles_per_pair)
        p->best = design;
}

static void offer_unframed_filters(planner *p)
{
    const ibc_storage *storage = &p->plan->storage;
    ibc_design plain = {.gain = 1, .per_unit = 1};
    offer(p, plain, IBC_FILTER_NONE, exact_cost(p->plan));
    if (storage->type == IBC_STORED_BYTES)
        offer(p, plain, IBC_FILTER_BYTES, scan_cost(p->plan->kernel->bytes, storage->features));
    if (ibc_storage_suits_bits(storage) && is_allowed(p->workload, IBC_FILTER_BITS)) {
        plain.gain = 1.0 / storage->two_value_gap;
        double set_bits = ibc_frame_fit_background(p->plan, p->rows, p->row_count);
        offer(p, plain, IBC_FILTER_BITS, 2.5 + set_bits / 130);
    }
}

/* Finer steps round less, but clamp more of the extreme values. */
static void offer_quantized(planner *p)
{
    static const float FINENESS[] = {1, 1.2F, 1.4F, 1.7F};
    ibc_plan candidate = *p->plan;
    candidate.design.filter = IBC_FILTER_QUANTIZED;
    double scanning = scan_cost(candidate.kernel->bytes, candidate.storage.features),
           least = INFINITY;
    for (int i = 0; i < IBC_COUNT_OF(FINENESS); i++) {
        candidate.design.per_unit = p->plan->design.per_unit * FINENESS[i];
        double settling = ibc_trial_share_of_codes(p->trial, &candidate) * exact_cost(&candidate);
        if (settling >= least)
            break;
        least = settling;
        offer(p, candidate.design, IBC_FILTER_QUANTIZED, scanning + settling);
    }
}

static void offer_full_filters(planner *p)
{
    const ibc_plan *plan = p->plan;
    if (plan->storage.type != IBC_STORED_BYTES && is_allowed(p->workload, IBC_FILTER_QUANTIZED))
        offer_quantized(p);
    offer(p, plan->design, IBC_FILTER_BLAS,
          (double)plan->storage.features / BLAS_PRODUCTS_PER_CYCLE + 2 +
              ibc_trial_share_within_reach(p->trial) * exact_cost(plan));
}

/* A residual that is small beside a row's reach adds more slack than it adds distance. */
static bool residual_helps(const ibc_trial *trial, int axes)
{
    return ibc_trial_residual(trial, axes) > fmax(0.03, 0.1 * trial->typical_reach);
}

/* The widest values take the even slots, which have the wider range. */
static void lay_out_sketch(const ibc_trial *trial, int depth, ibc_design *design)
{
    int half = depth / 2, used = 0, axis = 0;
    double even_spread = trial->spreads[0] / 2; /* the first axis may take four slots */
    double odd_spread = half - 4 < design->axes ? trial->spreads[half - 4] : 0;
    double unit = fmax(trial->typical_reach / REACH_IN_CODES,
                       SPREADS_IN_RANGE * fmax(even_spread / IBC_SKETCH_EVEN_LIMIT,
                                               0.7 * odd_spread / IBC_SKETCH_ODD_LIMIT));
    design->depth = depth;
    design->per_unit = (float)(1 / unit);
    ibc_slot slots[IBC_MAX_SLOTS] = {0};
    if (residual_helps(trial, (int)ibc_min(design->axes, depth)))
        slots[used++] = (ibc_slot){IBC_SLOT_RESIDUAL, 1};
    for (; axis < design->axes && used < depth; axis++) {
        double excess = SPREADS_IN_RANGE * trial->spreads[axis] / (IBC_SKETCH_EVEN_LIMIT * unit);
        int copies = used + 4 <= half ? (int)fmin(4, fmax(1, round(excess * excess))) : 1;
        for (int copy = 0; copy < copies; copy++)
            slots[used++] = (ibc_slot){axis, (float)((1 - 0x1p-20) / sqrt(copies))};
    }
    for (int i = 0; i < depth; i++)
        design->slots[i] = slots[i / 2 + i % 2 * half];
    design->sketch_axes = axis;
    design->residual_center = ibc_trial_residual(trial, axis);
}

/* Gives the candidate a fine sketch of `axes`, and returns what it costs to make and what it leaves
 * to be settled. */
static double try_fine_axes(const planner *p, int axes, ibc_plan *candidate)
{
    ibc_design *design = &candidate->design;
    int stages = axes < ONE_STAGE_AXES ? 1 : 2;
    design->axes = axes;
    design->fine_stage_depth = (int)ibc_round_up(ibc_divide_up(axes, stages) + 1, IBC_FINE_STEP);
    design->fine_depth = stages * design->fine_stage_depth;
    design->fine_residual = residual_helps(p->trial, axes);
    return ibc_trial_share_of_fine(p->trial, candidate) * exact_cost(candidate) +
           encoding_cost(p, axes, design->fine_depth * (int64_t)sizeof(int16_t) + SKETCH_ROW_BYTES);
}

static double choose_fine_axes(const planner *p, ibc_plan *candidate)
{
    static const int AXES[] = {31, 63, ONE_STAGE_AXES - 1, SHORT_ROW_AXES};
    int best = p->plan->design.axes;
    double least = try_fine_axes(p, best, candidate);
    for (int i = IBC_COUNT_OF(AXES) - 1; i >= 0; i--) {
        double cost = AXES[i] < best ? try_fine_axes(p, AXES[i], candidate) : INFINITY;
        if (cost < least) {
            least = cost;
            best = AXES[i];
        }
    }
    return try_fine_axes(p, best, candidate);
}

static void offer_sketches(planner *p)
{
    static const int DEPTHS[] = {16, 32, 48, 64, 96, IBC_MAX_SLOTS};
    ibc_plan candidate = *p->plan;
    ibc_design *design = &candidate.design;
    design->filter = IBC_FILTER_SKETCH;
    double settling = choose_fine_axes(p, &candidate);
    for (int i = 0; i < IBC_COUNT_OF(DEPTHS); i++) {
        double cost = settling + scan_cost(candidate.kernel->sketches, DEPTHS[i]);
        if (cost >= p->best.cycles_per_pair)
            break;
        lay_out_sketch(p->trial, DEPTHS[i], design);
        cost +=
            ibc_trial_share_of_codes(p->trial, &candidate) * (16 + design->fine_stage_depth / 7.0);
        offer(p, *design, IBC_FILTER_SKETCH, cost);
    }
}

/* A tree serves where a few axes hold nearly everything, since it has no residual. */
static void offer_tree(planner *p)
{
    ibc_design design = p->plan->design;
    int most = (int)ibc_min(design.axes, IBC_TREE_MAX_AXES);
    double negligible = 0.15 * p->trial->typical_reach, points = (double)p->workload->points;
    design.axes = 1;
    while (design.axes < most && ibc_trial_residual(p->trial, design.axes) > negligible)
        design.axes++;
    double lost = design.axes == p->plan->storage.features
                      ? 0
                      : ibc_trial_residual(p->trial, design.axes) / p->trial->typical_reach;
    double leaves = fmin(points / IBC_LEAF_ROWS, 2.5 * pow(1.7, fmin(p->trial->dimension, 64)));
    double settled =
        (10 + 3.0 * p->workload->k) * pow(1 + 8 * lost * lost, p->trial->dimension / 2);
    double cycles = leaves * (30 + 6.0 * design.axes) + fmin(settled, points) * exact_cost(p->plan);
    offer(p, design, IBC_FILTER_TREE,
          per_pair(p, cycles) +
              encoding_cost(p, design.axes, design.axes * (int64_t)sizeof(float)));
}

/* More axes cost more to project on, and spare more of the exact distances. */
static int count_axes(const planner *p)
{
    const ibc_storage *storage = &p->plan->storage;
    int64_t axes = storage->row_bytes > SHORT_ROW_BYTES ? IBC_MAX_AXES : SHORT_ROW_AXES;
    axes = ibc_min(axes, p->workload->basis_bytes / (storage->features * (int64_t)sizeof(float)));
    return (int)ibc_min(ibc_max(axes, 8), storage->features);
}

static bool screening_may_pay(const planner *p)
{
    if (!is_allowed(p->workload, IBC_FILTER_SKETCH) && !is_allowed(p->workload, IBC_FILTER_TREE))
        return false;
    double fit_share = 5.0 * p->fit_count / (double)p->workload->points;
    double trial_cycles = 2e7 / (double)p->workload->points;
    return p->best.cycles_per_pair - listing_cost(p, p->best.filter) >
           (1.5 + fit_share) * projection_cost(p, count_axes(p)) + per_pair(p, trial_cycles);
}

static ibc_status weigh_filters(planner *p)
{
    offer_unframed_filters(p);
    if (isfinite(p->best.cycles_per_pair) && !screening_may_pay(p))
        return IBC_OK;
    IBC_TRY(ibc_frame_fit_center(p->plan, p->rows, p->row_count));
    ibc_trial_measure(p->trial, p->plan, p->workload);
    offer_full_filters(p);
    if (screening_may_pay(p)) {
        IBC_TRY(ibc_frame_fit_basis(p->plan, p->rows, p->fit_count, count_axes(p),
                                    p->workload->threads));
        IBC_TRY(ibc_trial_project(p->trial, p->plan));
        offer_tree(p);
        offer_sketches(p);
    }
    if (p->best.filter == IBC_FILTER_BITS)
        ibc_frame_fit_background(p->plan, p->rows, p->row_count);
    return IBC_OK;
}

/* The trial's rows are kept from the fit, which would flatter them. */
static void split_sample(planner *p)
{
    const ibc_workload *workload = p->workload;
    int count = p->row_count, held = (int)ibc_min(IBC_TRIAL_MAX_ROWS, (count + 2) / 3);
    int fit_place = 0, held_place = count - held;
    for (int64_t row = 0; row < count; row++) {
        bool is_held = (row + 1) * held / count > row * held / count;
        p->rows[is_held ? held_place++ : fit_place++] =
            workload->sample + row * p->plan->storage.row_bytes;
    }
    p->fit_count = (int)ibc_max(fit_place, 1);
    p->trial->rows = p->rows + fit_place;
    p->trial->count = held;
}

ibc_status ibc_plan_choose(ibc_plan *plan, const ibc_workload *workload)
{
    planner p = {.plan = plan, .workload = workload, .row_count = (int)workload->sample_rows};
    p.best.cycles_per_pair = INFINITY;
    p.rows = ibc_allocate(p.row_count, sizeof *p.rows);
    p.trial = ibc_trial_create(&plan->storage);
    plan->center = ibc_allocate(plan->storage.features, sizeof *plan->center);
    ibc_status status = IBC_ERROR_MEMORY;
    if (p.rows && p.trial && plan->center) {
        split_sample(&p);
        status = weigh_filters(&p);
    }
    plan->design = p.best;
    free(p.rows);
    free(p.trial);
    return status;
}

ibc_status ibc_plan_allocate(ibc_plan *plan)
{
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

const char *ibc_filter_name(ibc_filter filter)
{
    static const char *const NAMES[] = {
        [IBC_FILTER_NONE] = "none", [IBC_FILTER_BYTES] = "bytes",
        [IBC_FILTER_BITS] = "bits", [IBC_FILTER_QUANTIZED] = "quantized",
        [IBC_FILTER_BLAS] = "blas", [IBC_FILTER_SKETCH] = "sketch",
        [IBC_FILTER_TREE] = "tree",
    };
    return NAMES[filter];
}
