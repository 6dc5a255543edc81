/* Finding from a sample whether rows are images and how they are laid out, so that flattened ones
 * are served as well as any. A wrong guess costs time, and cannot change a result. */
#include "frame/fit.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "frame/dct.h"
#include "frame/projection.h"
#include "parallel/reduce.h"

#include <math.h>
#include <omp.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    LEAST_SIDE = 12,
    MOST_ASPECT = 8,
    LOOKED_AT_ROWS = 12,
    RUNS = 4,
    RUN = 384 /* a multiple of 3 and 4 */
};
enum { LEAST_ORDER_ROWS = 64, ORDER_VALUES = 2 << 20 };

typedef struct {
    const ibc_frame *frame;
    const uint8_t *const *rows;
    int count;
} view;

/* How unlike values are to those `lag` further on: 0 if equal, and about 1 if unrelated. Only every
 * `period`-th value counts, from `phase` on. */
static double unlikeness(const view *s, int64_t lag, int period, int phase)
{
    const ibc_frame *frame = s->frame;
    int64_t room = frame->storage->features - lag;
    int count = (int)ibc_min(RUN, room), rows = (int)ibc_min(LOOKED_AT_ROWS, s->count);
    double gaps = 0, sizes = 0;
    for (int64_t i = 0; i < (int64_t)rows * RUNS; i++) {
        const uint8_t *row = s->rows[i / RUNS * s->count / rows];
        int64_t first = (room - count) * (i % RUNS + 1) / (RUNS + 1) / period * period;
        float a[RUN], b[RUN];
        ibc_frame_center(frame, row, first, count, a);
        ibc_frame_center(frame, row, first + lag, count, b);
        for (int f = phase; f < count; f += period) {
            gaps += (a[f] - b[f]) * (a[f] - b[f]);
            sizes += a[f] * a[f] + b[f] * b[f];
        }
    }
    return sizes > 0 ? gaps / sizes : 1;
}

/* The length of a line: the divisor of the row at which values are most alike; 0 if none are. */
static int64_t find_line(const view *s)
{
    int64_t features = s->frame->storage->features, best = 0;
    double least = 0.5;
    for (int64_t line = LEAST_SIDE;
         line <= ibc_min(features / LEAST_SIDE, (int64_t)IBC_DCT_MAX_CHANNELS * IBC_DCT_MAX_SIDE);
         line++) {
        int64_t lines = features / line, most = (int64_t)MOST_ASPECT * IBC_DCT_MAX_CHANNELS;
        if (features % line || line > most * lines || lines > most * line)
            continue;
        double value = unlikeness(s, line, 1, 0);
        if (value < least) {
            least = value;
            best = line;
        }
    }
    return best;
}

/* The step from a pixel's last channel to the next pixel is unlike the steps within a pixel. */
static bool are_interleaved(const view *s, int channels)
{
    double least = INFINITY, greatest = 0;
    for (int phase = 0; phase < channels; phase++) {
        double value = unlikeness(s, 1, channels, phase);
        least = fmin(least, value);
        greatest = fmax(greatest, value);
    }
    return greatest > 1.4 * least;
}

/* A pixel is more like itself in the next plane than like one half a plane away. */
static bool are_planes(const view *s, int channels)
{
    int64_t plane = s->frame->storage->features / channels;
    return unlikeness(s, plane, 1, 0) < 0.5 * unlikeness(s, plane / 2, 1, 0);
}

static bool is_usable(ibc_image_layout image)
{
    int64_t shorter = ibc_min(image.lines, image.width), longer = ibc_max(image.lines, image.width);
    return shorter >= LEAST_SIDE && longer <= ibc_min(IBC_DCT_MAX_SIDE, MOST_ASPECT * shorter);
}

ibc_image_layout ibc_frame_find_image(const ibc_frame *frame, const uint8_t *const *rows, int count)
{
    view s = {frame, rows, count};
    int line = (int)find_line(&s), lines = line ? (int)(frame->storage->features / line) : 0;
    for (int channels = 3; line && channels <= IBC_DCT_MAX_CHANNELS; channels++) {
        ibc_image_layout interleaved = {lines, line / channels, channels, true};
        ibc_image_layout planar = {lines / channels, line, channels, false};
        if (line % channels == 0 && is_usable(interleaved) && are_interleaved(&s, channels))
            return interleaved;
        if (lines % channels == 0 && is_usable(planar) && are_planes(&s, channels))
            return planar;
    }
    ibc_image_layout grey = {lines, line, 1, false};
    return is_usable(grey) ? grey : (ibc_image_layout){0};
}

typedef struct {
    float energy;
    int coefficient;
} ranked;

static int compare_ranked(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    return x->energy != y->energy ? (x->energy < y->energy ? 1 : -1)
                                  : x->coefficient - y->coefficient;
}

/* A far outlier counts for no more than a row four times the typical length. */
static void add_energies(ibc_dct *dct, const uint8_t *row, int size, float *energies,
                         pthread_mutex_t *lock)
{
    double squares = 0;
    const float *values = ibc_dct_transform(dct, row, &squares);
    float weight = (float)(16 / fmax(16, squares));
    pthread_mutex_lock(lock);
    for (int i = 0; i < size; i++)
        energies[i] += weight * values[i] * values[i];
    pthread_mutex_unlock(lock);
}

static void order_axes(ibc_frame *frame, const float *energies, int size, ranked *ranks)
{
    for (int i = 0; i < size; i++)
        ranks[i] = (ranked){energies[i], i};
    qsort(ranks, (size_t)size, sizeof *ranks, compare_ranked);
    for (int axis = 0; axis < frame->axes; axis++)
        frame->order[axis] = (uint16_t)ranks[axis].coefficient;
}

ibc_status ibc_frame_fit_order(ibc_frame *frame, const ibc_sample *sample, int axes)
{
    int size = ibc_dct_size(&frame->image), count = sample->count;
    int used =
        (int)ibc_min(count, ibc_max(LEAST_ORDER_ROWS, ORDER_VALUES / frame->storage->features));
    frame->axes = (int)ibc_min(axes, size);
    frame->order = ibc_allocate(frame->axes, sizeof *frame->order);
    ranked *ranks = ibc_allocate(size, sizeof *ranks);
    float *energies = ibc_allocate(size, sizeof *energies);
    ibc_projection *projections = ibc_projections_create(frame, sample->threads);
    ibc_status status = ibc_agree(
        sample->team, frame->order && ranks && energies && projections ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
        int64_t first = ibc_divide_up((int64_t)sample->own_first * used, count);
        int64_t end = ibc_divide_up((int64_t)sample->own_end * used, count);
#pragma omp parallel for num_threads(sample->threads)
        for (int64_t i = first; i < end; i++)
            add_energies(projections[omp_get_thread_num()].dct, sample->rows[i * count / used],
                         size, energies, &lock);
        ibc_sum_on_first_rank(sample->team, energies, size);
        if (sample->team->rank == 0)
            order_axes(frame, energies, size, ranks);
        ibc_team_broadcast(sample->team, frame->order, frame->axes * (int64_t)sizeof *frame->order,
                           0);
    }
    free(ranks);
    free(energies);
    free(projections);
    return status;
}
