/* The long constants come from the published formulas, in NumPy and SciPy. */
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "estimate/dimension.h"
#include "estimate/separation.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define assert_close(got, wanted) assert_true(fabs((got) / (wanted)-1) < 1e-11)

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double draw(ibc_random *random, int style)
{
    switch (style) {
    case 0:
        return ibc_random_uniform(random);
    case 1:
        return (double)ibc_random_below(random, 4);
    case 2:
        return 1 + 0x1p-52 * (double)ibc_random_below(random, 1000);
    default:
        return ldexp(ibc_random_uniform(random), (int)ibc_random_below(random, 2200) - 1100);
    }
}

static void sorts_as_qsort_does(void **state)
{
    (void)state;
    enum { MOST = 20000 };
    static double values[MOST];
    static double wanted[MOST];
    ibc_random random = ibc_random_start(1, "sort", 0);
    for (int trial = 0; trial < 80; trial++) {
        int64_t count = ibc_random_below(&random, trial < 60 ? 100 : MOST);
        int64_t present = 0;
        for (int64_t i = 0; i < count; i++) {
            values[i] = ibc_random_below(&random, 10) == 0 ? NAN : draw(&random, trial % 4);
            if (!isnan(values[i]))
                wanted[present++] = values[i];
        }
        qsort(wanted, (size_t)present, sizeof *wanted, compare_doubles);
        assert_int_equal(ibc_sort_present(values, count), present);
        assert_memory_equal(values, wanted, (size_t)present * sizeof *values);
    }
}

static void extreme_margin_follows_the_formula(void **state)
{
    (void)state;
    double heavy[51];
    double bounded[51];
    for (int i = 0; i < 51; i++) {
        heavy[i] = pow(i + 1, 0.25);
        bounded[i] = 1 + (i + 1) / 50.0;
    }
    assert_close(ibc_extreme_margin(heavy, 50, 1000), 0.3700132976549725);
    assert_close(ibc_extreme_margin(bounded, 50, 1000), 1.0044021673689882);
}

static void extreme_margin_is_never_above_the_sample(void **state)
{
    (void)state;
    assert_true(ibc_extreme_margin((double[]){3, 3, 3, 3}, 3, 1000) == 3);
    assert_true(ibc_extreme_margin((double[]){2, 2, 2, 3}, 3, 1000) == 2);
    assert_true(ibc_extreme_margin((double[]){1, 2, 3, 4}, 3, 0.01) == 1);
}

static void gride_converges_from_far_off(void **state)
{
    (void)state;
    static const double LOG_RATIOS[] = {0.05, 0.11, 0.2, 0.35, 0.8};
    const double mean = 1.51 / 5;
    const double starts[] = {1e-6, ibc_gride_first_inverse(4, mean), 1e6};
    for (int start = 0; start < IBC_COUNT_OF(starts); start++) {
        double inverse = starts[start];
        for (int step = 0; step < 8; step++) {
            ibc_gride_term average = {0, 0};
            for (int i = 0; i < 5; i++) {
                average.value += ibc_gride_term_at(inverse, LOG_RATIOS[i]).value / 5;
                average.slope += ibc_gride_term_at(inverse, LOG_RATIOS[i]).slope / 5;
            }
            inverse = ibc_gride_next_inverse(4, inverse, mean, average);
        }
        assert_close(1 / inverse, 2.5611292879802745);
    }
}

static void twonn_reads_the_slope_of_a_pareto_law(void **state)
{
    (void)state;
    double log_ratios[100];
    for (int i = 0; i < 100; i++)
        log_ratios[i] = i < 90 ? -log(1 - (i + 1) / 100.0) / 7 : 1000;
    double heights[100];
    ibc_twonn_fit fit = {0};
    for (int64_t first = 0; first < 100; first += 25)
        fit = ibc_twonn_add(fit, log_ratios + first, heights,
                            ibc_twonn_heights(first, 25, 100, heights));
    assert_close(ibc_twonn_dimension(fit), 7);
    assert_true(isnan(
        ibc_twonn_dimension(ibc_twonn_add((ibc_twonn_fit){0}, (double[]){0, 0}, heights, 2))));
}

static void log_ratio_survives_overflow(void **state)
{
    (void)state;
    assert_close(ibc_log_ratio(1e300, 1e-300), 600 * log(10));
}

/* Cover and Hart's bound is met by error = bayes (2 - bayes classes / (classes - 1)). */
static void bayes_bound_inverts_cover_and_hart(void **state)
{
    (void)state;
    assert_close(ibc_bayes_error_bound(0.1 * (2 - 0.1 * 2), 2), 0.1);
    assert_close(ibc_bayes_error_bound(0.3 * (2 - 0.3 * 10 / 9), 10), 0.3);
    assert_close(ibc_bayes_error_bound(1, 4), 0.75);
    assert_true(ibc_bayes_error_bound(0, 4) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorts_as_qsort_does),
        cmocka_unit_test(extreme_margin_follows_the_formula),
        cmocka_unit_test(extreme_margin_is_never_above_the_sample),
        cmocka_unit_test(gride_converges_from_far_off),
        cmocka_unit_test(twonn_reads_the_slope_of_a_pareto_law),
        cmocka_unit_test(log_ratio_survives_overflow),
        cmocka_unit_test(bayes_bound_inverts_cover_and_hart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
