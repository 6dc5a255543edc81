#include "formula/difficulty.h"
#include "formula/kinds.h"
#include "formula/logarithms.h"
#include "options/options.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static void assert_close(double value, double expected, double tolerance)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%.17g is not %.17g", value, expected);
}

static void binomials_match_their_products(void **state)
{
    (void)state;
    for (int exponent = -3; exponent <= 120; exponent++) {
        double a = pow(3.7, exponent);
        long double sum = 0;
        for (int b = 1; b <= 60; b++) {
            sum += log1pl((long double)a / b);
            assert_close(ibc_log_binomial(a, b), (double)sum, 1e-13 * (1 + (double)sum));
        }
    }
}

static void powers_round_into_the_next_decade(void **state)
{
    (void)state;
    static const struct {
        double exponent;
        const char *text;
    } cases[] = {{0, "1.00e+00"},      {4.99999, "1.00e+05"},         {-0.5, "3.16e-01"},
                 {648.5, "3.16e+648"}, {2e12, "1.00e+2000000000000"}, {-INFINITY, "0"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[IBC_POWER_TEXT_BYTES];
        ibc_power_text(cases[i].exponent, text);
        assert_string_equal(text, cases[i].text);
    }
}

static ibc_record *task(double dimension, double margin)
{
    ibc_record *record = ibc_record_create();
    ibc_record_set_integer(record, "rows", 1000);
    ibc_record_set_integer(record, "classes", 10);
    ibc_record_set_real(record, "radius", 20);
    ibc_record_set_real(record, "margin", margin);
    ibc_record_set_real(record, "dimension", dimension);
    return record;
}

static double log10_bits(double dimension, double margin)
{
    ibc_record *record = task(dimension, margin);
    assert_int_equal(ibc_difficulty_add(record, NULL), IBC_OK);
    double value = ibc_record_real(record, "log10_bits", NAN);
    assert_int_equal(ibc_record_type(record, "log10_bits_low"), IBC_VALUE_ABSENT);
    ibc_record_free(record);
    return value;
}

static void the_range_spans_the_interval_and_ten_label_errors(void **state)
{
    (void)state;
    ibc_record *record = task(14.2, 1);
    ibc_record_set_real(record, "dimension_low", 13);
    ibc_record_set_real(record, "dimension_high", 16);
    ibc_record *errors = ibc_record_nest(record, "label_errors");
    ibc_record_set_integers(errors, "pairs_removed", (int64_t[]){1, 10, 100}, 3);
    ibc_record_set_reals(errors, "margin", (double[]){1.5, 2, 3}, 3);
    assert_int_equal(ibc_difficulty_add(record, NULL), IBC_OK);

    assert_close(ibc_record_real(record, "log10_bits_low", NAN), log10_bits(13, 2), 0);
    assert_close(ibc_record_real(record, "log10_bits_high", NAN), log10_bits(16, 1), 0);
    int64_t count = 0;
    const double *each =
        ibc_record_reals(ibc_record_child(record, "label_errors"), "log10_bits", &count);
    assert_int_equal(count, 3);
    assert_close(each[2], log10_bits(14, 3), 0);
    ibc_record_free(record);
}

static void few_shot_tasks_are_counted_over_groups(void **state)
{
    (void)state;
    ibc_record *record = task(5, 1);
    ibc_record_set_text(record, "kind", "few-shot");
    ibc_record_set_real(record, "group_dimension", 3);
    ibc_record_set_integer(record, "ways", 3);
    ibc_record_set_integer(record, "shots", 2);
    ibc_record *groups = ibc_record_nest(record, "group_table");
    ibc_record_set_integers(groups, "classes", (int64_t[]){5, 2, 4}, 3);
    ibc_record_set_integers(groups, "rows", (int64_t[]){20, 5, 4}, 3);
    assert_int_equal(ibc_difficulty_add(record, NULL), IBC_OK);
    /* binom(5, 3) binom(4, 2)^3 + binom(3, 3) binom(2.5, 2)^3, and one row a class is too few. */
    assert_close(ibc_record_real(record, "log10_training_tasks", NAN),
                 log10(10 * 216 + pow(1.875, 3)), 1e-13);

    ibc_record_set_integer(record, "shots", 5);
    assert_int_equal(ibc_difficulty_add(record, NULL), IBC_ERROR_INPUT);
    ibc_record_free(record);
}

static void the_option_offers_every_kind(void **state)
{
    (void)state;
    ibc_options *options = NULL;
    assert_int_equal(ibc_options_create("measure", &options), IBC_OK);
    assert_string_equal(ibc_options_text(options, "kind"), ibc_kinds[0]->name);
    for (const ibc_kind *const *kind = ibc_kinds; *kind; kind++)
        assert_int_equal(ibc_options_set(options, "kind", (*kind)->name), IBC_OK);
    ibc_options_free(options);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(binomials_match_their_products),
        cmocka_unit_test(powers_round_into_the_next_decade),
        cmocka_unit_test(the_range_spans_the_interval_and_ten_label_errors),
        cmocka_unit_test(few_shot_tasks_are_counted_over_groups),
        cmocka_unit_test(the_option_offers_every_kind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
