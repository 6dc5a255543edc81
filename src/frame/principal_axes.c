/* Principal components: all of them from the covariance matrix, or the leading ones by subspace
 * iteration, which never forms it. Their quality sets the speed alone: the bound needs only that
 * they lengthen nothing. */
#include "frame/fit.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "frame/projection.h"
#include "kernel/blas.h"
#include "parallel/reduce.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { ITERATIONS = 2, PANEL_FEATURES = 200 };

typedef struct {
    ibc_frame *frame;
    const ibc_sample *sample;
    const uint8_t *const *rows; /* this rank's own */
    int count, axes, threads;
    int64_t features;
    ibc_projection *projections; /* one a thread */
    float *weights;              /* count x axes */
    double *grams;               /* axes x axes, one a thread; the first takes their sum */
    float *mixing;               /* axes x axes */
    double *work;
    double eigenvalues[IBC_MAX_FITTED_AXES];
} fit;

static bool is_complete(const fit *f)
{
    return f->axes == f->features;
}

/* A far outlier counts for no more than a row four times the typical length. */
static void weigh_rows(fit *f)
{
#pragma omp parallel for schedule(dynamic) num_threads(f->threads)
    for (int first = 0; first < f->count; first += IBC_PROJECT_ROWS) {
        ibc_projection *projection = &f->projections[omp_get_thread_num()];
        int count = (int)ibc_min(IBC_PROJECT_ROWS, f->count - first);
        const float *values = is_complete(f) ? projection->centered : projection->coordinates;
        memset(projection->squares, 0, sizeof projection->squares);
        if (is_complete(f))
            ibc_center_rows(f->frame, f->rows + first, count, 0, f->axes, projection);
        else
            ibc_project_rows(f->frame, f->rows + first, count, projection);
        for (int row = 0; row < count; row++) {
            float weight = (float)(16 / fmax(16, projection->squares[row]));
            for (int axis = 0; axis < f->axes; axis++)
                f->weights[(first + row) * f->axes + axis] = values[row * f->axes + axis] * weight;
        }
    }
}

/* A complete basis is taken to be the features, and gets only the lower triangle. */
static void multiply_by_covariance(fit *f)
{
    int64_t bytes = ibc_frame_basis_bytes(f->frame);
    if (!is_complete(f))
        ibc_team_broadcast(f->sample->team, f->frame->basis, bytes, 0);
    weigh_rows(f);
    if (f->count == 0)
        memset(f->frame->basis, 0, (size_t)bytes);
#pragma omp parallel for schedule(dynamic) num_threads(f->threads)
    for (int64_t feature = 0; feature < f->features; feature += PANEL_FEATURES) {
        ibc_projection *projection = &f->projections[omp_get_thread_num()];
        int width = (int)ibc_min(PANEL_FEATURES, f->features - feature);
        int skipped = is_complete(f) ? (int)feature : 0;
        for (int first = 0; first < f->count; first += IBC_PROJECT_ROWS) {
            int count = (int)ibc_min(IBC_PROJECT_ROWS, f->count - first);
            ibc_center_rows(f->frame, f->rows + first, count, feature, width, projection);
            ibc_blas_multiply(
                f->axes - skipped, width, count,
                (ibc_factor){f->weights + (size_t)first * f->axes + skipped, f->axes, true},
                (ibc_factor){projection->centered, width, false}, first > 0,
                f->frame->basis + skipped * f->features + feature, f->features);
        }
    }
    ibc_sum_on_first_rank(f->sample->team, f->frame->basis, f->axes * f->features);
}

static void form_gram(fit *f)
{
    size_t cells = (size_t)f->axes * f->axes;
    memset(f->grams, 0, cells * f->threads * sizeof(double));
#pragma omp parallel for num_threads(f->threads)
    for (int64_t feature = 0; feature < f->features; feature += PANEL_FEATURES) {
        double *panel = f->projections[omp_get_thread_num()].sums;
        int width = (int)ibc_min(PANEL_FEATURES, f->features - feature);
        for (int axis = 0; axis < f->axes; axis++)
            for (int i = 0; i < width; i++)
                panel[axis * width + i] = f->frame->basis[axis * f->features + feature + i];
        ibc_blas_add_gram(f->axes, width, panel, f->grams + cells * omp_get_thread_num());
    }
    for (size_t i = cells; i < cells * f->threads; i++)
        f->grams[i % cells] += f->grams[i];
}

static void mix_axes(fit *f)
{
#pragma omp parallel for num_threads(f->threads)
    for (int64_t feature = 0; feature < f->features; feature += PANEL_FEATURES) {
        float *panel = f->projections[omp_get_thread_num()].centered;
        int width = (int)ibc_min(PANEL_FEATURES, f->features - feature);
        float *basis = f->frame->basis + feature;
        ibc_blas_multiply(f->axes, width, f->axes, (ibc_factor){f->mixing, f->axes, false},
                          (ibc_factor){basis, f->features, false}, false, panel, width);
        for (int axis = 0; axis < f->axes; axis++)
            memcpy(basis + axis * f->features, panel + (size_t)axis * width, width * sizeof(float));
    }
}

/* Makes the axes orthonormal, in their order. The ridge lets dependent ones fade to nothing. */
static bool straighten(fit *f)
{
    form_gram(f);
    double largest = 0;
    for (int axis = 0; axis < f->axes; axis++)
        largest = fmax(largest, f->grams[axis * f->axes + axis]);
    for (int axis = 0; axis < f->axes; axis++)
        f->grams[axis * f->axes + axis] += 1e-11 * largest + 1e-30;
    if (!ibc_blas_invert_root(f->axes, f->grams))
        return false;
    for (int i = 0; i < f->axes * f->axes; i++)
        f->mixing[i] = (float)f->grams[i]; /* the upper triangle is still zero */
    mix_axes(f);
    return true;
}

/* Turns the axes to the principal directions, widest first. */
static bool sort_by_spread(fit *f)
{
    form_gram(f);
    if (!ibc_blas_eigen(f->axes, f->grams, f->eigenvalues, f->work))
        return false;
    double negligible = 1e-11 * f->eigenvalues[f->axes - 1] + 1e-30;
    for (int axis = 0; axis < f->axes; axis++) {
        int from = f->axes - 1 - axis;
        double value = f->eigenvalues[from];
        double scale = value > negligible ? 1 / sqrt(value) : 0;
        for (int i = 0; i < f->axes; i++)
            f->mixing[axis * f->axes + i] = (float)(f->grams[from * f->axes + i] * scale);
    }
    mix_axes(f);
    return true;
}

/* True only on rank 0, and there if the basis is of use. */
static bool decompose(fit *f)
{
    float eigenvalues[IBC_MAX_FITTED_AXES], *basis = f->frame->basis;
    size_t bytes = (size_t)f->axes * sizeof *basis;
    multiply_by_covariance(f);
    memcpy(f->mixing, basis, f->axes * bytes);
    if (f->sample->team->rank != 0 ||
        !ibc_blas_eigen_of_floats(f->axes, f->mixing, eigenvalues, (float *)f->work))
        return false;
    for (size_t axis = 0; axis < (size_t)f->axes; axis++)
        memcpy(basis + axis * f->axes, f->mixing + (f->axes - 1 - axis) * f->axes, bytes);
    return true;
}

static void start_from_features(fit *f)
{
    memset(f->frame->basis, 0, (size_t)(f->axes * f->features) * sizeof(float));
    for (int axis = 0; axis < f->axes; axis++)
        f->frame->basis[axis * f->features + axis * f->features / f->axes] = 1;
}

static void start_from_rows(fit *f)
{
    const ibc_frame *frame = f->frame;
    for (int axis = 0; axis < f->axes; axis++) {
        float *values = frame->basis + axis * f->features;
        double squares =
            ibc_frame_center(frame, f->sample->rows[(int64_t)axis * f->sample->count / f->axes], 0,
                             (int)f->features, values);
        float scale = (float)(1 / sqrt(fmax(squares, 1e-12)));
        for (int64_t i = 0; i < f->features; i++)
            values[i] *= scale;
    }
}

/* Likewise. */
static bool iterate(fit *f)
{
    bool is_sound = f->sample->team->rank == 0;
    if (is_sound)
        start_from_rows(f);
    for (int round = 0; round < ITERATIONS; round++) {
        is_sound = is_sound && (round == 0 || straighten(f));
        multiply_by_covariance(f);
    }
    return is_sound && sort_by_spread(f) && straighten(f);
}

/* Gershgorin: no eigenvalue of the Gram matrix exceeds its largest row of magnitudes. */
static double largest_stretch(fit *f)
{
    form_gram(f);
    double largest = 0;
    for (int axis = 0; axis < f->axes; axis++) {
        double sum = 0;
        for (int i = 0; i < f->axes; i++)
            sum += fabs(i <= axis ? f->grams[axis * f->axes + i] : f->grams[i * f->axes + axis]);
        if (!isfinite(sum))
            return INFINITY;
        largest = fmax(largest, sum);
    }
    double rounding = (double)f->axes * (double)(f->features + f->axes) * 0x1p-51;
    return sqrt(fmax(largest, 1) * (1 + rounding));
}

ibc_status ibc_frame_fit_basis(ibc_frame *frame, const ibc_sample *sample, int axes)
{
    int count = sample->own_end - sample->own_first;
    fit f = {frame, sample, sample->rows + sample->own_first, count, .axes = axes};
    f.threads = (int)ibc_min(sample->threads, 16); /* a sample is too small to keep more busy */
    f.features = frame->storage->features;
    frame->axes = axes;
    frame->shrink = 1;
    frame->image = (ibc_image_layout){0};
    free(frame->basis);
    frame->basis = ibc_allocate(axes * f.features, sizeof(float));
    f.projections = ibc_projections_create(frame, f.threads);
    f.weights = ibc_allocate((int64_t)count * axes, sizeof(float));
    f.grams = ibc_allocate((int64_t)f.threads * axes * axes, sizeof(double));
    f.mixing = ibc_allocate((int64_t)axes * axes, sizeof(float));
    f.work = ibc_allocate(ibc_blas_eigen_work_doubles(axes), sizeof(double));
    bool allocated = frame->basis && f.projections && f.weights && f.grams && f.mixing && f.work;
    ibc_status status = ibc_agree(sample->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        double stretch =
            (is_complete(&f) ? decompose(&f) : iterate(&f)) ? largest_stretch(&f) : INFINITY;
        if (stretch < 2)
            frame->shrink = 1 / stretch;
        else
            start_from_features(&f); /* a poor basis, but a sound one */
    }
    free(f.projections);
    free(f.weights);
    free(f.grams);
    free(f.mixing);
    free(f.work);
    return status;
}
