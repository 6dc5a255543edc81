#include "frame/projection.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "kernel/blas.h"

#include <math.h>
#include <string.h>

/* Centring rounds each value once to float. The floor covers underflow. */
static const double CENTERING_ERROR = 0x1p-23, SLACK_FLOOR = 0x1p-60;
/* Covers the float arithmetic in which slacks and codes are themselves computed. */
static const double SLACK_MARGIN = 1.001, CODE_ERROR = 1e-4;

enum { ALIGNMENT = 64, IMAGES_AT_A_TIME = 4 };

static int capacity_of(const ibc_frame *frame)
{
    return frame->image.lines ? IMAGES_AT_A_TIME : IBC_PROJECT_ROWS;
}

static int64_t coordinate_bytes(const ibc_frame *frame)
{
    return ibc_round_up((int64_t)sizeof(float) * capacity_of(frame) * frame->axes, ALIGNMENT);
}

int64_t ibc_projection_bytes(const ibc_frame *frame)
{
    if (frame->image.lines)
        return coordinate_bytes(frame) + ibc_round_up(ibc_dct_bytes(frame), ALIGNMENT);
    return 3 * coordinate_bytes(frame) +
           (int64_t)sizeof(float) * IBC_PROJECT_ROWS * ibc_max(IBC_PROJECT_FEATURES, frame->axes);
}

ibc_projection *ibc_projections_create(const ibc_frame *frame, int count)
{
    int64_t each = ibc_projection_bytes(frame);
    ibc_projection *projections =
        ibc_allocate(count, (size_t)each + sizeof *projections + ALIGNMENT);
    if (!projections)
        return NULL;
    char *space = (char *)(projections + count);
    space += -(uintptr_t)space % ALIGNMENT;
    for (int i = 0; i < count; i++, space += each) {
        ibc_projection *projection = &projections[i];
        projection->capacity = capacity_of(frame);
        projection->coordinates = (float *)space;
        if (frame->image.lines) {
            projection->dct = ibc_dct_start(frame, space + coordinate_bytes(frame));
        } else {
            projection->sums = (double *)(space + coordinate_bytes(frame));
            projection->centered = (float *)(space + 3 * coordinate_bytes(frame));
        }
    }
    return projections;
}

void ibc_center_rows(const ibc_frame *frame, const uint8_t *const *rows, int row_count,
                     int64_t first, int count, ibc_projection *projection)
{
    for (int row = 0; row < row_count; row++)
        projection->squares[row] += ibc_frame_center(frame, rows[row], first, count,
                                                     projection->centered + (size_t)row * count);
}

static void project_on_basis(const ibc_frame *frame, const uint8_t *const *rows, int count,
                             ibc_projection *projection)
{
    int64_t features = frame->storage->features;
    int axes = frame->axes, values = count * axes;
    memset(projection->sums, 0, (size_t)values * sizeof(double));
    memset(projection->squares, 0, sizeof projection->squares);
    for (int64_t first = 0; first < features; first += IBC_PROJECT_FEATURES) {
        int width = (int)ibc_min(IBC_PROJECT_FEATURES, features - first);
        ibc_center_rows(frame, rows, count, first, width, projection);
        ibc_blas_multiply(count, axes, width, (ibc_factor){projection->centered, width, false},
                          (ibc_factor){frame->basis + first, features, true}, false,
                          projection->coordinates, axes);
        for (int i = 0; i < values; i++)
            projection->sums[i] += projection->coordinates[i];
    }
    double shrink = frame->shrink;
    for (int i = 0; i < values; i++)
        projection->coordinates[i] = (float)(projection->sums[i] * shrink);
}

void ibc_project_rows(const ibc_frame *frame, const uint8_t *const *rows, int count,
                      ibc_projection *projection)
{
    for (int row = 0; frame->keeps_columns && row < count; row++)
        projection->squares[row] = ibc_frame_center(
            frame, rows[row], 0, frame->axes, projection->coordinates + (size_t)row * frame->axes);
    if (frame->keeps_columns)
        return;
    if (!projection->dct) {
        project_on_basis(frame, rows, count, projection);
        return;
    }
    float *out = projection->coordinates;
    for (int row = 0; row < count; row++) {
        const float *coefficients =
            ibc_dct_transform(projection->dct, rows[row], &projection->squares[row]);
#pragma GCC unroll 4
        for (int axis = 0; axis < frame->axes; axis++)
            *out++ = coefficients[frame->order[axis]];
    }
}

double ibc_centered_length(const ibc_frame *frame, const uint8_t *row)
{
    float values[IBC_PROJECT_FEATURES];
    double squares = 0;
    for (int64_t first = 0; first < frame->storage->features; first += IBC_PROJECT_FEATURES)
        squares += ibc_frame_center(
            frame, row, first, (int)ibc_min(IBC_PROJECT_FEATURES, frame->storage->features - first),
            values);
    return sqrt(squares);
}

/* One coordinate's error for each unit of the row's length, for any order of summation. */
static double coordinate_error(const ibc_frame *frame)
{
    if (frame->image.lines)
        return ibc_dct_error(&frame->image);
    return (double)(ibc_min(frame->storage->features, IBC_PROJECT_FEATURES) + 4) * 0x1p-24;
}

double ibc_projection_error(const ibc_frame *frame, int axes)
{
    return (coordinate_error(frame) * (frame->image.lines ? 1 : sqrt(axes)) + CENTERING_ERROR) *
           SLACK_MARGIN;
}

double ibc_residual_length(const float *coordinates, int axes, double squares)
{
    double kept = 0;
#pragma omp simd reduction(+ : kept)
    for (int axis = 0; axis < axes; axis++)
        kept += (double)coordinates[axis] * coordinates[axis];
    return squares > kept ? sqrt(squares - kept) : 0;
}

double ibc_projection_slack(const ibc_frame *frame, const float *coordinates, int axes,
                            double squares, double residual)
{
    double length = sqrt(squares), slack = ibc_projection_error(frame, axes) * length + SLACK_FLOOR;
    if (residual < 0)
        return slack;
    float magnitudes = 0;
#pragma omp simd reduction(+ : magnitudes)
    for (int axis = 0; axis < axes; axis++)
        magnitudes += fabsf(coordinates[axis]);
    double each = coordinate_error(frame) * length + SLACK_FLOOR;
    double in_square = (2 * each * magnitudes + axes * each * each) * SLACK_MARGIN +
                       squares * (double)(frame->storage->features + axes) * 0x1p-51;
    return slack + (residual * residual > in_square ? in_square / residual : sqrt(in_square));
}

float ibc_code_slack(double before_rounding, double squared_errors, double count, double per_unit)
{
    double rounding = (sqrt(squared_errors) + CODE_ERROR * sqrt(count)) / per_unit;
    return (float)((before_rounding + SLACK_FLOOR + rounding) * SLACK_MARGIN);
}

float ibc_quantize_row(const ibc_frame *frame, const uint8_t *row, float per_unit, uint8_t *codes)
{
    enum { RUN = 256 };
    float values[RUN], limits[RUN];
    int64_t features = frame->storage->features;
    for (int i = 0; i < ibc_min(RUN, features); i++)
        limits[i] = INT8_MAX;
    double errors = 0;
    for (int64_t first = 0; first < features; first += RUN) {
        int count = (int)ibc_min(RUN, features - first);
        ibc_frame_center(frame, row, first, count, values);
        errors += frame->routines->quantize(values, per_unit, limits, count, codes + first);
    }
    return ibc_code_slack(0, errors, (double)features, per_unit);
}
