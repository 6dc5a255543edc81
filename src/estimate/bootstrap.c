#include "estimate/bootstrap.h"

#include "base/memory.h"
#include "base/quantile.h"
#include "base/random.h"
#include "base/stop.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ibc_bootstrap {
    int64_t resamples;
    double *values;  /* models x statistics x resamples */
    double *scratch; /* resamples */
};

static double *values_of(const ibc_bootstrap *bootstrap, int32_t model, int statistic)
{
    return bootstrap->values +
           ((int64_t)model * IBC_STATISTIC_COUNT + statistic) * bootstrap->resamples;
}

/* A task drawn several times has that many times its weight. */
static void draw_weights(const ibc_task_set *tasks, uint64_t seed, int64_t resample,
                         double *weights)
{
    ibc_random random = ibc_random_start(seed, "bootstrap", (uint64_t)resample);
    memset(weights, 0, (size_t)tasks->count * sizeof *weights);
    for (int32_t draw = 0; draw < tasks->count; draw++) {
        int64_t task = ibc_random_below(&random, tasks->count);
        weights[task] += tasks->weights[task];
    }
}

static ibc_status resample_all(ibc_bootstrap *bootstrap, const ibc_model_scores *models,
                               int32_t model_count, const ibc_task_set *tasks, uint64_t seed)
{
    int64_t count = tasks->count;
    double *work = ibc_allocate(3 * count, sizeof *work);
    if (!work)
        return IBC_ERROR_MEMORY;
    ibc_task_set drawn = {tasks->difficulties, work, tasks->count};
    ibc_curve curve = {work + count, work + 2 * count, 0};
    for (int64_t resample = 0; resample < bootstrap->resamples && !*ibc_stop_flag(); resample++) {
        draw_weights(tasks, seed, resample, drawn.weights);
        for (int32_t model = 0; model < model_count; model++) {
            ibc_statistics found = ibc_model_statistics(&models[model], &drawn, &curve);
            for (int statistic = 0; statistic < IBC_STATISTIC_COUNT; statistic++)
                values_of(bootstrap, model, statistic)[resample] = found.of[statistic];
        }
    }
    free(work);
    return ibc_check_stop();
}

ibc_status ibc_bootstrap_run(const ibc_model_scores *models, int32_t model_count,
                             const ibc_task_set *tasks, int64_t resamples, uint64_t seed,
                             ibc_bootstrap **bootstrap)
{
    *bootstrap = NULL;
    ibc_bootstrap *made = ibc_allocate(1, sizeof *made);
    if (!made)
        return IBC_ERROR_MEMORY;
    made->resamples = resamples;
    made->values = ibc_allocate(resamples * model_count, IBC_STATISTIC_COUNT * sizeof(double));
    made->scratch = ibc_allocate(resamples, sizeof(double));
    ibc_status status = made->values && made->scratch
                            ? resample_all(made, models, model_count, tasks, seed)
                            : IBC_ERROR_MEMORY;
    if (status == IBC_OK)
        *bootstrap = made;
    else
        ibc_bootstrap_free(made);
    return status;
}

void ibc_bootstrap_free(ibc_bootstrap *bootstrap)
{
    if (!bootstrap)
        return;
    free(bootstrap->values);
    free(bootstrap->scratch);
    free(bootstrap);
}

/* `less` may be NULL. A resample that holds none of a model's tasks has no value. */
static ibc_bootstrap_interval middle_of(ibc_bootstrap *bootstrap, const double *values,
                                        const double *less, double confidence)
{
    int64_t count = 0;
    for (int64_t i = 0; i < bootstrap->resamples; i++) {
        double value = less ? values[i] - less[i] : values[i];
        if (!isnan(value))
            bootstrap->scratch[count++] = value;
    }
    if (count == 0)
        return (ibc_bootstrap_interval){NAN, NAN};
    double low = ibc_quantile(bootstrap->scratch, count, (1 - confidence) / 2);
    double high = ibc_quantile(bootstrap->scratch, count, (1 + confidence) / 2);
    return (ibc_bootstrap_interval){low, high};
}

ibc_bootstrap_interval ibc_bootstrap_range(ibc_bootstrap *bootstrap, int32_t model,
                                           ibc_statistic statistic, double confidence)
{
    return middle_of(bootstrap, values_of(bootstrap, model, statistic), NULL, confidence);
}

ibc_bootstrap_interval ibc_bootstrap_difference(ibc_bootstrap *bootstrap, int32_t model,
                                                int32_t other, ibc_statistic statistic,
                                                double confidence)
{
    return middle_of(bootstrap, values_of(bootstrap, model, statistic),
                     values_of(bootstrap, other, statistic), confidence);
}

int64_t ibc_bootstrap_least_tasks(double confidence)
{
    return (int64_t)ceil(1 - log2(1 - confidence));
}
