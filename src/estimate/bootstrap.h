/* The bootstrap over tasks. All models see the same resamples, so their differences are paired. */
#ifndef IBC_ESTIMATE_BOOTSTRAP_H
#define IBC_ESTIMATE_BOOTSTRAP_H

#include "base/status.h"
#include "estimate/generality.h"

typedef struct ibc_bootstrap ibc_bootstrap;

/* The middle `confidence` of the resamples. NaN if no resample gave a value. */
typedef struct {
    double low;
    double high;
} ibc_bootstrap_interval;

ibc_status ibc_bootstrap_run(const ibc_model_scores *models, int32_t model_count,
                             const ibc_task_set *tasks, int64_t resamples, uint64_t seed,
                             ibc_bootstrap **bootstrap);

/* Accepts NULL. */
void ibc_bootstrap_free(ibc_bootstrap *bootstrap);

ibc_bootstrap_interval ibc_bootstrap_range(ibc_bootstrap *bootstrap, int32_t model,
                                           ibc_statistic statistic, double confidence);

/* Of the model's statistic less the other's. */
ibc_bootstrap_interval ibc_bootstrap_difference(ibc_bootstrap *bootstrap, int32_t model,
                                                int32_t other, ibc_statistic statistic,
                                                double confidence);

/* With fewer tasks than this, one of two equal models wins them all by chance too often for any
 * difference to count, however narrow its interval. */
int64_t ibc_bootstrap_least_tasks(double confidence);

#endif
