/* The schedule of the distributed search: its share of work, its stops and its failures.
 * Ranks: 1 2 3 4 */
#include "base/numbers.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"
#include "search/graph.h"
#include "search/ranks/closest.h"
#include "storage/checksummed_file.h"
#include "support/brute_force.h"
#include "support/world.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static ibc_team world;

/* The plain kernel on floating data settles every pair that a rank is given. */
static int64_t pairs_given_to_this_rank(ibc_source *source, int64_t block_rows)
{
    ibc_execution execution = {.kernel = "reference", .block_rows = block_rows};
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    assert_int_equal(ibc_points_read(&world, source, &execution, &points), IBC_OK);
    assert_int_equal(ibc_graph_search(points, &(ibc_goal){.k = 1}, &graph), IBC_OK);
    int64_t settled = graph->own_settled;
    ibc_graph_free(graph);
    ibc_points_free(points);
    return settled;
}

static void each_pair_is_computed_once_and_the_work_is_even(void **state)
{
    (void)state;
    int64_t rows = 1024LL * world.size, pairs = rows * (rows - 1) / 2;
    ibc_source *source = data_make(&(data_recipe){DATA_NOISE, IBC_FLOAT32, rows, 3, 2, 1});
    assert_int_equal(pairs_given_to_this_rank(source, 0), pairs / world.size);
    int64_t total = pairs_given_to_this_rank(source, 150);
    MPI_Allreduce(MPI_IN_PLACE, &total, 1, MPI_INT64_T, MPI_SUM, world.comm);
    assert_int_equal(total, pairs);
    ibc_source_close(source);
}

/* A rank that holds one class could otherwise settle every pair with every visitor. */
static void the_closest_pair_of_one_rank_shortens_every_rank_s_reach(void **state)
{
    (void)state;
    ibc_plan plan = {.frame.gain = 1};
    ibc_goal goal = {.closest_pairs = 1};
    for (int finder = 0; finder < world.size; finder++) {
        ibc_nearest nearest = {0};
        assert_int_equal(ibc_nearest_start(&nearest, &plan, &goal), IBC_OK);
        if (world.rank == finder)
            ibc_merge_pairs(&nearest, &(ibc_found_pair){{9, 0}, 1});
        assert_int_equal(ibc_share_closest(&world, &nearest), IBC_OK);
        bool is_right = nearest.pair_reach >= 3 && nearest.pair_reach < 3.001;
        assert_int_equal(ibc_agree(&world, is_right ? IBC_OK : IBC_ERROR_INPUT), IBC_OK);
        ibc_nearest_release(&nearest);
    }
}

static const ibc_goal EVERYTHING = {
    .k = 4, .closest_pairs = 12, .other_class = 1, .class_margins = true};

/* Runs on the first `ranks` ranks, whose last is asked to stop from the start if `stops`. */
static ibc_status attempt(ibc_source *source, const ibc_execution *execution, int ranks, bool stops,
                          double *resumed_share)
{
    volatile sig_atomic_t stop = stops && world.rank == ranks - 1;
    ibc_team team = {.rank = world.rank, .size = ranks, .cores = 1, .node_ranks = 1, .stop = &stop};
    MPI_Comm_split(world.comm, world.rank < ranks, world.rank, &team.comm);
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    ibc_status status =
        world.rank < ranks ? ibc_points_read(&team, source, execution, &points) : IBC_OK;
    ibc_goal goal = EVERYTHING;
    int64_t long_rows[MOST_LONG_LISTS];
    if (points) {
        ask_for_long_lists(points, long_rows, &goal);
        status = ibc_graph_search(points, &goal, &graph);
    }
    if (graph) {
        const char *difference = brute_force_check(points, &goal, graph);
        status = difference ? IBC_FAIL(IBC_ERROR_INPUT, "%s", difference) : IBC_OK;
        *resumed_share = ibc_record_real(graph->notes, "resumed_share", 0);
    }
    ibc_graph_free(graph);
    ibc_points_free(points);
    MPI_Comm_free(&team.comm);
    MPI_Bcast(resumed_share, 1, MPI_DOUBLE, 0, world.comm);
    return ibc_agree(&world, status);
}

static void start_afresh(void)
{
    ibc_checkpoint_clear(&world, "saved");
    assert_int_equal(ibc_checkpoint_claim(&world, "saved", "", ibc_record_create()), IBC_OK);
}

/* Each attempt gets one round further. Returns how many there were before the search was done. */
static int stop_after_rounds(ibc_source *source, const ibc_execution *execution, int most)
{
    double resumed_share = 0;
    start_afresh();
    for (int rounds = 0; rounds < most; rounds++) {
        ibc_status status = attempt(source, execution, world.size, true, &resumed_share);
        if (status == IBC_OK && resumed_share == 1)
            return rounds;
        if (status != IBC_STOPPED)
            fail_msg("%s", ibc_error_message());
    }
    return most;
}

static void stop_and_resume(const char *kernel, const char *search, int64_t memory_bytes)
{
    ibc_source *source = data_make(&(data_recipe){DATA_NEAR_DUPLICATES, IBC_UINT8, 420, 20, 3, 2});
    ibc_execution execution = {
        1, kernel, search, memory_bytes, 150 / world.size, "saved", .checkpoint_seconds = 1e-9};
    int rounds = stop_after_rounds(source, &execution, 300);
    assert_in_range(rounds, 3, 299);
    stop_after_rounds(source, &execution, rounds - 1 - rounds / 8);
    execution.block_rows = 45 / world.size;
    int fewer = (world.size + 1) / 2;
    double resumed_share = 0;
    assert_int_equal(attempt(source, &execution, fewer, true, &resumed_share), IBC_STOPPED);
    if (attempt(source, &execution, fewer, false, &resumed_share) != IBC_OK)
        fail_msg("%s", ibc_error_message());
    assert_true(resumed_share > 0 && resumed_share < 1);
    /* The finished search was saved too. */
    assert_int_equal(attempt(source, &execution, world.size, false, &resumed_share), IBC_OK);
    assert_true(resumed_share == 1);
    ibc_checkpoint_clear(&world, "saved");
    ibc_source_close(source);
}

static void a_search_resumes_on_other_ranks_and_blocks(void **state)
{
    (void)state;
    stop_and_resume("auto", "full", 0);
    stop_and_resume("tree", "screened", 0);
    stop_and_resume("reference", "screened", 40000);
}

static void take_notice(void *user, const char *text)
{
    *(bool *)user = strstr(text, "another version") != NULL;
}

static void a_checkpoint_of_another_version_is_passed_over(void **state)
{
    (void)state;
    ibc_source *source = data_make(&(data_recipe){DATA_NOISE, IBC_FLOAT32, 300, 5, 3, 2});
    ibc_execution execution = {
        .block_rows = 50, .checkpoint_directory = "saved", .checkpoint_seconds = 1000};
    stop_after_rounds(source, &execution, 1);
    ibc_record *then = ibc_record_create(), *now = ibc_record_create();
    ibc_record_set_text(then, "version", "0.9.0");
    ibc_record_set_integer(then, "k", 9);
    ibc_file_part part = {0};
    assert_int_equal(ibc_record_pack(then, (void **)&part.data, &part.bytes), IBC_OK);
    if (world.rank == 0)
        assert_int_equal(ibc_checksummed_write("saved/ibc-checkpoint.identity", &part, 1, NULL),
                         IBC_OK);
    bool is_noted = false;
    ibc_team team = world;
    team.notice = take_notice;
    team.user = &is_noted;
    assert_int_equal(ibc_checkpoint_claim(&team, "saved", "", now), IBC_OK);
    assert_int_equal(is_noted, world.rank == 0);
    double resumed_share = 1;
    assert_int_equal(attempt(source, &execution, world.size, false, &resumed_share), IBC_OK);
    assert_true(resumed_share == 0);
    ibc_checkpoint_clear(&world, "saved");
    free((void *)part.data);
    ibc_record_free(then);
    ibc_source_close(source);
}

/* One block on each rank, which pauses after every bucket or packet. What has been done must count
 * for a search with another filter on other ranks, whose points may move or stay. */
static void a_search_resumes_from_inside_a_block(void **state)
{
    (void)state;
    static const char *const FILTERS[] = {"tree", "cascade", "quantized", "tree"};
    ibc_source *source = data_make(&(data_recipe){DATA_NOISE, IBC_FLOAT32, 2100, 5, 3, 2});
    for (int i = 0; i + 1 < IBC_COUNT_OF(FILTERS); i++) {
        ibc_execution execution = {.threads = 1 + i % 2,
                                   .search = FILTERS[i],
                                   .checkpoint_directory = "saved",
                                   .checkpoint_seconds = 1e-9};
        /* Fewer ranks keep only what covers one of their larger sections, so more must be done. */
        int rounds = 2 + i % 2 * (1 + world.size / 4 * 2);
        assert_int_equal(stop_after_rounds(source, &execution, rounds), rounds);
        execution.search = FILTERS[i + 1];
        execution.checkpoint_seconds = 1000;
        double resumed_share = 0;
        if (attempt(source, &execution, (int)ibc_max(1, world.size - i), false, &resumed_share) !=
            IBC_OK)
            fail_msg("%s", ibc_error_message());
        assert_true(resumed_share > 0 && resumed_share < 1);
    }
    ibc_checkpoint_clear(&world, "saved");
    ibc_source_close(source);
}

/* Many threads' scratch space counts against the budget, and its size depends on the kernel. */
static void ranks_with_different_kernels_work_together(void **state)
{
    (void)state;
    ibc_source *source = data_make(&(data_recipe){DATA_MANIFOLD, IBC_UINT8, 200, 4096, 3, 4});
    ibc_execution execution = {.threads = 10,
                               .kernel = world.rank % 2 ? "reference" : "auto",
                               .search = "full",
                               .memory_bytes = 1 << 20};
    double resumed_share = 0;
    assert_int_equal(
        attempt(source, &execution, (int)ibc_min(world.size, 2), false, &resumed_share), IBC_OK);
    ibc_source_close(source);
}

static ibc_status (*sound_read)(ibc_source *, int64_t, int64_t, void *);
static int64_t readable_rows;

static ibc_status read_until_broken(ibc_source *source, int64_t first, int64_t count, void *out)
{
    readable_rows -= count;
    if (world.rank == world.size - 1 && readable_rows < 0)
        return IBC_FAIL(IBC_ERROR_INPUT, "the disk went away");
    return sound_read(source, first, count, out);
}

/* Streaming reads the rows again and again, some of them in the background. */
static void a_read_that_fails_later_fails_every_rank(void **state)
{
    (void)state;
    enum { SHARD_ROWS = 300 };
    ibc_source *source = data_make(
        &(data_recipe){DATA_NOISE, IBC_UINT8, (int64_t)SHARD_ROWS * world.size, 300, 2, 3});
    ibc_execution execution = {.threads = 1, .search = "full", .memory_bytes = 20000};
    sound_read = source->read;
    source->read = read_until_broken;
    for (int64_t allowed = SHARD_ROWS / 2; allowed < 4LL * SHARD_ROWS; allowed += SHARD_ROWS) {
        double resumed_share = 0;
        readable_rows = allowed;
        assert_int_equal(attempt(source, &execution, world.size, false, &resumed_share),
                         IBC_ERROR_INPUT);
        assert_string_equal(ibc_error_message(), "the disk went away");
    }
    ibc_source_close(source);
}

static int64_t faithful_reads;

/* After its first pass, the last rank sees a file in which the first rank's rows are others. */
static ibc_status read_replaced(ibc_source *source, int64_t first, int64_t count, void *out)
{
    IBC_TRY(sound_read(source, first, count, out));
    faithful_reads -= count;
    for (int64_t row = first;
         faithful_reads < 0 && world.rank == world.size - 1 && row < first + count; row++)
        ((uint8_t *)out)[(row - first) * source->features] += row < source->rows / world.size;
    return IBC_OK;
}

/* The cascade's codes stay in memory, and it fetches any rank's rows. */
static void rows_that_change_during_a_search_are_refused(void **state)
{
    (void)state;
    enum { SHARD_ROWS = 300, FEATURES = 3072 };
    ibc_source *source = data_make(
        &(data_recipe){DATA_PICTURES, IBC_UINT8, (int64_t)SHARD_ROWS * world.size, FEATURES, 2, 3});
    int64_t budget = world.size == 1 ? 800000 : (1 << 20) + world.size / 4 * 200000;
    ibc_execution execution = {.threads = 1, .search = "cascade", .memory_bytes = budget};
    sound_read = source->read;
    source->read = read_replaced;
    faithful_reads = SHARD_ROWS;
    double resumed_share = 0;
    assert_int_equal(attempt(source, &execution, world.size, false, &resumed_share),
                     IBC_ERROR_INPUT);
    assert_non_null(strstr(ibc_error_message(), "is not as it was when it was first read"));
    ibc_source_close(source);
}

int main(void)
{
    /* Clang's OpenMP library leaks when a team that it has kept grows, so it is to keep none. */
    setenv("KMP_HOT_TEAMS_MAX_LEVEL", "0", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_pair_is_computed_once_and_the_work_is_even),
        cmocka_unit_test(the_closest_pair_of_one_rank_shortens_every_rank_s_reach),
        cmocka_unit_test(a_search_resumes_on_other_ranks_and_blocks),
        cmocka_unit_test(a_checkpoint_of_another_version_is_passed_over),
        cmocka_unit_test(a_search_resumes_from_inside_a_block),
        cmocka_unit_test(ranks_with_different_kernels_work_together),
        cmocka_unit_test(rows_that_change_during_a_search_are_refused),
        cmocka_unit_test(a_read_that_fails_later_fails_every_rank),
    };
    world = world_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
