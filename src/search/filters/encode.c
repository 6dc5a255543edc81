#include "search/filters/encode.h"

#include "base/numbers.h"
#include "kernel/blas.h"

#include <math.h>
#include <string.h>

/* Centring rounds each value once to float. The floor covers underflow. */
static const double CENTERING_ERROR = 0x1p-23, SLACK_FLOOR = 0x1p-60;
/* Covers the float arithmetic in which slacks and codes are themselves computed. */
static const double SLACK_MARGIN = 1.001, CODE_ERROR = 1e-4;

void ibc_center_rows(const ibc_plan *plan, const uint8_t *const *rows, int row_count, int64_t first,
                     int count, ibc_projection *projection)
{
    for (int row = 0; row < row_count; row++)
        projection->squares[row] += ibc_stored_center(
            &plan->storage, plan->kernel->routines, rows[row], plan->center, plan->design.gain,
            first, count, projection->centered + (size_t)row * count);
}

void ibc_project_rows(const ibc_plan *plan, const uint8_t *const *rows, int count,
                      ibc_projection *projection)
{
    int64_t features = plan->storage.features;
    int axes = plan->design.axes, values = count * axes;
    memset(projection->sums, 0, (size_t)values * sizeof(double));
    memset(projection->squares, 0, sizeof projection->squares);
    for (int64_t first = 0; first < features; first += IBC_PROJECT_FEATURES) {
        int width = (int)ibc_min(IBC_PROJECT_FEATURES, features - first);
        ibc_center_rows(plan, rows, count, first, width, projection);
        ibc_blas_multiply(count, axes, width, (ibc_factor){projection->centered, width, false},
                          (ibc_factor){plan->basis + first, features, true}, false,
                          projection->coordinates, axes);
        for (int i = 0; i < values; i++)
            projection->sums[i] += projection->coordinates[i];
    }
    double shrink = plan->design.shrink;
    for (int i = 0; i < values; i++)
        projection->coordinates[i] = (float)(projection->sums[i] * shrink);
}

double ibc_centered_length(const ibc_plan *plan, const uint8_t *row)
{
    float values[IBC_PROJECT_FEATURES];
    double squares = 0;
    for (int64_t first = 0; first < plan->storage.features; first += IBC_PROJECT_FEATURES)
        squares += ibc_stored_center(
            &plan->storage, plan->kernel->routines, row, plan->center, plan->design.gain, first,
            (int)ibc_min(IBC_PROJECT_FEATURES, plan->storage.features - first), values);
    return sqrt(squares);
}

/* One coordinate's error for each unit of the row's length, for any order of summation. */
static double coordinate_error(const ibc_plan *plan)
{
    return (double)(ibc_min(plan->storage.features, IBC_PROJECT_FEATURES) + 4) * 0x1p-24;
}

double ibc_projection_error(const ibc_plan *plan, int axes)
{
    return (coordinate_error(plan) * sqrt(axes) + CENTERING_ERROR) * SLACK_MARGIN;
}

double ibc_residual_length(const float *coordinates, int axes, double squares)
{
    double kept = 0;
#pragma omp simd reduction(+ : kept)
    for (int axis = 0; axis < axes; axis++)
        kept += (double)coordinates[axis] * coordinates[axis];
    return squares > kept ? sqrt(squares - kept) : 0;
}

/* The slack of the leading coordinates and, if it is not negative, of their residual. */
static double projection_slack(const ibc_plan *plan, const float *coordinates, int axes,
                               double squares, double residual)
{
    double length = sqrt(squares), slack = ibc_projection_error(plan, axes) * length + SLACK_FLOOR;
    if (residual < 0)
        return slack;
    float magnitudes = 0;
#pragma omp simd reduction(+ : magnitudes)
    for (int axis = 0; axis < axes; axis++)
        magnitudes += fabsf(coordinates[axis]);
    double each = coordinate_error(plan) * length + SLACK_FLOOR;
    double in_square = (2 * each * magnitudes + axes * each * each) * SLACK_MARGIN +
                       squares * (double)(plan->storage.features + axes) * 0x1p-51;
    return slack + (residual * residual > in_square ? in_square / residual : sqrt(in_square));
}

static float total_slack(double before_rounding, double squared_errors, double count,
                         double per_unit)
{
    double rounding = (sqrt(squared_errors) + CODE_ERROR * sqrt(count)) / per_unit;
    return (float)((before_rounding + rounding) * SLACK_MARGIN);
}

float ibc_encode_sketch(const ibc_plan *plan, const float *coordinates, double squares,
                        uint8_t *codes)
{
    const ibc_design *design = &plan->design;
    double residual = ibc_residual_length(coordinates, design->sketch_axes, squares);
    float values[IBC_MAX_SLOTS] = {0}, limits[IBC_MAX_SLOTS] = {0};
    bool has_residual = false;
    for (int i = 0; i < design->depth; i++) {
        ibc_slot slot = design->slots[i];
        bool is_residual = slot.axis == IBC_SLOT_RESIDUAL;
        has_residual |= is_residual;
        values[i] = slot.weight * (is_residual ? (float)(residual - design->residual_center)
                                               : coordinates[slot.axis]);
        limits[i] = i % 2 ? IBC_SKETCH_ODD_LIMIT : IBC_SKETCH_EVEN_LIMIT;
    }
    float errors =
        plan->kernel->routines->quantize(values, design->per_unit, limits, design->depth, codes);
    double slack = projection_slack(plan, coordinates, design->sketch_axes, squares,
                                    has_residual ? residual : -1);
    return total_slack(slack, errors, design->depth, design->per_unit);
}

float ibc_encode_fine(const ibc_plan *plan, const float *coordinates, double squares, int16_t *fine)
{
    const ibc_design *design = &plan->design;
    float values[IBC_MAX_FINE_DEPTH] = {0};
    double slack = 0;
    for (int first = 0, axes = 0; first < design->fine_depth; first += design->fine_stage_depth) {
        int added = (int)ibc_min(design->fine_stage_depth - 1, design->axes - axes);
        memcpy(values + first + 1, coordinates + axes, (size_t)added * sizeof(float));
        axes += added;
        double residual =
            design->fine_residual ? ibc_residual_length(coordinates, axes, squares) : -1;
        values[first] = residual > 0 ? (float)residual : 0;
        double own = projection_slack(plan, coordinates, axes, squares, residual);
        slack = own > slack ? own : slack;
    }
    float errors =
        plan->kernel->routines->quantize_fine(values, IBC_FINE_PER_UNIT, design->fine_depth, fine);
    return total_slack(slack + CENTERING_ERROR * sqrt(squares), errors, design->fine_depth,
                       IBC_FINE_PER_UNIT);
}

float ibc_encode_quantized(const ibc_plan *plan, const uint8_t *row, uint8_t *codes)
{
    enum { RUN = 256 };
    float values[RUN], limits[RUN];
    int64_t features = plan->storage.features;
    for (int i = 0; i < ibc_min(RUN, features); i++)
        limits[i] = INT8_MAX;
    double errors = 0;
    for (int64_t first = 0; first < features; first += RUN) {
        int count = (int)ibc_min(RUN, features - first);
        ibc_stored_center(&plan->storage, plan->kernel->routines, row, plan->center,
                          plan->design.gain, first, count, values);
        errors += plan->kernel->routines->quantize(values, plan->design.per_unit, limits, count,
                                                   codes + first);
    }
    return total_slack(SLACK_FLOOR, errors, (double)features, plan->design.per_unit);
}

static void flag_differences(const uint8_t *values, const uint8_t *background, int count, int bit,
                             uint8_t *restrict flags)
{
    uint8_t mask = (uint8_t)(1U << bit);
    for (int f = 0; f < count; f++)
        flags[f] |= (uint8_t)(-(values[f] != background[f]) & mask);
}

void ibc_encode_bits(const ibc_plan *plan, const uint8_t *const *rows, int count,
                     ibc_bit_slice *slices)
{
    enum { RUN = 1024, LANES = 16 };
    int64_t features = plan->storage.features;
    for (int64_t first = 0; first < features; first += RUN) {
        int width = (int)ibc_min(RUN, features - first);
        uint8_t background[RUN];
        for (int f = 0; f < width; f++)
            background[f] = (uint8_t)plan->center[first + f];
        for (int lane = 0; lane < LANES; lane++) {
            uint8_t bits[2][RUN] = {0};
            for (int row = lane; row < count; row += LANES)
                flag_differences(rows[row] + first, background, width, row / LANES % 8,
                                 bits[row / LANES / 8]);
            for (int f = 0; f < width; f++)
                slices[first + f].lanes[lane] = (uint16_t)(bits[0][f] | bits[1][f] << 8);
        }
    }
    slices[features] = (ibc_bit_slice){0};
}
