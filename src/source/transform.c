#include "source/transform.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "kernel/kernel.h"
#include "source/view.h"

#include <inttypes.h>
#include <stdio.h>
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
    const ibc_routines *routines;
    ibc_row_change steps;
    int64_t first_checked, checked; /* the rows that have checksums */
    uint32_t *checksums;            /* 0 until a row is read */
    double columns[];               /* the centers, the units and the mean; or the places */
} transform;

static void release(void *state)
{
    transform *change = state;
    if (change->before.release)
        change->before.release(change->before.state);
    free(change->checksums);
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
    change->routines = ibc_kernel_best()->routines;
    source->state = change;
    source->release = release;
    source->read_name = source->read_name ? read_name : NULL;
    source->read_sparse = NULL;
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

static ibc_status read_spread_sparse(ibc_source *source, int64_t row, ibc_sparse_row *out)
{
    transform *change = source->state;
    IBC_TRY(change->before.read_sparse(&change->before, row, out));
    for (int64_t i = 0; i < out->count; i++)
        out->columns[i] = (int32_t)change->columns[out->columns[i]];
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
    source->read_sparse = change->before.read_sparse ? read_spread_sparse : NULL;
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

void ibc_change_values(const ibc_routines *routines, const ibc_row_change *change,
                       ibc_element element, const void *row, int64_t first, int64_t count,
                       double *out)
{
    ibc_row_form form = {.type = IBC_HELD_FLOAT64,
                         .change = change ? *change : (ibc_row_change){0}};
    const void *held = (const char *)row + (size_t)first * ibc_element_bytes(element);
    if (element == IBC_UINT8 || element == IBC_FLOAT32) {
        form.type = element == IBC_UINT8 ? IBC_HELD_BYTES : IBC_HELD_FLOAT32;
    } else if (element != IBC_FLOAT64) {
        ibc_element_to_doubles(element, held, count, out);
        held = out;
    }
    routines->widen(&form, held, NULL, first, count, out);
}

bool ibc_change_row(const ibc_routines *routines, const ibc_row_change *change, ibc_element element,
                    const void *row, int64_t features, double *out, ibc_row_length *length)
{
    ibc_change_values(routines, change, element, row, 0, features, out);
    return !change || !change->to_direction || routines->normalize(out, features, length);
}

static ibc_status read_changed(ibc_source *source, int64_t first, int64_t count, void *out)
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
        ibc_row_length length;
        if (!ibc_change_row(change->routines, &change->steps, IBC_FLOAT64, values, features, values,
                            &length) &&
            row < zero_row)
            zero_row = row;
    }
    if (zero_row == count)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: row %" PRId64 " is %s, so it has no direction for --metric cosine; leave "
                    "it out with --drop-rows",
                    source->name, ibc_row_number(source, first + zero_row),
                    change->steps.mean ? "the mean row" : "all zeros");
}

/* Copies one of a change's three arrays to its place. What follows it is padded with ones. */
static const double *keep_columns(transform *change, int place, const double *values)
{
    int64_t features = change->before.features;
    double *kept = change->columns + place * (features + IBC_CHANGE_PADDING);
    for (int64_t i = 0; values && i < features + IBC_CHANGE_PADDING; i++)
        kept[i] = i < features ? values[i] : 1;
    return values ? kept : NULL;
}

static ibc_status wrap_in_change(ibc_source *source, ibc_row_change steps, int threads)
{
    transform *change = wrap(source, 3 * (source->features + IBC_CHANGE_PADDING));
    if (!change)
        return IBC_ERROR_MEMORY;
    change->steps = (ibc_row_change){keep_columns(change, 0, steps.centers),
                                     keep_columns(change, 1, steps.units),
                                     keep_columns(change, 2, steps.mean), steps.to_direction};
    change->threads = threads > 1 ? threads : 1;
    source->read = read_changed;
    return IBC_OK;
}

ibc_status ibc_transform_columns(ibc_source *source, const double *centers, const double *units)
{
    return wrap_in_change(source, (ibc_row_change){centers, .units = units}, 1);
}

/* After a change of columns, it becomes the last steps of that same change. */
ibc_status ibc_transform_directions(ibc_source *source, const double *center, int threads)
{
    transform *change = source->state;
    if (source->read == read_changed && !change->steps.to_direction) {
        change->steps.mean = keep_columns(change, 2, center);
        change->steps.to_direction = true;
        change->threads = threads > 1 ? threads : 1;
    } else {
        IBC_TRY(wrap_in_change(source, (ibc_row_change){.mean = center, .to_direction = true},
                               threads));
    }
    source->scale = 1;
    return IBC_OK;
}

ibc_source *ibc_unchanged_source(ibc_source *source)
{
    return source->read == read_changed ? &((transform *)source->state)->before : source;
}

const ibc_row_change *ibc_source_change(const ibc_source *source)
{
    return source->read == read_changed ? &((transform *)source->state)->steps : NULL;
}

static bool same_columns(const double *a, const double *b, int64_t features)
{
    return a && b ? memcmp(a, b, (size_t)features * sizeof *a) == 0 : a == b;
}

bool ibc_are_changed_alike(ibc_source *first, ibc_source *second)
{
    const ibc_row_change *a = ibc_source_change(first), *b = ibc_source_change(second);
    int64_t features = first->features;
    return a && b && features == second->features && first->scale == second->scale &&
           ibc_unchanged_source(first)->scale == ibc_unchanged_source(second)->scale &&
           a->to_direction == b->to_direction && same_columns(a->centers, b->centers, features) &&
           same_columns(a->units, b->units, features) && same_columns(a->mean, b->mean, features);
}

ibc_status ibc_transform_like(ibc_source *view, const ibc_source *model)
{
    if (ibc_source_change(model))
        IBC_TRY(
            wrap_in_change(view, *ibc_source_change(model), ((transform *)model->state)->threads));
    view->scale = model->scale;
    return IBC_OK;
}

ibc_status ibc_refuse_changed_row(const ibc_source *source, int64_t row)
{
    char which[32] = "a row";
    if (row >= 0)
        snprintf(which, sizeof which, "row %" PRId64, ibc_row_number(source, row));
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: %s is not as it was when it was first read, so the data have changed "
                    "meanwhile; run the command again once nothing writes to them",
                    source->name, which);
}

static ibc_status check_row(const ibc_source *source, int64_t row, uint64_t hash)
{
    const transform *change = source->state;
    if (row < change->first_checked || row >= change->first_checked + change->checked)
        return IBC_OK;
    uint32_t *kept = &change->checksums[row - change->first_checked], found = (uint32_t)hash;
    found += found == 0;
    if (*kept != 0 && *kept != found)
        return ibc_refuse_changed_row(source, row);
    *kept = found;
    return IBC_OK;
}

static ibc_status read_checked_sparse(ibc_source *source, int64_t row, ibc_sparse_row *out)
{
    transform *change = source->state;
    IBC_TRY(change->before.read_sparse(&change->before, row, out));
    uint64_t of_columns = XXH3_64bits(out->columns, (size_t)out->count * sizeof *out->columns);
    return check_row(
        source, row,
        XXH3_64bits_withSeed(out->values, (size_t)out->count * sizeof *out->values, of_columns));
}

/* A sparse row has one checksum, however it is read. */
static ibc_status read_checked(ibc_source *source, int64_t first, int64_t count, void *out)
{
    transform *change = source->state;
    size_t bytes = (size_t)source->features * ibc_element_bytes(source->element);
    ibc_sparse_row sparse = {0};
    ibc_status status = change->before.read(&change->before, first, count, out);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        status = source->read_sparse
                     ? read_checked_sparse(source, first + i, &sparse)
                     : check_row(source, first + i,
                                 change->routines->short_hash((char *)out + i * bytes, bytes));
    ibc_sparse_row_free(&sparse);
    return status;
}

ibc_status ibc_transform_check_rereads(ibc_source *source, int64_t first, int64_t count)
{
    if (source->read == read_checked)
        return IBC_OK;
    uint32_t *checksums = ibc_allocate(count, sizeof *checksums);
    transform *change = checksums ? wrap(source, 0) : NULL;
    if (!change) {
        free(checksums);
        return IBC_ERROR_MEMORY;
    }
    change->first_checked = first;
    change->checked = count;
    change->checksums = checksums;
    source->element = change->before.element;
    source->read = read_checked;
    source->read_sparse = change->before.read_sparse ? read_checked_sparse : NULL;
    return IBC_OK;
}

const ibc_source *ibc_transform_origin(const ibc_source *source)
{
    while (source->release == release)
        source = &((const transform *)source->state)->before;
    return source;
}
