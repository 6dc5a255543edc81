/* The public call on rows in memory: any split among the ranks gives one rank's result. */
#include "base/numbers.h"
#include "base/random.h"
#include "base/record.h"

#include <ibc/measure.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ROWS = 150, SIDE = 4, FEATURES = SIDE * SIDE, TARGETS = 2, MAX_WORDS = 14 };

static ibc_context *world;
static ibc_context *alone;
static float values[ROWS][FEATURES];
static int16_t targets[ROWS][TARGETS];
static int64_t labels[ROWS];
static int64_t groups[ROWS];

static void make_data(void)
{
    ibc_random random = ibc_random_start(5, "rows", 0);
    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < FEATURES; column++)
            values[row][column] = (float)ibc_random_uniform(&random);
        groups[row] = row % 3;
        labels[row] = (groups[row] * 4 + ibc_random_below(&random, 4) - 5) * 10000000000;
        targets[row][0] = (int16_t)(-3 * row);
        targets[row][1] = (int16_t)(4 * row);
    }
    memcpy(values[ROWS - 1], values[0], sizeof values[0]);
    memcpy(values[80], values[2], sizeof values[0]);
}

static ibc_options *options_of(const char *const *words)
{
    ibc_options *options = NULL;
    assert_int_equal(ibc_options_create("measure", &options), IBC_OK);
    for (int i = 0; i < MAX_WORDS && words[i]; i += 2)
        assert_int_equal(ibc_options_set(options, words[i], words[i + 1]), IBC_OK);
    return options;
}

static ibc_rows *rows_between(int64_t first, int64_t end)
{
    ibc_rows *rows = NULL;
    if (first == end) {
        assert_int_equal(ibc_rows_create(NULL, IBC_UINT8, 0, 0, &rows), IBC_OK);
        return rows;
    }
    assert_int_equal(ibc_rows_create(values[first], IBC_FLOAT32, end - first, FEATURES, &rows),
                     IBC_OK);
    ibc_rows_set_labels(rows, labels + first);
    ibc_rows_set_groups(rows, groups + first);
    ibc_rows_set_targets(rows, targets[first], IBC_INT16, TARGETS);
    ibc_rows_set_image_shape(rows, SIDE, SIDE, 1);
    return rows;
}

/* Uneven shards, a third of them empty. */
static ibc_rows *own_rows(int split)
{
    ibc_random random = ibc_random_start(6, "split", (uint64_t)split);
    int64_t first = 0;
    int64_t end = 0;
    for (int rank = 0; rank <= ibc_context_rank(world); rank++) {
        first = end;
        if (rank == ibc_context_size(world) - 1)
            end = ROWS;
        else if (ibc_random_below(&random, 3) > 0)
            end += ibc_random_below(&random, (ROWS - end) / 2 + 1);
    }
    return rows_between(first, end);
}

static ibc_record *measure(ibc_context *context, ibc_rows *rows, const char *const *words)
{
    ibc_options *options = options_of(words);
    ibc_record *result = NULL;
    if (ibc_measure_rows(context, rows, options, &result) != IBC_OK)
        fail_msg("%s", ibc_error_message());
    ibc_options_free(options);
    ibc_rows_free(rows);
    return result;
}

static void assert_same_result(ibc_record *got, ibc_record *wanted)
{
    ibc_record *records[] = {got, wanted};
    void *packed[2];
    int64_t bytes[2];
    for (int i = 0; i < 2; i++) {
        ibc_record_remove(records[i], "provenance");
        ibc_record_remove(records[i], "timing");
        assert_int_equal(ibc_record_pack(records[i], &packed[i], &bytes[i]), IBC_OK);
        ibc_record_free(records[i]);
    }
    assert_int_equal(bytes[0], bytes[1]);
    assert_memory_equal(packed[0], packed[1], (size_t)bytes[0]);
    free(packed[0]);
    free(packed[1]);
}

static void any_split_gives_the_same_bits(void **state)
{
    (void)state;
    static const char *const CASES[][MAX_WORDS] = {
        {"audit", "true", "k", "9"},
        {"anchors", "40", "margin", "evt", "evt-pairs", "500", "evt-tail", "50", "seed", "3"},
        {"invert", "true", "standardize", "true", "noise", "0.1"},
        {"kind", "few-shot", "ways", "3"},
        {"kind", "control"},
        {"kind", "general", "margin", "0.1"},
    };
    for (int i = 0; i < IBC_COUNT_OF(CASES); i++) {
        ibc_record *wanted = measure(alone, rows_between(0, ROWS), CASES[i]);
        assert_true(isfinite(ibc_record_real(wanted, "log10_bits", NAN)));
        assert_same_result(measure(world, own_rows(i), CASES[i]), wanted);
    }
}

static void rows_in_memory_meet_a_test_file(void **state)
{
    (void)state;
    static const char *const WORDS[] = {"test", "test.csv", "labels", "y", NULL};
    if (ibc_context_rank(world) == 0) {
        FILE *file = fopen(WORDS[1], "w");
        assert_non_null(file);
        for (int column = 0; column < FEATURES; column++)
            fprintf(file, "x%d,", column);
        fputs("y\n", file);
        for (int row = 0; row < 20; row++) {
            for (int column = 0; column < FEATURES; column++)
                fprintf(file, "%.17g,", values[row * 7][column] + (row < 5 ? 0.0 : 0.25));
            fputs("a\n", file);
        }
        assert_int_equal(fclose(file), 0);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    ibc_record *wanted = measure(alone, rows_between(0, ROWS), WORDS);
    assert_int_equal(ibc_record_integer(wanted, "test_rows_in_training", 0), 5);
    assert_same_result(measure(world, own_rows(8), WORDS), wanted);
}

static void the_arrays_reach_the_result(void **state)
{
    (void)state;
    ibc_record *result = measure(world, own_rows(9), (const char *[]){NULL});
    int64_t count = 0;
    const char *const *names = ibc_record_texts(result, "class_names", &count);
    assert_int_equal(count, 12);
    assert_string_equal(names[0], "-50000000000");
    assert_string_equal(names[11], "60000000000");
    assert_int_equal(ibc_record_integer(result, "distinct_rows", 0), ROWS - 2);
    assert_non_null(
        ibc_record_bytes(ibc_record_child(result, "pictures"), "closest_pairs", &count));
    assert_int_equal(count, 20 * 2 * FEATURES);
    ibc_record_free(result);

    result = measure(world, own_rows(10), (const char *[]){"kind", "general", "margin", "1", NULL});
    assert_true(ibc_record_real(result, "bound", 0) == 5 * (ROWS - 1));
    assert_int_equal(ibc_record_integer(result, "outputs", 0), TARGETS);
    ibc_record_free(result);
}

static void expect_failure(ibc_rows *rows, ibc_status wanted, const char *words)
{
    ibc_record *result = NULL;
    assert_int_equal(ibc_measure_rows(world, rows, NULL, &result), wanted);
    assert_null(result);
    assert_non_null(strstr(ibc_error_message(), words));
    ibc_rows_free(rows);
}

static void one_rank_at_fault_fails_all(void **state)
{
    (void)state;
    float kept = values[ROWS - 2][3];
    values[ROWS - 2][3] = NAN;
    expect_failure(own_rows(0), IBC_ERROR_INPUT, "row 148");
    values[ROWS - 2][3] = kept;

    expect_failure(rows_between(0, 0), IBC_ERROR_INPUT, "has no rows");

    ibc_rows *rows = rows_between(0, 10);
    if (ibc_context_rank(world) == ibc_context_size(world) - 1)
        ibc_rows_set_image_shape(rows, 3, 3, 1);
    expect_failure(rows, IBC_ERROR_USAGE, "image");
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (ibc_context_create(MPI_COMM_WORLD, &world) != IBC_OK ||
        ibc_context_create(MPI_COMM_SELF, &alone) != IBC_OK)
        return 1;
    make_data();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_gives_the_same_bits),
        cmocka_unit_test(rows_in_memory_meet_a_test_file),
        cmocka_unit_test(the_arrays_reach_the_result),
        cmocka_unit_test(one_rank_at_fault_fails_all),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    ibc_context_free(alone);
    ibc_context_free(world);
    MPI_Finalize();
    return failures;
}
