/* The parts of the estimators of intrinsic dimension that need no communication. T_j is the
 * distance from a point to its j-th neighbour. */
#ifndef IBC_ESTIMATE_DIMENSION_H
#define IBC_ESTIMATE_DIMENSION_H

#include <stdint.h>

/* ln(far / near), also where the ratio itself would overflow. */
double ibc_log_ratio(double far, double near);

/* Levina and Bickel's estimate, averaged as MacKay and Ghahramani advise, at each k from 2 to
 * gap_count + 1. gap_sums[j - 1] is the sum over the points of ln(T_(j+1) / T_j). It is infinite
 * where all k neighbours tie. The two arrays may be one. */
void ibc_dimension_by_k(const double *gap_sums, int gap_count, int64_t points, double *dimensions);

/* The ends of the 95% interval of a dimension with this relative standard error, and back. */
void ibc_dimension_interval(double dimension, double relative_error, double *low, double *high);
double ibc_dimension_relative_error(double low, double high);

/* TwoNN (Facco et al. 2017) fits a line through the origin to -ln(1 - F), against the points'
 * ln(T_2 / T_1) in ascending order. */
typedef struct {
    double products, squares;
} ibc_twonn_fit;

/* Sets -ln(1 - F) for `count` of `total` ratios, from the `first` on. Returns how many of them are
 * fitted: the largest tenth of all are not. */
int64_t ibc_twonn_heights(int64_t first, int64_t count, int64_t total, double *heights);
ibc_twonn_fit ibc_twonn_add(ibc_twonn_fit fit, const double *log_ratios, const double *heights,
                            int64_t count);
double ibc_twonn_dimension(ibc_twonn_fit fit); /* NaN if all the distances tie */

/* GRIDE (Denti et al. 2022) maximises a likelihood of x = ln(T_2n / T_n). Its score is convex in
 * the inverse dimension, so Newton's method on that converges from any start. */
typedef struct {
    double value;
    double slope;
} ibc_gride_term;

double ibc_gride_first_inverse(int n, double mean_log_ratio);
ibc_gride_term ibc_gride_term_at(double inverse, double log_ratio);
double ibc_gride_next_inverse(int n, double inverse, double mean_log_ratio, ibc_gride_term mean);

#endif
