/* A crowd is two buckets of points so alike, beside the rest of the data, that the codes cannot
 * tell them apart: a tight clump, or one class on a scale of its own. Its whole rows are scanned
 * instead, as bytes. Other types are rounded to bytes for the purpose, on the crowd's own centre
 * and scale. */
#include "search/filters/cascade/cascade.h"

#include "frame/fit.h"
#include "frame/projection.h"

#include <string.h>

enum { PROBES = 32, MOST_ROUNDED_FEATURES = 16384, ROWS = 0, COLUMNS, SIDES };

/* A point whose codes are typically larger than this has mostly been clamped. */
enum { USUAL_CODE = 64 };

typedef struct ibc_crowd {
    ibc_candidate probes[PROBES]; /* some of its pairs */
    bool has_frame;               /* and the columns' codes in it */
    float per_unit;
    ibc_moments moments[SIDES][IBC_BUCKET_ROWS];
    float slacks[SIDES][IBC_BUCKET_ROWS];
    uint32_t outside[SIDES][IBC_BUCKET_LEAVES];
    _Alignas(64) uint8_t scan[]; /* and then the centre's values, and both sides' codes */
} crowd;

static bool rounds(const ibc_plan *plan)
{
    return plan->storage.type != IBC_STORED_BYTES;
}

static ibc_code_form form_of(const ibc_plan *plan, float per_unit)
{
    return (ibc_code_form){plan->kernel->bytes, plan->storage.features, per_unit};
}

bool ibc_can_search_crowds(const ibc_plan *plan)
{
    return !rounds(plan) || plan->storage.features <= MOST_ROUNDED_FEATURES;
}

double ibc_cost_in_crowd(const ibc_plan *plan)
{
    double rounding = (200 + 1.5 * (double)plan->storage.features) / IBC_BUCKET_ROWS;
    return ibc_cost_of_scan(plan->kernel->bytes, plan->storage.features) + rounds(plan) * rounding;
}

int64_t ibc_crowd_bytes(const ibc_plan *plan)
{
    if (!ibc_can_search_crowds(plan))
        return sizeof(crowd);
    int64_t feature_bytes = rounds(plan) * (int64_t)(sizeof(double) + SIDES * IBC_BUCKET_ROWS);
    return (int64_t)sizeof(crowd) + ibc_scan_space_bytes(form_of(plan, 1)) +
           plan->storage.features * feature_bytes + IBC_OVERREAD_BYTES;
}

crowd *ibc_crowd_start(void *memory)
{
    crowd *c = memory;
    c->has_frame = false;
    return c;
}

/* A few pairs go down the levels, to learn what all would cost. */
bool ibc_is_crowd(ibc_worker *worker, const ibc_candidate *pairs, int count)
{
    enum { LEAST_PAIRS = 256, LEVEL_CYCLES = 40 };
    if (count < LEAST_PAIRS || !worker->rows.block->values || !worker->columns.block->values ||
        !ibc_can_search_crowds(worker->plan))
        return false;
    const ibc_cascade *cascade = worker->plan->parameters;
    ibc_cascade_space *space = worker->space;
    double exact = ibc_cost_of_exact(worker->plan) + worker->plan->frame.axes / 5.0;
    double limit = 2 * ibc_cost_in_crowd(worker->plan) * IBC_LEAF_ROWS * IBC_BUCKET_ROWS / count;
    if (LEVEL_CYCLES + exact < limit)
        return false;
    ibc_candidate probes[PROBES + IBC_LIST_EXCESS];
    for (int i = 0; i < PROBES; i++)
        probes[i] = space->crowd->probes[i] = pairs[i * (count - 1) / (PROBES - 1)];
    space->descent.pairs = probes;
    space->descent.count = PROBES;
    ibc_descend(worker, worker->rows.reaches, worker->columns.reaches, cascade->levels - 1, 0,
                &space->descent);
    int blind = 0;
    for (int i = 0; i < space->descent.count; i++) {
        float reach = ibc_worker_reach(worker, probes[i].row, probes[i].column);
        blind += isfinite(reach) && sqrtf(space->descent.bounds[i]) - ibc_descent_slack(worker) <
                                        IBC_BLIND_SHARE * reach;
    }
    return blind >= PROBES / 4 && LEVEL_CYCLES + exact * blind / PROBES > limit;
}

/* A plan with the crowd's centre. */
static ibc_plan local_plan(const ibc_worker *worker, crowd *c)
{
    ibc_plan plan = *worker->plan;
    plan.frame.center = (double *)(c->scan + ibc_scan_space_bytes(form_of(&plan, 1)));
    return plan;
}

/* The columns' codes serve again, unless this is another crowd among the same columns. */
static bool has_frame_for_probes(const crowd *c)
{
    int outside = 0;
    for (int i = 0; c->has_frame && i < PROBES; i++)
        outside += c->outside[COLUMNS][c->probes[i].column / IBC_LEAF_ROWS] >>
                       c->probes[i].column % IBC_LEAF_ROWS &
                   1;
    return c->has_frame && outside < PROBES / 2;
}

static void fit_frame(const ibc_worker *worker, crowd *c, const ibc_plan *local)
{
    const uint8_t *rows[PROBES];
    for (int i = 0; i < PROBES; i++)
        rows[i] = ibc_side_values(&worker->columns, c->probes[i].column);
    ibc_frame_center_on_medians(&local->frame, rows, PROBES);
    c->per_unit =
        (float)(INT8_MAX /
                (1.5 * fmax(ibc_frame_extreme(&local->frame, rows, PROBES, 0.5), 0x1p-50)));
}

static ibc_bucket_codes encode_side(const ibc_plan *local, crowd *c, const ibc_side *side,
                                    int which)
{
    int64_t features = local->storage.features;
    uint8_t *codes =
        (uint8_t *)(local->frame.center + features) + features * which * IBC_BUCKET_ROWS;
    memset(c->outside[which], 0, sizeof c->outside[which]);
    for (int i = 0; i < side->count; i++) {
        const uint8_t *row = ibc_side_values(side, i);
        if (!rounds(local)) {
            c->moments[which][i] = ibc_moments_of(local, row, features);
            continue;
        }
        c->slacks[which][i] =
            ibc_quantize_row(&local->frame, row, c->per_unit, codes + i * features);
        ibc_moments own = c->moments[which][i] =
            ibc_moments_of(local, codes + i * features, features);
        int64_t about_middle = own.squares - 256 * own.sum + features * 128 * 128;
        c->outside[which][i / IBC_LEAF_ROWS] |=
            (uint32_t)(about_middle > features * USUAL_CODE * USUAL_CODE) << i % IBC_LEAF_ROWS;
    }
    if (!rounds(local))
        return ibc_rows_as_codes(side, c->moments[which]);
    return (ibc_bucket_codes){codes,
                              features,
                              NULL,
                              c->moments[which],
                              c->slacks[which],
                              .slack = ibc_largest_slack(c->slacks[which], side->count)};
}

void ibc_search_crowd(ibc_worker *worker, uint32_t *other_rows, uint32_t *other_columns)
{
    crowd *c = ((ibc_cascade_space *)worker->space)->crowd;
    ibc_scan_space *scan = (ibc_scan_space *)c->scan;
    ibc_plan local = local_plan(worker, c);
    if (!has_frame_for_probes(c)) {
        c->has_frame = true;
        c->per_unit = (float)(1 / local.frame.gain);
        if (rounds(&local))
            fit_frame(worker, c, &local);
        ibc_scan_take_columns(scan, worker, form_of(&local, c->per_unit),
                              encode_side(&local, c, &worker->columns, COLUMNS));
    }
    ibc_bucket_codes rows = encode_side(&local, c, &worker->rows, ROWS);
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        worker->rows.left_out[leaf] |= other_rows[leaf] = c->outside[ROWS][leaf];
        worker->columns.left_out[leaf] |= other_columns[leaf] = c->outside[COLUMNS][leaf];
    }
    ibc_scan_search(scan, rows);
}
