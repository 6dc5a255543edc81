/* Second opinions on the dimension: TwoNN, and GRIDE at each scale that the neighbours reach. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/status.h"
#include "estimate/dimension.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_SCALES = 30, MAX_NEWTON_STEPS = 100 };

/* Newton's method doubles the digits with each step, so the error after one this small is 1e-12. */
static const double LAST_STEP = 1e-6;

typedef struct {
    int64_t anchors;
    double log_ratio;
    double distance;
} scale_means;

/* Sets ln(T_2n / T_n) for each own row, NaN where the row is no anchor. */
static scale_means take_ratios(const ibc_job *job, int n, double *log_ratios)
{
    enum { RATIOS, DISTANCES, SUMS };
    ibc_exact_sum sums[SUMS] = {0};
    int64_t anchors = 0;
    for (int64_t own = 0; own < job->points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_job_anchor(job, own);
        log_ratios[own] = NAN;
        if (!neighbors)
            continue;
        double far = neighbors[2 * n - 1].distance;
        log_ratios[own] = ibc_log_ratio(far, neighbors[n - 1].distance);
        ibc_exact_sum_add(&sums[RATIOS], log_ratios[own]);
        ibc_exact_sum_add(&sums[DISTANCES], far);
        anchors++;
    }
    anchors = ibc_reduce_integer(job->team, anchors, IBC_SUM);
    ibc_reduce_sums(job->team, sums, SUMS);
    return (scale_means){anchors, ibc_exact_sum_value(&sums[RATIOS]) / (double)anchors,
                         ibc_exact_sum_value(&sums[DISTANCES]) / (double)anchors};
}

static ibc_gride_term mean_term(const ibc_job *job, const double *log_ratios, int64_t anchors,
                                double inverse)
{
    enum { VALUES, SLOPES, SUMS };
    ibc_exact_sum sums[SUMS] = {0};
    for (int64_t own = 0; own < job->points->own_rows; own++) {
        if (isnan(log_ratios[own]))
            continue;
        ibc_gride_term term = ibc_gride_term_at(inverse, log_ratios[own]);
        ibc_exact_sum_add(&sums[VALUES], term.value);
        ibc_exact_sum_add(&sums[SLOPES], term.slope);
    }
    ibc_reduce_sums(job->team, sums, SUMS);
    return (ibc_gride_term){ibc_exact_sum_value(&sums[VALUES]) / (double)anchors,
                            ibc_exact_sum_value(&sums[SLOPES]) / (double)anchors};
}

static double gride(const ibc_job *job, int n, const double *log_ratios, scale_means means)
{
    if (means.log_ratio == 0)
        return NAN;
    double inverse = ibc_gride_first_inverse(n, means.log_ratio);
    /* At n = 1 the start is the answer. */
    for (int step = 0; n > 1 && step < MAX_NEWTON_STEPS; step++) {
        double before = inverse;
        inverse = ibc_gride_next_inverse(n, inverse, means.log_ratio,
                                         mean_term(job, log_ratios, means.anchors, inverse));
        if (fabs(inverse - before) <= LAST_STEP * inverse)
            break;
    }
    return 1 / inverse;
}

/* Uses up `log_ratios`, which has an entry for every row. */
static void add_twonn(const ibc_job *job, double *log_ratios)
{
    ibc_reduce_share(job->team, log_ratios, job->source->rows);
    if (job->team->rank != 0)
        return;
    int64_t count = ibc_sort_present(log_ratios, job->source->rows);
    double dimension = ibc_dimension_twonn(log_ratios, count);
    if (!isnan(dimension))
        ibc_record_set_real(job->record, "dimension_twonn", dimension);
}

static void add_opinions(const ibc_job *job, double *log_ratios)
{
    double *own_ratios = log_ratios + job->points->first_row;
    int64_t neighbors[MAX_SCALES] = {0};
    double distances[MAX_SCALES] = {0};
    double dimensions[MAX_SCALES] = {0};
    int scales = 1;
    while (2 << scales <= ibc_job_largest_k(job))
        scales++;
    /* Downwards, which leaves the ratios that TwoNN needs. */
    for (int scale = scales - 1; scale >= 0; scale--) {
        scale_means means = take_ratios(job, 1 << scale, own_ratios);
        neighbors[scale] = 2 << scale;
        distances[scale] = means.distance * job->source->scale;
        dimensions[scale] = gride(job, 1 << scale, own_ratios, means);
    }
    add_twonn(job, log_ratios);
    for (int i = 0, reached = 0; i < job->k_count; i++) {
        while (reached < scales && neighbors[reached] <= job->at_k[i].k)
            reached++;
        ibc_record *table = ibc_record_nest(job->at_k[i].record, "gride");
        ibc_record_set_integers(table, "neighbors", neighbors, reached);
        ibc_record_set_reals(table, "distance", distances, reached);
        ibc_record_set_reals(table, "dimension", dimensions, reached);
    }
}

ibc_status ibc_job_second_opinions(const ibc_job *job)
{
    double *log_ratios = ibc_allocate(job->source->rows, sizeof *log_ratios);
    ibc_status status = ibc_agree(job->team, log_ratios ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        add_opinions(job, log_ratios);
    free(log_ratios);
    return status;
}
