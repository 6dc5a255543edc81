/* Sketches: a row's leading coordinates as bytes for the scanner, and the boxes around them. */
#include "search/filters/cascade/cascade.h"

#include "base/quantile.h"
#include "frame/projection.h"

#include <string.h>

static const double SPREADS_IN_RANGE = 2.4;
static const double LEAST_REACH_IN_CODES = 100;

static double limit_of(const ibc_cascade *cascade, int slot)
{
    return !cascade->is_narrow ? INT8_MAX : slot % 2 ? IBC_SKETCH_ODD_LIMIT : IBC_SKETCH_EVEN_LIMIT;
}

/* On these axes, few pairs are farther apart. */
static double far_distance(const ibc_trial *trial, int axes)
{
    double squares[IBC_TRIAL_MAX_ROWS];
    for (int row = 0; row < trial->count; row++) {
        const float *a = ibc_trial_coordinates(trial, row);
        const float *b = ibc_trial_coordinates(trial, (row + 1 + row * row) % trial->count);
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (int axis = 0; axis < axes; axis++)
            sum += (a[axis] - b[axis]) * (a[axis] - b[axis]);
        squares[row] = sum;
    }
    return fmax(sqrt(ibc_quantile(squares, trial->count, 0.998)), 0x1p-45);
}

/* Rounding costs least with the finest step. But the values must stay in range, and in a narrow
 * sketch few distances may wrap. */
static double choose_unit(const ibc_trial *trial, int axes, const ibc_cascade *cascade)
{
    int half = cascade->depth / 2;
    double even_spread = trial->spreads[0] / 2; /* the first axis may take four slots */
    double odd_spread = half - 4 < axes ? trial->spreads[half - 4] : 0;
    double in_range = SPREADS_IN_RANGE * fmax(even_spread / limit_of(cascade, 0),
                                              0.7 * odd_spread / limit_of(cascade, 1));
    double unwrapped =
        fmin(trial->typical_reach / LEAST_REACH_IN_CODES,
             far_distance(trial, (int)ibc_min(axes, cascade->depth)) / sqrt(IBC_SKETCH_WRAP));
    return fmax(in_range, cascade->is_narrow ? unwrapped : unwrapped / 4);
}

/* In a narrow sketch the widest values take the even slots, which have the wider range. */
void ibc_sketch_lay_out(const ibc_trial *trial, int axes, ibc_cascade *cascade)
{
    int depth = cascade->depth, half = depth / 2, used = 0, axis = 0;
    double unit = choose_unit(trial, axes, cascade);
    cascade->per_unit = (float)(1 / unit);
    ibc_slot slots[IBC_MAX_SLOTS] = {0};
    if (ibc_trial_residual_helps(trial, (int)ibc_min(axes, depth)))
        slots[used++] = (ibc_slot){IBC_SLOT_RESIDUAL, 1};
    for (; axis < axes && used < depth; axis++) {
        double excess = SPREADS_IN_RANGE * trial->spreads[axis] / (limit_of(cascade, 0) * unit);
        int copies = used + 4 <= half ? (int)fmin(4, fmax(1, round(excess * excess))) : 1;
        for (int copy = 0; copy < copies; copy++)
            slots[used++] = (ibc_slot){axis, (float)((1 - 0x1p-20) / sqrt(copies))};
    }
    for (int i = 0; i < depth; i++)
        cascade->slots[i] = slots[cascade->is_narrow ? i / 2 + i % 2 * half : i];
    cascade->sketch_axes = axis;
    cascade->residual_center = ibc_trial_residual(trial, axis);
}

float ibc_encode_sketch(const ibc_plan *plan, const float *coordinates, double squares,
                        uint8_t *codes)
{
    const ibc_cascade *cascade = plan->parameters;
    double residual = ibc_residual_length(coordinates, cascade->sketch_axes, squares);
    float values[IBC_MAX_SLOTS] = {0}, limits[IBC_MAX_SLOTS] = {0};
    bool has_residual = false;
    for (int i = 0; i < cascade->depth; i++) {
        ibc_slot slot = cascade->slots[i];
        bool is_residual = slot.axis == IBC_SLOT_RESIDUAL;
        has_residual |= is_residual;
        values[i] = slot.weight * (is_residual ? (float)(residual - cascade->residual_center)
                                               : coordinates[slot.axis]);
        limits[i] = (float)limit_of(cascade, i);
    }
    float errors =
        plan->kernel->routines->quantize(values, cascade->per_unit, limits, cascade->depth, codes);
    double slack = ibc_projection_slack(&plan->frame, coordinates, cascade->sketch_axes, squares,
                                        has_residual ? residual : -1);
    return ibc_code_slack(slack, errors, cascade->depth, cascade->per_unit);
}

void ibc_sketch_finish_bucket(const ibc_plan *plan, ibc_block *block, int64_t first, int count)
{
    (void)plan;
    ibc_cascade_bucket *bucket = ibc_cascade_bucket_of(block, first / IBC_BUCKET_ROWS);
    ibc_box *boxes = bucket->boxes;
    int sums[IBC_BOX_CODES] = {0};
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        memset(boxes[leaf].low, UINT8_MAX, IBC_BOX_CODES);
        memset(boxes[leaf].high, 0, IBC_BOX_CODES);
    }
    for (int i = 0; i < count; i++) {
        const uint8_t *restrict codes = ibc_block_item(block, IBC_SKETCHES, first + i);
        ibc_box *box = &boxes[i / IBC_LEAF_ROWS];
        for (int f = 0; f < IBC_BOX_CODES; f++) {
            box->low[f] = codes[f] < box->low[f] ? codes[f] : box->low[f];
            box->high[f] = codes[f] > box->high[f] ? codes[f] : box->high[f];
            sums[f] += codes[f];
        }
    }
    for (int f = 0; f < IBC_BOX_CODES; f++)
        bucket->centroid[f] = (uint8_t)(sums[f] / count);
    bucket->sketch_slack =
        ibc_largest_slack(ibc_block_item(block, IBC_SKETCH_SLACKS, first), count);
    bucket->level_slack = ibc_largest_slack(ibc_block_item(block, IBC_LEVEL_SLACKS, first), count);
}

/* The hundredth of a code that joins the slack covers the rounding of the division. */
void ibc_sketch_bound_bucket(const ibc_plan *plan, const ibc_block *block, int64_t first, int count,
                             ibc_bounds *bounds)
{
    const ibc_cascade_bucket *bucket = ibc_cascade_bucket_of(block, first / IBC_BUCKET_ROWS);
    const ibc_box *boxes = bucket->boxes;
    float per_unit = ((const ibc_cascade *)plan->parameters)->per_unit;
    bounds->axes = IBC_BOX_CODES;
    bounds->slack = bucket->sketch_slack + 0.01F / per_unit;
    for (int f = 0; f < IBC_BOX_CODES; f++) {
        int64_t low = UINT8_MAX, high = 0;
        for (int leaf = 0; leaf * IBC_LEAF_ROWS < count; leaf++) {
            low = ibc_min(low, boxes[leaf].low[f]);
            high = ibc_max(high, boxes[leaf].high[f]);
        }
        bounds->ends[f][0] = (float)low / per_unit;
        bounds->ends[f][1] = (float)high / per_unit;
    }
}

ibc_bucket_codes ibc_sketches_of(const ibc_side *side)
{
    const ibc_block *block = side->block;
    const ibc_cascade_bucket *bucket = ibc_cascade_bucket_of(block, side->bucket);
    return (ibc_bucket_codes){.codes = ibc_block_item(block, IBC_SKETCHES, side->first),
                              .stride = block->format->arrays[IBC_SKETCHES].item_bytes,
                              .moments = ibc_block_item(block, IBC_SKETCH_MOMENTS, side->first),
                              .slacks = ibc_block_item(block, IBC_SKETCH_SLACKS, side->first),
                              .slack = bucket->sketch_slack,
                              .boxes = bucket->boxes};
}
