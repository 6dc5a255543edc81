#include "measure/margin.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/status.h"
#include "dataset/trace.h"
#include "estimate/separation.h"
#include "measure/quantile_margin.h"
#include "measure/random_pairs.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

/* Samples are measured together, since each batch may cost a pass over data that are streamed. */
enum { BATCH_PAIRS = 1 << 19 };

typedef struct {
    const ibc_points *points;
    ibc_pair_drawer drawer;
    int64_t sample_pairs;
    int tail;
    int64_t (*pairs)[2];
    double *distances;
    double *least; /* tail + 1 for each sample of a batch */
    double inverse_sum;
    double least_seen;
} sampler;

static ibc_status measure_batch(sampler *sampling, int64_t first_sample, int samples)
{
    const ibc_points *points = sampling->points;
    int64_t size = sampling->sample_pairs;
    int kept = sampling->tail + 1;
    IBC_TRY(ibc_draw_random_pairs(&sampling->drawer, first_sample * size, samples * size,
                                  sampling->pairs));
    IBC_TRY(ibc_points_distances(points, (const int64_t(*)[2])sampling->pairs, samples * size,
                                 sampling->distances));
    for (int64_t sample = 0; sample < samples; sample++) {
        double *distances = sampling->distances + sample * size;
        int64_t own = ibc_sort_present(distances, size);
        for (int i = 0; i < kept; i++)
            sampling->least[sample * kept + i] = i < own ? distances[i] : INFINITY;
    }
    ibc_reduce_least(points->team, sampling->least, kept, samples);
    double all_pairs = sampling->drawer.pairs_before[points->source->labels.count];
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
    int64_t repeats = settings->evt_repeats;
    int64_t size = settings->evt_pairs;
    int tail = settings->evt_tail;
    int64_t batch = ibc_min(repeats, ibc_max(1, BATCH_PAIRS / size));
    sampler sampling = {.points = points,
                        .sample_pairs = size,
                        .tail = tail,
                        .pairs = ibc_allocate(batch * size, sizeof *sampling.pairs),
                        .distances = ibc_allocate(batch * size, sizeof(double)),
                        .least = ibc_allocate(batch * (tail + 1), sizeof(double)),
                        .least_seen = INFINITY};
    bool allocated = sampling.pairs && sampling.distances && sampling.least;
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_pair_drawer_start(points, settings->seed, &sampling.drawer);
    for (int64_t first = 0; status == IBC_OK && first < repeats; first += batch)
        status = measure_batch(&sampling, first, (int)ibc_min(batch, repeats - first));
    if (status == IBC_OK)
        *margin = fmin((double)repeats / sampling.inverse_sum, sampling.least_seen);
    ibc_pair_drawer_release(&sampling.drawer);
    free(sampling.pairs);
    free(sampling.distances);
    free(sampling.least);
    return status;
}

ibc_status ibc_measure_margin(const ibc_points *points, const ibc_graph *graph,
                              const ibc_margin_settings *settings, ibc_margin *margin)
{
    const ibc_source *source = points->source;
    *margin = (ibc_margin){.value = settings->given, .robust = NAN};
    if (settings->robust && source->labels.codes)
        IBC_TRY(ibc_quantile_margin(points, graph, IBC_ROBUST_QUANTILE, &margin->robust));
    margin->robust *= source->scale;
    if (settings->method == IBC_MARGIN_GIVEN || !(source->labels.codes || settings->by_targets))
        return IBC_OK;
    if (settings->by_targets && graph->pair_count == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: no two different rows have targets more than the tolerance apart, so "
                        "there is no margin; lower --tolerance, or give --margin NUMBER",
                        source->name);
    if (settings->method == IBC_MARGIN_QUANTILE) {
        IBC_TRY(ibc_quantile_margin(points, graph, settings->quantile, &margin->value));
    } else if (settings->method == IBC_MARGIN_EVT) {
        IBC_TRY(estimate_margin(points, settings, &margin->value));
    } else {
        margin->pair = graph->pair_count > 0 ? graph->pairs[0] : (ibc_close_pair){0};
        margin->value = margin->pair.distance;
        IBC_TRY(ibc_trace_rows(points->team, source, margin->pair.rows, 2));
    }
    margin->value *= source->scale;
    if (!(margin->value > 0) || isinf(margin->value))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the margin is too large or too small for float64; rescale the data, "
                        "or give --margin NUMBER",
                        source->name);
    return IBC_OK;
}
