#include "formula/spread.h"

#include "base/memory.h"
#include "base/status.h"
#include "formula/parameters.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const char *margins;
    const char *list;
    const char *mean;
    const char *deviation;
    bool rounds;
} figure;

static double log10_bits_of(const ibc_task_parameters *task, bool rounds)
{
    ibc_task_parameters used = ibc_parameters_used(task);
    if (!rounds) {
        used.dimension = fmax(1, task->dimension);
        used.group_dimension = fmax(1, task->group_dimension);
    }
    return used.kind->bits(&used).log10_bits;
}

/* A parameter that is not the first replicate's was given, and then holds for them all. */
static void vary(const ibc_record *result, const char *key, int64_t replicate, double *parameter)
{
    int64_t count = 0;
    const double *values = ibc_record_reals(result, key, &count);
    if (replicate < count && values[0] == *parameter)
        *parameter = values[replicate];
}

static void add_moments(ibc_record *result, const figure *keys, const double *values, int64_t count)
{
    double mean = 0, squares = 0;
    for (int64_t i = 0; i < count; i++)
        mean += values[i];
    mean /= (double)count;
    for (int64_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    ibc_record_remove(result, keys->mean);
    ibc_record_remove(result, keys->deviation);
    /* A replicate of 0 bits has no logarithm. */
    if (isfinite(mean))
        ibc_record_set_real(result, keys->mean, mean);
    if (isfinite(mean) && count > 1)
        ibc_record_set_real(result, keys->deviation, sqrt(squares / (double)(count - 1)));
}

static ibc_status add_replicates(ibc_record *result, const figure *keys,
                                 const ibc_task_parameters *first)
{
    int64_t count = 0;
    if (!ibc_record_reals(result, "replicate_dimension", &count))
        return IBC_OK;
    double *values = ibc_allocate(count, sizeof *values);
    if (!values)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        ibc_task_parameters task = *first;
        vary(result, keys->margins, i, &task.margin);
        vary(result, "replicate_radius", i, &task.radius);
        vary(result, "replicate_dimension", i, &task.dimension);
        vary(result, "replicate_group_dimension", i, &task.group_dimension);
        vary(result, "replicate_bound", i, &task.bound);
        vary(result, "replicate_wasserstein", i, &task.wasserstein);
        values[i] = log10_bits_of(&task, keys->rounds);
    }
    ibc_record_set_reals(result, keys->list, values, count);
    add_moments(result, keys, values, count);
    free(values);
    return IBC_OK;
}

ibc_status ibc_spread_add(ibc_record *result, const ibc_task_parameters *task)
{
    static const figure PAPER = {"replicate_margin", "replicate_log10_bits", "log10_bits_mean",
                                 "log10_bits_sd", true};
    static const figure ROBUST = {"replicate_robust_margin", "replicate_robust_log10_bits",
                                  "robust_log10_bits_mean", "robust_log10_bits_sd", false};
    ibc_task_parameters robust = *task;
    robust.margin = ibc_record_real(result, "robust_margin", NAN);
    if (robust.margin > 0) {
        ibc_bits_write(result, "robust_log10_bits", "robust_bits", log10_bits_of(&robust, false));
        IBC_TRY(add_replicates(result, &ROBUST, &robust));
    }
    return add_replicates(result, &PAPER, task);
}
