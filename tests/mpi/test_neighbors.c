/* The public neighbour graph against brute force, and stopping a call.
 * Ranks: 1 2 3 */
#include "base/numbers.h"
#include "base/random.h"

#include <ibc/ibc.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

enum { ROWS = 330, QUERIES = 90, FEATURES = 4, LEVELS = 4, COPIES = 30 };

static ibc_context *world;
static int16_t values[ROWS + QUERIES][FEATURES]; /* the rows, then the queries */

/* Few levels make many ties and repeats, and one row has more copies than any k. */
static void make_data(void)
{
    ibc_random random = ibc_random_start(1, "neighbors", 0);
    for (int64_t row = 0; row < ROWS + QUERIES; row++)
        for (int column = 0; column < FEATURES; column++)
            values[row][column] = (int16_t)(300 * ibc_random_below(&random, LEVELS));
    for (int64_t copy = 1; copy < COPIES; copy++)
        memcpy(values[copy * ((ROWS + QUERIES) / COPIES)], values[0], sizeof values[0]);
}

static double distance_between(int64_t a, int64_t b)
{
    double squared = 0;
    for (int column = 0; column < FEATURES; column++)
        squared += pow(values[a][column] - values[b][column], 2);
    return sqrt(squared);
}

static void check_list(int64_t query, int k, const double *distances, const int64_t *rows)
{
    bool taken[ROWS + QUERIES] = {0};
    taken[query] = true;
    for (int i = 0; i < k; i++) {
        int64_t best = -1;
        for (int64_t row = 0; row < ROWS; row++)
            if (!taken[row] &&
                (best < 0 || distance_between(query, row) < distance_between(query, best)))
                best = row;
        taken[best] = true;
        assert_int_equal(rows[i], best);
        assert_true(distances[i] == distance_between(query, best));
    }
}

static ibc_status read_rows(void *first_row, int64_t first, int64_t count, void *out)
{
    memcpy(out, (int16_t *)first_row + first * FEATURES, (size_t)count * sizeof values[0]);
    return IBC_OK;
}

/* Ever larger shards, of which rank 0's is empty if there are three. */
static int64_t shard_start(int64_t count, int64_t rank)
{
    int64_t ranks = ibc_context_size(world);
    return ranks == 3 && rank == 1 ? 0 : count * rank * rank / (ranks * ranks);
}

/* Each value is given in two parts, and the columns run backwards. */
static ibc_status create_sparse(int64_t first, int64_t end, ibc_rows **rows)
{
    static int16_t parts[IBC_COUNT_OF(values) * 2 * FEATURES];
    static int32_t columns[IBC_COUNT_OF(parts)];
    static int64_t starts[IBC_COUNT_OF(values) + 1];
    for (int64_t row = 0, at = 0; row < IBC_COUNT_OF(values); starts[++row] = at)
        for (int i = 2 * FEATURES - 1; i >= 0; i--, at++) {
            columns[at] = i % FEATURES;
            parts[at] = (int16_t)(i < FEATURES ? values[row][i] - 3 : 3);
        }
    return ibc_rows_create_sparse(parts, columns, starts + first, IBC_INT16, end - first, FEATURES,
                                  rows);
}

static bool are_sparse;

static ibc_rows *own_part(int64_t offset, int64_t count, int64_t *first, int64_t *end)
{
    *first = offset + shard_start(count, ibc_context_rank(world));
    *end = offset + shard_start(count, ibc_context_rank(world) + 1);
    ibc_rows *rows = NULL;
    assert_int_equal(
        are_sparse   ? create_sparse(*first, *end, &rows)
        : offset > 0 ? ibc_rows_create_reader(read_rows, values[*first], IBC_INT16, *end - *first,
                                              FEATURES, &rows)
                     : ibc_rows_create(values[*first], IBC_INT16, *end - *first, FEATURES, &rows),
        IBC_OK);
    return rows;
}

static ibc_status find_and_check(bool with_queries, int k, const char *kernel)
{
    int64_t first = 0, end = 0, count = 0;
    ibc_rows *rows = own_part(0, ROWS, &first, &end);
    ibc_rows *queries = with_queries ? own_part(ROWS, QUERIES, &first, &end) : NULL;
    ibc_options *options = NULL;
    ibc_record *graph = NULL;
    char k_text[16];
    snprintf(k_text, sizeof k_text, "%d", k);
    assert_int_equal(ibc_options_create("neighbors", &options), IBC_OK);
    assert_int_equal(ibc_options_set(options, "k", k_text), IBC_OK);
    assert_int_equal(ibc_options_set(options, "kernel", kernel), IBC_OK);
    /* With more, the thread that reports progress may find no work left. */
    assert_int_equal(ibc_options_set(options, "threads", "1"), IBC_OK);
    ibc_status status = ibc_neighbors(world, rows, queries, options, &graph);
    const double *distances = ibc_record_reals(graph, "distances", &count);
    const int64_t *found = ibc_record_integers(graph, "rows", &count);
    assert_int_equal(count, status == IBC_OK ? (end - first) * k : 0);
    for (int64_t i = 0; i < count; i += k)
        check_list(first + i / k, k, distances + i, found + i);
    ibc_record_free(graph);
    ibc_options_free(options);
    ibc_rows_free(queries);
    ibc_rows_free(rows);
    return status;
}

static void the_graph_is_that_of_brute_force(void **state)
{
    (void)state;
    static const char *const KERNELS[] = {"auto", "tree", "blas"};
    for (int kernel = 0; kernel < IBC_COUNT_OF(KERNELS); kernel++)
        for (int k = 1; k <= 11; k += 10) {
            assert_int_equal(find_and_check(false, k, KERNELS[kernel]), IBC_OK);
            assert_int_equal(find_and_check(true, k, KERNELS[kernel]), IBC_OK);
        }
    assert_int_equal(find_and_check(false, ROWS, "auto"), IBC_ERROR_INPUT);
}

static void sparse_rows_give_the_same_graph(void **state)
{
    are_sparse = true;
    the_graph_is_that_of_brute_force(state);
    are_sparse = false;
}

static void stop_in_phase(void *wanted, const char *phase, double fraction_done)
{
    if (strcmp(phase, wanted) == 0 && fraction_done < 1)
        ibc_context_request_stop(world);
}

static void one_ranks_request_stops_all_until_it_is_cleared(void **state)
{
    (void)state;
    if (ibc_context_rank(world) == ibc_context_size(world) - 1)
        ibc_context_request_stop(world);
    assert_int_equal(find_and_check(false, 3, "auto"), IBC_STOPPED);
    assert_int_equal(find_and_check(true, 3, "auto"), IBC_STOPPED);
    ibc_context_clear_stop(world);

    static char searching[] = "searching";
    ibc_context_set_progress(world, stop_in_phase, searching);
    assert_int_equal(find_and_check(false, 3, "auto"), IBC_STOPPED);
    ibc_context_set_progress(world, NULL, NULL);
    ibc_context_clear_stop(world);
    assert_int_equal(find_and_check(false, 3, "auto"), IBC_OK);
}

int main(int argc, char **argv)
{
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    if (ibc_context_create_fortran(MPI_Comm_c2f(MPI_COMM_WORLD), &world) != IBC_OK)
        return 1;
    make_data();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_graph_is_that_of_brute_force),
        cmocka_unit_test(sparse_rows_give_the_same_graph),
        cmocka_unit_test(one_ranks_request_stops_all_until_it_is_cleared),
    };
    if (cmocka_run_group_tests(tests, NULL, NULL) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    ibc_context_free(world);
    return MPI_Finalize();
}
