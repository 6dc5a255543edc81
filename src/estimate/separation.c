#include "estimate/separation.h"

#include "estimate/dimension.h"

#include <math.h>

/* (1 - min(index, 0)) (reach^index - 1) / index, with its limits. */
static double extrapolation(double index, double reach)
{
    if (index == 0)
        return log(reach);
    if (isinf(index))
        return 1;
    return (1 - fmin(index, 0)) * expm1(index * log(reach)) / index;
}

double ibc_extreme_margin(const double *least, int tail, double pairs_per_sampled)
{
    double threshold = least[tail];
    double first = 0;
    double second = 0;
    for (int i = 0; i < tail; i++) {
        double excess = ibc_log_ratio(threshold, least[i]);
        first += excess / tail;
        second += excess * excess / tail;
    }
    double reach = tail * pairs_per_sampled;
    if (second == 0 || reach <= 1)
        return least[0];
    double spread = 1 - first * first / second;
    double index = spread > 0 ? first + 1 - 1 / (2 * spread) : -INFINITY;
    return fmin(threshold / (1 + first * extrapolation(index, reach)), least[0]);
}

double ibc_bayes_error_bound(double nearest_neighbor_error, int64_t classes)
{
    double guessing = 1 - 1 / (double)classes;
    return guessing * (1 - sqrt(fmax(0, 1 - nearest_neighbor_error / guessing)));
}
