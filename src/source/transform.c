#include "source/transform.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "source/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { PARALLEL_VALUES = 1 << 14 };

/* Noise on bytes between these sizes is over a thousand times its rounding to float32. */
static const double LEAST_FLOAT32_NOISE = 1.0 / 64;
static const double MOST_FLOAT32_NOISE = 1e6;

typedef struct {
    ibc_source before; /* a shallow copy, which owns only its state */
    double amount;     /* the white level, or the noise's standard deviation */
    uint64_t seed;
    const char *purpose;
    int threads;
    bool centered;
    double columns[]; /* the centers, then the units; or the places */
} transform;

static void release(void *state)
{
    transform *change = state;
    if (change->before.release)
        change->before.release(change->before.state);
    free(change);
}

static ibc_status read_name(ibc_source *source, int64_t row, char **name)
{
    transform *change = source->state;
    return change->before.read_name(&change->before, row, name);
}

static transform *wrap(ibc_source *source, int64_t column_values)
{
    transform *change = ibc_allocate(1, sizeof *change + (size_t)column_values * sizeof(double));
    if (!change)
        return NULL;
    change->before = *source;
    source->state = change;
    source->release = release;
    source->read_name = source->read_name ? read_name : NULL;
    source->element = IBC_FLOAT64;
    return change;
}

static ibc_status read_inverted_bytes(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    IBC_TRY(change->before.read(&change->before, first, count, out));
    uint8_t *values = out;
    uint8_t white = (uint8_t)change->amount;
    int64_t total = count * source->features;
#pragma omp simd
    for (int64_t i = 0; i < total; i++)
        values[i] = (uint8_t)(white - values[i]);
    return IBC_OK;
}

static ibc_status read_inverted(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    double *values = out;
    IBC_TRY(ibc_source_read_doubles(&change->before, first, count, values));
    for (int64_t i = 0; i < count * source->features; i++)
        values[i] = change->amount - values[i];
    return IBC_OK;
}

ibc_status ibc_transform_invert(ibc_source *source, double white)
{
    bool bytes = source->element == IBC_UINT8 && white <= UINT8_MAX;
    transform *change = wrap(source, 0);
    if (!change)
        return IBC_ERROR_MEMORY;
    change->amount = white;
    source->element = bytes ? IBC_UINT8 : IBC_FLOAT64;
    source->read = bytes ? read_inverted_bytes : read_inverted;
    return IBC_OK;
}

/* From the end, as the wide rows take the narrow ones' room. */
static ibc_status read_spread(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    IBC_TRY(change->before.read(&change->before, first, count, out));
    size_t bytes = ibc_element_bytes(source->element);
    size_t narrow = (size_t)change->before.features;
    char *values = out;
    char *end = values + (size_t)(count * source->features) * bytes;
    for (size_t row = (size_t)count; row-- > 0;)
        for (size_t i = narrow; i-- > 0;) {
            char *to =
                values + (row * (size_t)source->features + (size_t)change->columns[i]) * bytes;
            memmove(to, values + (row * narrow + i) * bytes, bytes);
            memset(to + bytes, 0, (size_t)(end - to) - bytes);
            end = to;
        }
    memset(values, 0, (size_t)(end - values));
    return IBC_OK;
}

ibc_status ibc_transform_spread(ibc_source *source, const int32_t *places, int64_t features)
{
    transform *change = wrap(source, source->features);
    if (!change)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < source->features; i++)
        change->columns[i] = places[i];
    source->element = change->before.element;
    source->features = features;
    source->row_axes = 0;
    source->read = read_spread;
    return IBC_OK;
}

static ibc_status read_rescaled(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    int64_t features = source->features;
    const double *centers = change->columns;
    const double *units = centers + features;
    IBC_TRY(ibc_source_read_doubles(&change->before, first, count, out));
    for (int64_t row = 0; row < count; row++) {
        double *values = (double *)out + row * features;
        for (int64_t column = 0; column < features; column++)
            values[column] = (values[column] - centers[column]) / units[column];
    }
    return IBC_OK;
}

ibc_status ibc_transform_columns(ibc_source *source, const double *centers, const double *units)
{
    transform *change = wrap(source, 2 * source->features);
    if (!change)
        return IBC_ERROR_MEMORY;
    size_t bytes = (size_t)source->features * sizeof(double);
    memcpy(change->columns, centers, bytes);
    memcpy(change->columns + source->features, units, bytes);
    source->read = read_rescaled;
    return IBC_OK;
}

/* Keyed by the row's values, so that equal rows stay equal wherever they lie. The key takes them as
 * doubles, and so does not depend on the type that holds them. */
static ibc_random row_noise(const transform *change, ibc_element element, const void *row,
                            int64_t features)
{
    enum { BATCH = 256 };
    uint64_t key = 0;
    for (int64_t first = 0; first < features; first += BATCH) {
        double values[BATCH];
        int64_t count = ibc_min(BATCH, features - first);
        ibc_element_to_doubles(element, (const char *)row + first * ibc_element_bytes(element),
                               count, values);
        for (int64_t i = 0; i < count; i++)
            values[i] += 0.0; /* -0 becomes 0 */
        key = XXH3_64bits_withSeed(values, (size_t)count * sizeof *values, key);
    }
    return ibc_random_start(change->seed, change->purpose, key);
}

static ibc_status read_noisy_bytes(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    int64_t features = source->features;
    IBC_TRY(change->before.read(&change->before, first, count, out));
    const uint8_t *bytes = out;
    /* Widening from the end overwrites only bytes that have been used. */
    for (int64_t i = count * features - 1; i >= 0; i--)
        ((float *)out)[i] = bytes[i];
#pragma omp parallel for num_threads(change->threads) if (count * features > PARALLEL_VALUES)
    for (int64_t row = 0; row < count; row++) {
        float *values = (float *)out + row * features;
        ibc_random random = row_noise(change, IBC_FLOAT32, values, features);
        for (int64_t column = 0; column < features; column++)
            values[column] =
                (float)(values[column] + change->amount * ibc_random_gaussian(&random));
    }
    return IBC_OK;
}

static ibc_status read_noisy(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    int64_t features = source->features;
    IBC_TRY(ibc_source_read_doubles(&change->before, first, count, out));
#pragma omp parallel for num_threads(change->threads) if (count * features > PARALLEL_VALUES)
    for (int64_t row = 0; row < count; row++) {
        double *values = (double *)out + row * features;
        ibc_random random = row_noise(change, IBC_FLOAT64, values, features);
        for (int64_t column = 0; column < features; column++)
            values[column] += change->amount * ibc_random_gaussian(&random);
    }
    return IBC_OK;
}

ibc_status ibc_transform_noise(ibc_source *source, double deviation, uint64_t seed,
                               const char *purpose, int threads)
{
    bool narrow = source->element == IBC_UINT8 && deviation >= LEAST_FLOAT32_NOISE &&
                  deviation <= MOST_FLOAT32_NOISE;
    transform *change = wrap(source, 0);
    if (!change)
        return IBC_ERROR_MEMORY;
    change->amount = deviation;
    change->seed = seed;
    change->purpose = purpose;
    change->threads = threads > 1 ? threads : 1;
    source->element = narrow ? IBC_FLOAT32 : IBC_FLOAT64;
    source->read = narrow ? read_noisy_bytes : read_noisy;
    return IBC_OK;
}

/* Dividing by the largest value first keeps the squares in range, and makes exact multiples of one
 * row equal. False for a row of zeros. A row that is not finite is left for its reader to refuse.
 */
static bool normalize(double *values, int64_t count)
{
    enum { LANES = 4 };
    double largest = 0, gaps = 0;
#pragma omp simd reduction(max : largest) reduction(+ : gaps)
    for (int64_t i = 0; i < count; i++) {
        largest = fabs(values[i]) > largest ? fabs(values[i]) : largest;
        gaps += 0 * values[i];
    }
    if (gaps != 0 || largest == 0)
        return gaps != 0;
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        values[i] /= largest;
    double squares[LANES] = {0};
    int64_t whole = count - count % LANES;
    for (int64_t i = 0; i < whole; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            squares[lane] += values[i + lane] * values[i + lane];
    for (int64_t i = whole; i < count; i++)
        squares[0] += values[i] * values[i];
    double factor = 1 / sqrt((squares[0] + squares[1]) + (squares[2] + squares[3]));
#pragma omp simd
    for (int64_t i = 0; i < count; i++)
        values[i] *= factor;
    return true;
}

static ibc_status read_directions(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    int64_t features = source->features;
    IBC_TRY(ibc_source_read_doubles(&change->before, first, count, out));
    int64_t zero_row = count;
#pragma omp parallel for num_threads(change->threads)                                              \
    reduction(min                                                                                  \
              : zero_row) if (count * features > PARALLEL_VALUES)
    for (int64_t row = 0; row < count; row++) {
        double *values = (double *)out + row * features;
        for (int64_t column = 0; change->centered && column < features; column++)
            values[column] -= change->columns[column];
        if (!normalize(values, features) && row < zero_row)
            zero_row = row;
    }
    if (zero_row == count)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: row %" PRId64 " is %s, so it has no direction for --metric cosine; leave "
                    "it out with --drop-rows",
                    source->name, ibc_row_number(source, first + zero_row),
                    change->centered ? "the mean row" : "all zeros");
}

ibc_status ibc_transform_directions(ibc_source *source, const double *center, int threads)
{
    transform *change = wrap(source, center ? source->features : 0);
    if (!change)
        return IBC_ERROR_MEMORY;
    change->centered = center != NULL;
    change->threads = threads > 1 ? threads : 1;
    if (center)
        memcpy(change->columns, center, (size_t)source->features * sizeof *center);
    source->read = read_directions;
    source->scale = 1;
    return IBC_OK;
}
