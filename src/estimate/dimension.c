#include "estimate/dimension.h"

#include <math.h>

static const double NORMAL_QUANTILE_975 = 1.959963984540054;

double ibc_log_ratio(double far, double near)
{
    double ratio = far / near;
    return isinf(ratio) ? log(far) - log(near) : log(ratio);
}

void ibc_dimension_by_k(const double *gap_sums, int gap_count, int64_t points, double *dimensions)
{
    /* The gap above T_j lies between T_k and each of j nearer neighbours. */
    double total = 0;
    for (int j = 1; j <= gap_count; j++) {
        total += j * gap_sums[j - 1];
        dimensions[j - 1] = total == 0 ? INFINITY : (double)points * j / total;
    }
}

void ibc_dimension_interval(double dimension, double relative_error, double *low, double *high)
{
    double factor = exp(NORMAL_QUANTILE_975 * relative_error);
    *low = dimension / factor;
    *high = dimension * factor;
}

double ibc_dimension_relative_error(double low, double high)
{
    return log(high / low) / (2 * NORMAL_QUANTILE_975);
}

int64_t ibc_twonn_heights(int64_t first, int64_t count, int64_t total, double *heights)
{
    int64_t fitted = 0;
    for (; fitted < count && first + fitted < total * 9 / 10; fitted++)
        heights[fitted] = -log((double)(total - first - fitted - 1) / (double)total);
    return fitted;
}

ibc_twonn_fit ibc_twonn_add(ibc_twonn_fit fit, const double *log_ratios, const double *heights,
                            int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        fit.products += log_ratios[i] * heights[i];
        fit.squares += log_ratios[i] * log_ratios[i];
    }
    return fit;
}

double ibc_twonn_dimension(ibc_twonn_fit fit)
{
    return fit.squares > 0 ? fit.products / fit.squares : NAN;
}

double ibc_gride_first_inverse(int n, double mean_log_ratio)
{
    double expected = 0;
    for (int j = n; j < 2 * n; j++)
        expected += 1.0 / j;
    return mean_log_ratio / expected;
}

ibc_gride_term ibc_gride_term_at(double inverse, double log_ratio)
{
    /* The value is x / (1 - exp(-x / inverse)), and the slope its derivative in `inverse`. */
    double exponent = log_ratio / inverse;
    if (exponent < 1e-5)
        return (ibc_gride_term){inverse + log_ratio / 2, 1};
    double tail = exp(-exponent);
    double gain = exponent / (1 - tail);
    return (ibc_gride_term){inverse * gain, gain * gain * tail};
}

double ibc_gride_next_inverse(int n, double inverse, double mean_log_ratio, ibc_gride_term mean)
{
    double score = inverse + (n - 1) * mean.value - (2.0 * n - 1) * mean_log_ratio;
    return inverse - score / (1 + (n - 1) * mean.slope);
}
