#include "base/exact_sum.h"
#include "base/numbers.h"
#include "base/random.h"

#include <float.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static double sum_of(const double *terms, int count)
{
    ibc_exact_sum sum = {0};
    for (int i = 0; i < count; i++)
        ibc_exact_sum_add(&sum, terms[i]);
    return ibc_exact_sum_value(&sum);
}

#define SUM(...) sum_of((double[]){__VA_ARGS__}, IBC_COUNT_OF(((double[]){__VA_ARGS__})))

static double any_double(ibc_random *random, int exponent)
{
    return ldexp(ibc_random_gaussian(random), exponent);
}

static void rounds_once_and_to_even(void **state)
{
    (void)state;
    assert_true(sum_of(NULL, 0) == 0);
    assert_true(SUM(1e300, 1, -1e300) == 1);
    assert_true(SUM(1, 0x1p-53) == 1);
    assert_true(SUM(1, 0x1p-53, DBL_TRUE_MIN) == 1 + 0x1p-52);
    assert_true(SUM(-1, -0x1p-53, -DBL_TRUE_MIN) == -1 - 0x1p-52);
    assert_true(SUM(1 + 0x1p-52, 0x1p-53) == 1 + 0x1p-51);
    assert_true(SUM(DBL_MIN, -DBL_TRUE_MIN) == DBL_MIN - DBL_TRUE_MIN);
    assert_true(SUM(DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
    assert_true(SUM(DBL_MAX, DBL_MAX) == INFINITY);
}

static void keeps_infinities_and_nan(void **state)
{
    (void)state;
    assert_true(SUM(1, INFINITY) == INFINITY);
    assert_true(SUM(1, -INFINITY) == -INFINITY);
    assert_true(isnan(SUM(INFINITY, -INFINITY)));
    assert_true(isnan(SUM(1, NAN)));
}

/* The processor's sum of two doubles is correctly rounded too. */
static void agrees_with_one_addition(void **state)
{
    (void)state;
    ibc_random random = ibc_random_start(1, "pairs", 0);
    for (int trial = 0; trial < 100000; trial++) {
        int exponent = (int)ibc_random_below(&random, 2090) - 1074;
        double a = any_double(&random, exponent);
        double b = any_double(&random, exponent - (int)ibc_random_below(&random, 70));
        assert_true(SUM(a, b) == a + b);
    }
}

static void merged_parts_cancel_exactly(void **state)
{
    (void)state;
    ibc_random random = ibc_random_start(2, "parts", 0);
    ibc_exact_sum parts[7] = {0};
    for (int i = 0; i < 10000; i++) {
        double term = any_double(&random, (int)ibc_random_below(&random, 2000) - 1000);
        ibc_exact_sum_add(&parts[ibc_random_below(&random, 7)], term);
        ibc_exact_sum_add(&parts[ibc_random_below(&random, 7)], -term);
    }
    ibc_exact_sum_add(&parts[3], -0.1);
    ibc_exact_sum total = {0};
    for (int part = 0; part < 7; part++) {
        ibc_exact_sum_settle(&parts[part]);
        for (int word = 0; word < IBC_EXACT_SUM_WORDS; word++)
            total.words[word] += parts[part].words[word];
    }
    assert_true(ibc_exact_sum_value(&total) == -0.1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rounds_once_and_to_even),
        cmocka_unit_test(keeps_infinities_and_nan),
        cmocka_unit_test(agrees_with_one_addition),
        cmocka_unit_test(merged_parts_cancel_exactly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
