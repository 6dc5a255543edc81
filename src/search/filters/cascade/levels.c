/* Levels: a row's coordinates, cut into ever longer runs, and the length that each leaves out. */
#include "search/filters/cascade/cascade.h"

#include "frame/projection.h"

#include <string.h>

enum { FIRST_END = 256, LONGEST_LEVEL = IBC_MAX_AXES / 2 };

static const double SPREADS_IN_RANGE = 5;

static int level_start(const ibc_cascade *cascade, int level)
{
    return level ? cascade->level_ends[level - 1] : 0;
}

static int level_axes(const ibc_cascade *cascade, int level)
{
    return cascade->level_ends[level] - level_start(cascade, level);
}

/* A level's range suits the widest quarter of its axes. */
static float scale_level(const ibc_trial *trial, int first, int end)
{
    int count = (int)ibc_max(1, (ibc_min(end, trial->axes) - first) / 4);
    double squares = 0;
    for (int axis = first; axis < first + count; axis++)
        squares += trial->spreads[axis] * trial->spreads[axis] / count;
    return (float)(INT8_MAX / fmax(SPREADS_IN_RANGE * sqrt(squares), 0x1p-20));
}

void ibc_levels_lay_out(const ibc_trial *trial, int axes, ibc_cascade *cascade)
{
    cascade->levels = 1;
    cascade->level_ends[0] = (int)ibc_min(IBC_HEAD_AXES, ibc_round_up(axes, IBC_FINE_STEP));
    cascade->level_per_unit[0] = IBC_HEAD_PER_UNIT;
    for (int first = IBC_HEAD_AXES, end = FIRST_END; first < axes; first = end, end *= 2) {
        cascade->level_ends[cascade->levels] =
            (int)ibc_min(end, ibc_round_up(axes, IBC_LEVEL_STEP));
        cascade->level_per_unit[cascade->levels++] = scale_level(trial, first, end);
    }
}

int64_t ibc_level_bytes(const ibc_cascade *cascade, int level)
{
    return level_axes(cascade, level) * (int64_t)(level ? sizeof(int8_t) : sizeof(int16_t));
}

/* In codes, a length that few rows' rounding errors exceed. Any excess joins the row's slack. */
static float usual_error(int axes)
{
    return sqrtf((float)axes / 12) + 0.3F;
}

float ibc_level_slack(const ibc_cascade *cascade, int level)
{
    return 2 * usual_error(level_axes(cascade, level)) / cascade->level_per_unit[level];
}

/* Returns what the level adds to the row's slack. */
static double encode_level(const ibc_plan *plan, int level, const float *values, void *codes)
{
    const ibc_cascade *cascade = plan->parameters;
    const ibc_routines *routines = plan->kernel->routines;
    int axes = level_axes(cascade, level);
    float per_unit = cascade->level_per_unit[level];
    if (level == 0)
        return ibc_code_slack(0, routines->quantize_fine(values, per_unit, axes, codes), axes,
                              per_unit);
    float slack =
        ibc_code_slack(0, routines->quantize_level(values, per_unit, axes, codes), axes, per_unit);
    return fmax(0, slack - 0.5 * ibc_level_slack(cascade, level));
}

float ibc_encode_levels(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                        int64_t position)
{
    const ibc_cascade *cascade = plan->parameters;
    ibc_range *residuals = ibc_block_item(block, IBC_RESIDUALS, position);
    double error = ibc_projection_error(&plan->frame, plan->frame.axes), left = row->squares;
    double doubt = row->squares * (error * (2 + error) + 0x1p-20) + 0x1p-100;
    double slack = error * sqrt(row->squares);
    for (int level = 0; level < cascade->levels; level++) {
        int first = level_start(cascade, level), axes = level_axes(cascade, level);
        int held = plan->frame.axes - first;
        const float *values = row->coordinates + first;
        float padded[LONGEST_LEVEL];
        if (held < axes) {
            memset(padded, 0, (size_t)axes * sizeof(float));
            values = memcpy(padded, values, (size_t)held * sizeof(float));
        }
        slack += encode_level(plan, level, values,
                              ibc_block_item(block, IBC_FIRST_LEVEL + level, position));
        left -= plan->kernel->routines->sum_squares(values, axes);
        residuals[level] =
            (ibc_range){(float)sqrt(fmax(0, left - doubt)), (float)sqrt(fmax(0, left + doubt))};
    }
    return ibc_code_slack(slack, 0, 0, 1);
}

float ibc_head_residual(const ibc_plan *plan, const ibc_block *block, int64_t position)
{
    (void)plan;
    return ((const ibc_range *)ibc_block_item(block, IBC_RESIDUALS, position))->least;
}

static const void *items_of(const ibc_side *side, int array)
{
    return ibc_block_item(side->block, array, side->first);
}

static void sum_heads(const ibc_worker *worker, ibc_descent *d)
{
    uint32_t *squares = (uint32_t *)d->squares;
    worker->plan->kernel->routines->fine_distances(
        items_of(&worker->rows, IBC_FIRST_LEVEL), items_of(&worker->columns, IBC_FIRST_LEVEL),
        level_axes(worker->plan->parameters, 0), d->pairs, d->count, squares);
    int count = d->count;
#pragma omp simd
    for (int i = 0; i < count; i++)
        d->sums[i] =
            (float)(int32_t)(squares[i] / 2) * (2.0F / IBC_HEAD_PER_UNIT / IBC_HEAD_PER_UNIT);
}

/* The head is judged together with the next level. If it is the last, it is judged with a level of
 * no depth. */
void ibc_descend(const ibc_worker *worker, const float *row_reaches, const float *column_reaches,
                 int last, float unrelated, ibc_descent *descent)
{
    const ibc_cascade *cascade = worker->plan->parameters;
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    sum_heads(worker, descent);
    for (int i = last > 0; i <= last && descent->count > 0; i++) {
        ibc_level level = {.row_codes = items_of(rows, IBC_FIRST_LEVEL + i),
                           .column_codes = items_of(columns, IBC_FIRST_LEVEL + i),
                           .depth = i > 0 ? level_axes(cascade, i) : 0,
                           .unit = 1 / cascade->level_per_unit[i],
                           .level_slack = ibc_level_slack(cascade, i),
                           .point_slack = ibc_descent_slack(worker),
                           .row_residuals = (const ibc_range *)items_of(rows, IBC_RESIDUALS) + i,
                           .column_residuals =
                               (const ibc_range *)items_of(columns, IBC_RESIDUALS) + i,
                           .residual_stride = (size_t)cascade->levels,
                           .row_reaches = row_reaches,
                           .column_reaches = column_reaches,
                           .unrelated = unrelated};
        worker->plan->kernel->routines->descend_level(&level, descent);
    }
}
