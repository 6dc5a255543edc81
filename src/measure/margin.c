#include "measure/margin.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "base/status.h"
#include "estimate/separation.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

/* Samples are measured together, since each batch may cost a pass over data that are streamed. */
enum { BATCH_PAIRS = 1 << 19, MAX_DRAWS_PER_PAIR = 100000 };

/* The rows listed class by class, so that a pair with different labels takes no rejection however
 * unequal the classes are. */
typedef struct {
    int64_t *rows;
    int64_t *starts;      /* classes + 1 entries */
    double *pairs_before; /* classes + 1: the ordered pairs that begin in the earlier classes */
} class_index;

typedef struct {
    const ibc_points *points;
    uint64_t seed;
    class_index index;
    int64_t sample_pairs;
    int tail;
    int64_t (*pairs)[2];
    double *distances;
    double *least; /* tail + 1 for each sample of a batch */
    double inverse_sum;
    double least_seen;
} sampler;

static void index_classes(const ibc_source *source, const class_index *index)
{
    const ibc_categories *labels = &source->labels;
    for (int64_t row = 0; row < source->rows; row++)
        index->starts[labels->codes[row]]++;
    int64_t end = 0;
    for (int32_t code = 0; code < labels->count; code++) {
        int64_t size = index->starts[code];
        index->pairs_before[code + 1] =
            index->pairs_before[code] + (double)size * (double)(source->rows - size);
        end += size;
        index->starts[code] = end;
    }
    index->starts[labels->count] = end;
    for (int64_t row = source->rows - 1; row >= 0; row--)
        index->rows[--index->starts[labels->codes[row]]] = row;
}

static void draw_across_classes(const ibc_source *source, const class_index *index,
                                ibc_random *random, int64_t *pair)
{
    int32_t low = 0;
    int32_t high = source->labels.count;
    double place = ibc_random_uniform(random) * index->pairs_before[high];
    while (high - low > 1) {
        int32_t middle = low + (high - low) / 2;
        if (index->pairs_before[middle] <= place)
            low = middle;
        else
            high = middle;
    }
    int64_t start = index->starts[low];
    int64_t size = index->starts[low + 1] - start;
    pair[0] = index->rows[start + ibc_random_below(random, size)];
    int64_t other = ibc_random_below(random, source->rows - size);
    pair[1] = index->rows[other < start ? other : other + size];
}

static ibc_status draw_pair(const sampler *sampling, int64_t number, int64_t *pair)
{
    const ibc_points *points = sampling->points;
    ibc_random random = ibc_random_start(sampling->seed, "margin", (uint64_t)number);
    for (int draw = 0; draw < MAX_DRAWS_PER_PAIR; draw++) {
        draw_across_classes(points->source, &sampling->index, &random, pair);
        if (ibc_point_of(points, pair[0]) != ibc_point_of(points, pair[1]))
            return IBC_OK;
    }
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: nearly all the rows are equal, so random pairs cannot estimate the "
                    "margin; use --margin exact",
                    points->source->name);
}

static ibc_status measure_batch(sampler *sampling, int64_t first_sample, int samples)
{
    const ibc_points *points = sampling->points;
    int64_t size = sampling->sample_pairs;
    int kept = sampling->tail + 1;
    for (int64_t i = 0; i < samples * size; i++)
        IBC_TRY(draw_pair(sampling, first_sample * size + i, sampling->pairs[i]));
    IBC_TRY(ibc_points_distances(points, (const int64_t(*)[2])sampling->pairs, samples * size,
                                 sampling->distances));
    for (int64_t sample = 0; sample < samples; sample++) {
        double *distances = sampling->distances + sample * size;
        int64_t own = ibc_sort_present(distances, size);
        for (int i = 0; i < kept; i++)
            sampling->least[sample * kept + i] = i < own ? distances[i] : INFINITY;
    }
    ibc_reduce_least(points->team, sampling->least, kept, samples);
    double all_pairs = sampling->index.pairs_before[points->source->labels.count];
    for (int64_t sample = 0; sample < samples; sample++) {
        const double *least = sampling->least + sample * kept;
        sampling->inverse_sum +=
            1 / ibc_extreme_margin(least, sampling->tail, all_pairs / (double)size);
        sampling->least_seen = fmin(sampling->least_seen, least[0]);
    }
    return IBC_OK;
}

static ibc_status estimate_margin(const ibc_points *points, const ibc_margin_settings *settings,
                                  double *margin)
{
    int64_t classes = points->source->labels.count;
    int64_t repeats = settings->evt_repeats;
    int64_t size = settings->evt_pairs;
    int tail = settings->evt_tail;
    int64_t batch = ibc_min(repeats, ibc_max(1, BATCH_PAIRS / size));
    sampler sampling = {.points = points,
                        .seed = settings->seed,
                        .index = {ibc_allocate(points->source->rows, sizeof(int64_t)),
                                  ibc_allocate(classes + 1, sizeof(int64_t)),
                                  ibc_allocate(classes + 1, sizeof(double))},
                        .sample_pairs = size,
                        .tail = tail,
                        .pairs = ibc_allocate(batch * size, sizeof *sampling.pairs),
                        .distances = ibc_allocate(batch * size, sizeof(double)),
                        .least = ibc_allocate(batch * (tail + 1), sizeof(double)),
                        .least_seen = INFINITY};
    bool allocated = sampling.index.rows && sampling.index.starts && sampling.index.pairs_before &&
                     sampling.pairs && sampling.distances && sampling.least;
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        index_classes(points->source, &sampling.index);
    for (int64_t first = 0; status == IBC_OK && first < repeats; first += batch)
        status = measure_batch(&sampling, first, (int)ibc_min(batch, repeats - first));
    if (status == IBC_OK)
        *margin = fmin((double)repeats / sampling.inverse_sum, sampling.least_seen);
    free(sampling.index.rows);
    free(sampling.index.starts);
    free(sampling.index.pairs_before);
    free(sampling.pairs);
    free(sampling.distances);
    free(sampling.least);
    return status;
}

ibc_status ibc_measure_margin(const ibc_points *points, const ibc_graph *graph,
                              const ibc_margin_settings *settings, ibc_margin *margin)
{
    const ibc_source *source = points->source;
    *margin = (ibc_margin){.value = settings->given};
    if (settings->method == IBC_MARGIN_GIVEN || !source->labels.codes)
        return IBC_OK;
    if (settings->method == IBC_MARGIN_EVT) {
        IBC_TRY(estimate_margin(points, settings, &margin->value));
    } else {
        margin->pair = graph->pair_count > 0 ? graph->pairs[0] : (ibc_close_pair){0};
        margin->value = margin->pair.distance;
    }
    margin->value *= source->scale;
    if (!(margin->value > 0) || isinf(margin->value))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the margin is too large or too small for float64; rescale the data, "
                        "or give --margin NUMBER",
                        source->name);
    return IBC_OK;
}
