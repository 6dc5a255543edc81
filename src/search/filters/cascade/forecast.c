/* Choosing a cascade's depths, and whether its pairs are settled at once or guessed and queued. */
#include "search/filters/cascade/cascade.h"

#include "frame/projection.h"

#include <string.h>

enum { TRIAL_NEIGHBORS = 3, OTHER_ROW_BYTES = 40 };

/* Guesses allow for what a sketch leaves out by the head's residual, so they need a short one. */
enum { GUESSING_SLOTS = 128, GUESS_CYCLES = 3000 /* to list, queue and recall a neighbour */ };

/* The numbers of axes that a cascade may have: each level's end, and some places between. */
static const int DEPTHS[] = {32,   IBC_HEAD_AXES, 128,  192,  256,  384,  512,         768,
                             1024, 1536,          2048, 3072, 4096, 6144, IBC_MAX_AXES};
enum { DEPTH_COUNT = IBC_COUNT_OF(DEPTHS) };

static bool is_tried(const ibc_plan *plan, int depth)
{
    return depth == 0 || (depth < DEPTH_COUNT && DEPTHS[depth - 1] < plan->frame.axes);
}

/* Counts a pair at each depth whose bound leaves it within the reach. */
static void try_pair(const ibc_trial *trial, const ibc_plan *plan, int query, int row, double reach,
                     int *passed)
{
    const ibc_cascade *cascade = plan->parameters;
    const float *a = ibc_trial_coordinates(trial, query), *b = ibc_trial_coordinates(trial, row);
    double sum = 0, in_level = 0, left_a = trial->squares[query], left_b = trial->squares[row];
    for (int i = 0, level = 0, axis = 0; is_tried(plan, i); axis = DEPTHS[i++]) {
        float gaps = 0, of_a = 0, of_b = 0;
        int end = (int)ibc_min(DEPTHS[i], plan->frame.axes);
#pragma omp simd reduction(+ : gaps, of_a, of_b)
        for (int f = axis; f < end; f++) {
            gaps += (a[f] - b[f]) * (a[f] - b[f]);
            of_a += a[f] * a[f];
            of_b += b[f] * b[f];
        }
        in_level += gaps;
        left_a -= of_a;
        left_b -= of_b;
        double length = fmax(0, sqrt(in_level) - ibc_level_slack(cascade, level));
        double rest = sqrt(fmax(left_a, 0)) - sqrt(fmax(left_b, 0));
        if (sum + length * length + rest * rest > reach * reach)
            return;
        passed[i]++;
        if (DEPTHS[i] == cascade->level_ends[level]) {
            sum += length * length;
            in_level = 0;
            level++;
        }
    }
}

/* Counts the pairs that each depth leaves within these reaches, and returns how many truly are. */
static int count_passes(const ibc_trial *trial, const ibc_plan *plan, const double *reaches,
                        int *passed)
{
    int within = 0;
    for (int query = 0; query < trial->queries; query++)
        for (int row = 0; row < trial->count; row++) {
            if (!ibc_trial_counts(trial, query, row))
                continue;
            within += trial->distances[query][row] <= reaches[query];
            try_pair(trial, plan, ibc_trial_query_row(trial, query), row, reaches[query], passed);
        }
    return within;
}

/* How many rows the deepest level leaves within a share of a query's reach. */
static int count_left(const ibc_trial *trial, const ibc_plan *plan, int query, double share)
{
    int passed[DEPTH_COUNT] = {0}, own = ibc_trial_query_row(trial, query), deepest = 0;
    double slack =
        2 * ibc_projection_error(&plan->frame, plan->frame.axes) * sqrt(trial->squares[own]);
    for (int row = 0; row < trial->count; row++)
        try_pair(trial, plan, own, row, share * trial->reaches[query] + slack, passed);
    while (is_tried(plan, deepest + 1))
        deepest++;
    return passed[deepest];
}

/* Sets aside the queries for which even the deepest level leaves very many pairs, as those will be
 * searched as crowds. Returns what that costs. A crowd of most of the pairs has no scale of its own
 * to gain by, and is left to the other filters. */
static double set_crowds_aside(ibc_trial *trial, const ibc_plan *plan)
{
    int crowded = 0;
    for (int query = 0; query < trial->queries; query++) {
        trial->is_set_aside[query] =
            count_left(trial, plan, query, IBC_BLIND_SHARE) > trial->count / 8 + 1;
        crowded += trial->is_set_aside[query] ? count_left(trial, plan, query, 1) : 0;
    }
    double share = (double)crowded / (trial->queries * trial->count);
    if (share <= 0.6)
        return 1.5 * ibc_cost_in_crowd(plan) * share;
    memset(trial->is_set_aside, 0, sizeof trial->is_set_aside);
    return 0;
}

/* The share of pairs that each depth leaves while reaches are falling. */
static void find_shares_at_once(const ibc_choice *choice, const ibc_plan *plan, double *shares)
{
    int passed[DEPTH_COUNT] = {0};
    count_passes(choice->trial, plan, choice->trial->reaches, passed);
    for (int i = 0; i < DEPTH_COUNT; i++)
        shares[i] = ibc_trial_share(choice->trial, passed[i]);
}

/* The same after guesses, when reaches are nearly final. The trial is too small to see it at the
 * true reaches, so it looks at wider ones: on photographs, the share that passes a bound goes as a
 * fixed power of the share that is truly within reach. */
static void find_shares_after_guesses(const ibc_choice *choice, const ibc_plan *plan,
                                      double *shares)
{
    const ibc_trial *trial = choice->trial;
    double reaches[IBC_TRIAL_QUERIES];
    for (int query = 0; query < trial->queries; query++)
        reaches[query] = ibc_trial_nearest(trial, query, TRIAL_NEIGHBORS) * (1 + 1e-4);
    int passed[DEPTH_COUNT] = {0}, within = count_passes(trial, plan, reaches, passed);
    double pairs = (double)trial->queries * trial->count + 2;
    double wanted =
        fmin(0.5, 1.2 * fmax(choice->workload->k, 1) / (double)choice->workload->points);
    double power = log(wanted) / log((within + 1) / pairs);
    for (int i = 0; i < DEPTH_COUNT; i++) {
        double share = pow((double)(ibc_max(passed[i], within) + 1) / pairs, power);
        shares[i] = share * (2 - share);
    }
}

/* Two buckets of a short level stay in the cache. */
static double cost_of_level(int bytes)
{
    return 16 + bytes / (bytes <= 512 ? 10.0 : 5.0);
}

/* What it costs to make codes of the plan's depth, and to settle the `share` of the pairs that they
 * leave. Where the rows do not fit in memory, but a queued cascade's codes do, its survivors' rows
 * are fetched. Otherwise the rows stream past in small blocks, whose reaches fall late. */
static double cost_at_depth(const ibc_choice *choice, const ibc_plan *plan, double descending,
                            double share)
{
    const ibc_workload *workload = choice->workload;
    bool queues = plan->row_need == IBC_NEEDS_ROWS_LATER, fits = workload->passes <= 1;
    int64_t row_bytes = plan->frame.axes + IBC_HEAD_AXES + GUESSING_SLOTS + OTHER_ROW_BYTES;
    bool fetches =
        !fits && queues && workload->can_fetch && row_bytes <= workload->spare_row_bytes * 3 / 2;
    double exact =
        queues ? ibc_cost_of_exact(plan) * (fetches ? 5 : 2) : ibc_cost_of_survivor(plan);
    return (descending + share * exact) * (fits || fetches ? 1 : 2) +
           ibc_cost_of_encoding(choice, plan->frame.axes, queues ? row_bytes * 2 / 3 : row_bytes);
}

/* Gives the plan the depth at which its levels and what they leave cost least, and returns that.
 * Every pair that passes the sketch pays for the head and the first level, so those are left out.
 */
static double choose_depth(const ibc_choice *choice, ibc_plan *plan, const double *shares)
{
    const ibc_cascade *cascade = plan->parameters;
    double least = INFINITY, descending = 0;
    int most = plan->frame.axes, best = most;
    for (int i = 0, level = 0, start = 0; is_tried(choice->plan, i); i++) {
        plan->frame.axes = (int)ibc_min(DEPTHS[i], most);
        double last = level > 1 ? shares[start] * cost_of_level(DEPTHS[i] - DEPTHS[start]) : 0;
        double cost = cost_at_depth(choice, plan, descending + last, shares[i]);
        if (cost < least) {
            least = cost;
            best = plan->frame.axes;
        }
        if (DEPTHS[i] == cascade->level_ends[level]) {
            descending += last;
            start = i;
            level++;
        }
    }
    plan->frame.axes = best;
    return least;
}

static float encode_trial_row(const ibc_trial *trial, const ibc_plan *plan, int row, uint8_t *codes)
{
    return ibc_encode_sketch(plan, ibc_trial_coordinates(trial, row), trial->squares[row], codes);
}

/* Offers ever deeper sketches, while they can still win. Each pair is scanned `scans` times. */
static void offer_sketches(ibc_choice *choice, const ibc_plan *plan, double scans, double settling)
{
    ibc_cascade *cascade = plan->parameters;
    int most = plan->row_need == IBC_NEEDS_ROWS_LATER ? GUESSING_SLOTS : IBC_MAX_SLOTS;
    double passing = 16 + fmin(plan->frame.axes, IBC_USUAL_AXES) / 18;
    for (cascade->depth = 16; cascade->depth <= most;) {
        double scanning = ibc_cost_of_scan(plan->kernel->sketches, cascade->depth);
        if (settling + scans * scanning >= choice->best.cycles_per_pair - choice->listing_cost)
            break;
        ibc_sketch_lay_out(choice->trial, plan->frame.axes, cascade);
        double sifting = passing * ibc_trial_share_of_codes(choice->trial, plan, cascade->depth,
                                                            cascade->per_unit, encode_trial_row);
        ibc_choice_offer(choice, plan, settling + scans * (scanning + sifting));
        if (cascade->sketch_axes == plan->frame.axes)
            break;
        cascade->depth += cascade->depth < 64 ? 16 : cascade->depth < 256 ? 32 : 64;
    }
}

static void offer(ibc_choice *choice, ibc_row_need row_need)
{
    bool queues = row_need == IBC_NEEDS_ROWS_LATER;
    ibc_plan plan = *choice->plan;
    ibc_cascade cascade = {.is_narrow = plan.kernel->sketches != plan.kernel->bytes};
    plan.parameters = &cascade;
    plan.row_need = row_need;
    ibc_levels_lay_out(choice->trial, plan.frame.axes, &cascade);
    bool holds_rows = !queues || choice->workload->passes <= 1 || !choice->workload->can_fetch;
    double shares[DEPTH_COUNT];
    double crowds =
        holds_rows && ibc_can_search_crowds(&plan) ? set_crowds_aside(choice->trial, &plan) : 0;
    (queues ? find_shares_after_guesses : find_shares_at_once)(choice, &plan, shares);
    double settling = crowds + choose_depth(choice, &plan, shares);
    ibc_levels_lay_out(choice->trial, plan.frame.axes, &cascade);
    double buckets = (double)choice->workload->points / IBC_BUCKET_ROWS;
    double scans = 1 + (queues ? 2 * fmin(1, ibc_guessed_buckets(buckets) / buckets) : 0);
    double guessing = ibc_cost_per_pair(choice, queues * GUESS_CYCLES *
                                                    fmin(choice->workload->k, IBC_MAX_GUESSES));
    offer_sketches(choice, &plan, scans, settling + guessing);
    memset(choice->trial->is_set_aside, 0, sizeof choice->trial->is_set_aside);
}

/* Cosines are tried only on long rows, for which a queue always pays. */
void ibc_cascade_forecast(ibc_choice *choice)
{
    if (!choice->plan->frame.image.lines && !choice->workload->queues_pairs)
        offer(choice, IBC_NEEDS_ROWS_AT_ONCE);
    offer(choice, IBC_NEEDS_ROWS_LATER);
}
