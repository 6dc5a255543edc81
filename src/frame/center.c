/* The centre and scale of a sample. */
#include "frame/fit.h"

#include "base/numbers.h"
#include "base/quantile.h"
#include "base/sort.h"

#include <math.h>
#include <string.h>

enum { MEDIAN_ROWS = 9, MEAN_ROWS = 384, LEAST_MEAN_ROWS = 64, MEAN_VALUES = 2 << 20 };
enum { OUTLIER_RADII = 8, CLUMP_RADII = 1024, RUN = 256 };

/* Takes up to `most` rows, evenly spread. */
static int thin_out(const uint8_t *const *rows, int count, int most, const uint8_t **taken)
{
    int taken_count = (int)ibc_min(count, most);
    for (int i = 0; i < taken_count; i++)
        taken[i] = rows[(int64_t)i * count / taken_count];
    return taken_count;
}

static int run_at(const ibc_frame *frame, int64_t first)
{
    return (int)ibc_min(RUN, frame->storage->features - first);
}

static void read_run(const ibc_frame *frame, const uint8_t *row, int64_t first, double *values)
{
    ibc_stored_values(frame->storage, frame->routines, row, first, run_at(frame, first), values);
}

/* Sorts a run of features at once, by exchanges that need no branch. */
void ibc_frame_center_on_medians(const ibc_frame *frame, const uint8_t *const *rows, int count)
{
    const uint8_t *few[MEDIAN_ROWS];
    int few_count = thin_out(rows, count, MEDIAN_ROWS, few);
    double values[MEDIAN_ROWS][RUN] = {0};
    for (int64_t first = 0; first < frame->storage->features; first += RUN) {
        int width = run_at(frame, first);
        for (int i = 0; i < few_count; i++) {
            read_run(frame, few[i], first, values[i]);
            for (int j = i; j > 0; j--)
                for (int f = 0; f < width; f++) {
                    double a = values[j - 1][f], b = values[j][f];
                    values[j - 1][f] = a < b ? a : b;
                    values[j][f] = a > b ? a : b;
                }
        }
        memcpy(frame->center + first, values[few_count / 2], (size_t)width * sizeof(double));
    }
}

typedef struct {
    double low, high, median;
} length_quantiles;

/* A high one of the sorted lengths, or 0 if the longest are nearly all alike. Those are then marks
 * such as -999999, which are best clamped. */
static double spread_out_length(const double *sorted, int count)
{
    int longest = count / 16, alike = 0;
    for (int i = count - longest; i < count; i++)
        alike += sorted[i] - sorted[i - 1] < 0x1p-16 * sorted[i];
    return 2 * alike < longest ? sorted[count - longest] : 0;
}

/* Each row's distance from the centre. Returns quantiles of those that are not 0, or else 1. */
static length_quantiles measure_lengths(const ibc_frame *frame, const uint8_t *const *rows,
                                        int count, double *lengths)
{
    double positive[MEAN_ROWS];
    int positive_count = 0;
    for (int i = 0; i < count; i++) {
        double squares = 0;
        for (int64_t first = 0; first < frame->storage->features; first += RUN) {
            double values[RUN];
            int width = run_at(frame, first);
            read_run(frame, rows[i], first, values);
#pragma omp simd reduction(+ : squares)
            for (int f = 0; f < width; f++)
                squares +=
                    (values[f] - frame->center[first + f]) * (values[f] - frame->center[first + f]);
        }
        lengths[i] = sqrt(squares);
        if (squares > 0)
            positive[positive_count++] = lengths[i];
    }
    if (positive_count == 0)
        return (length_quantiles){1, 0, 1};
    ibc_sort_present(positive, positive_count);
    return (length_quantiles){positive[positive_count / 5],
                              spread_out_length(positive, positive_count),
                              ibc_quantile(positive, positive_count, 0.5)};
}

static void center_on_mean(ibc_frame *frame, const uint8_t *const *rows, int count,
                           const double *lengths, double longest)
{
    bool whole =
        frame->storage->type == IBC_STORED_BYTES || frame->storage->type == IBC_STORED_WIDE;
    for (int64_t first = 0; first < frame->storage->features; first += RUN) {
        double values[RUN], shift[RUN] = {0}, *center = frame->center + first;
        int width = run_at(frame, first), used = 0;
        for (int i = 0; i < count; i++) {
            if (lengths[i] > longest)
                continue;
            used++;
            read_run(frame, rows[i], first, values);
            for (int f = 0; f < width; f++)
                shift[f] += values[f] - center[f];
        }
        for (int f = 0; used > 0 && f < width; f++) {
            double mean = center[f] + shift[f] / used;
            center[f] = whole ? fmax(0, round(mean)) : mean;
        }
    }
}

static int take_some(const ibc_frame *frame, const uint8_t *const *rows, int count,
                     const uint8_t **some)
{
    return thin_out(
        rows, count,
        (int)ibc_max(LEAST_MEAN_ROWS, ibc_min(MEAN_ROWS, MEAN_VALUES / frame->storage->features)),
        some);
}

double ibc_frame_extreme(const ibc_frame *frame, const uint8_t *const *rows, int count,
                         double quantile)
{
    const uint8_t *some[MEAN_ROWS];
    double extremes[MEAN_ROWS];
    count = take_some(frame, rows, count, some);
    for (int i = 0; i < count; i++) {
        float values[RUN], extreme = 0;
        for (int64_t first = 0; first < frame->storage->features; first += RUN) {
            int width = (int)ibc_min(RUN, frame->storage->features - first);
            ibc_frame_center(frame, some[i], first, width, values);
#pragma omp simd reduction(max : extreme)
            for (int f = 0; f < width; f++)
                extreme = fabsf(values[f]) > extreme ? fabsf(values[f]) : extreme;
        }
        extremes[i] = extreme;
    }
    return ibc_quantile(extremes, count, quantile);
}

void ibc_frame_fit_center(ibc_frame *frame, const uint8_t *const *rows, int count)
{
    const uint8_t *some[MEAN_ROWS];
    double lengths[MEAN_ROWS];
    int some_count = take_some(frame, rows, count, some);
    ibc_frame_center_on_medians(frame, rows, count);
    length_quantiles found = measure_lengths(frame, some, some_count, lengths);
    /* A tight clump keeps the centre, since rounding grows with the distance from there. The rows
     * outside it must still not be clamped. */
    double inner = found.low < found.median / CLUMP_RADII ? found.low : found.median;
    center_on_mean(frame, some, some_count, lengths, OUTLIER_RADII * inner);
    double typical = fmax(found.median, fmin(found.high / CLUMP_RADII, 0x1p30 * found.median));
    frame->gain = ldexp(1, -ilogb(typical));
}

double ibc_frame_fit_background(ibc_frame *frame, const uint8_t *const *rows, int count)
{
    const uint8_t *some[MEAN_ROWS];
    int some_count = thin_out(rows, count, MEAN_ROWS / 4, some);
    double set_bits = 0;
    for (int64_t f = 0; f < frame->storage->features; f++) {
        int others = 0;
        uint8_t first = rows[0][f], other = first;
        for (int i = 0; i < some_count; i++)
            if (some[i][f] != first) {
                others++;
                other = some[i][f];
            }
        frame->center[f] = 2 * others > some_count ? other : first;
        set_bits += (double)ibc_min(others, some_count - others) / some_count;
    }
    return set_bits;
}
