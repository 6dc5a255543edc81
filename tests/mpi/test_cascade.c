/* What the cascade does only across ranks: it meets the hubs first, and sends codes before rows.
 * Ranks: 2 3 5 */
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"
#include "support/brute_force.h"
#include "support/world.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { ROWS = 720 };

static ibc_team world;

typedef struct {
    ibc_status status;
    int64_t hubs, bytes_sent;
    double resumed_share;
} outcome;

/* A search that ends must give the graph of a brute force. */
static outcome search(const ibc_team *team, ibc_source *source, ibc_execution execution,
                      ibc_goal goal)
{
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    execution.search = "cascade";
    execution.queues_pairs = true;
    execution.threads = team->size == 2 ? 2 : 1;
    assert_int_equal(ibc_points_read(team, source, &execution, &points), IBC_OK);
    goal.k = (int)ibc_min(goal.k, points->distinct_rows - 1);
    int64_t long_rows[MOST_LONG_LISTS];
    if (goal.closest_pairs > 0)
        ask_for_long_lists(points, long_rows, &goal);
    ibc_goal own = goal;
    own.anchors = goal.anchors ? goal.anchors + points->first_row : NULL;
    outcome found = {.status = ibc_graph_search(points, &own, &graph)};
    if (graph) {
        const char *difference = brute_force_check(points, &goal, graph);
        found = (outcome){
            ibc_agree(team, difference ? IBC_FAIL(IBC_ERROR_INPUT, "%s", difference) : IBC_OK),
            ibc_record_integer(graph->notes, "hubs", -1),
            ibc_record_integer(graph->notes, "bytes_sent", -1),
            ibc_record_real(graph->notes, "resumed_share", 0)};
    }
    ibc_graph_free(graph);
    ibc_points_free(points);
    if (found.status != IBC_OK && found.status != IBC_STOPPED)
        fail_msg("%s", ibc_error_message());
    return found;
}

static void choose_anchors(ibc_random *random, int one_in, uint8_t *anchors)
{
    for (int row = 0; row < ROWS; row++)
        anchors[row] = ibc_random_below(random, one_in) == 0;
}

static void hubs_change_no_graph(void **state)
{
    (void)state;
    int with_hubs = 0;
    for (int kind = 0; kind < DATA_KINDS; kind++) {
        ibc_random random = ibc_random_start((uint64_t)world.size, "hubs", (uint64_t)kind);
        ibc_source *source = data_make(&(data_recipe){
            (data_kind)kind, (kind + world.size) % 2 ? IBC_UINT8 : IBC_FLOAT32, ROWS, 81, 4, 3});
        uint8_t anchors[ROWS];
        choose_anchors(&random, 3, anchors);
        ibc_goal goal = {.k = (int)ibc_random_below(&random, 4) * 3, .closest_pairs = 9};
        goal.anchors = ibc_random_below(&random, 3) == 0 ? anchors : NULL;
        goal.other_class = (int)ibc_random_below(&random, 2);
        goal.class_margins = ibc_random_below(&random, 2);
        with_hubs += search(&world, source, (ibc_execution){0}, goal).hubs > 0;
        ibc_source_close(source);
    }
    assert_true(with_hubs >= DATA_KINDS - 1);
}

/* Sending every row to half of the other ranks would take at least the size of the data. */
static void only_the_rows_of_surviving_pairs_are_sent(void **state)
{
    (void)state;
    enum { FEATURES = 768 };
    ibc_source *source =
        data_make(&(data_recipe){DATA_PICTURES, IBC_FLOAT64, ROWS, FEATURES, 3, 4});
    uint8_t anchors[ROWS];
    ibc_random random = ibc_random_start(0, "few", 0);
    choose_anchors(&random, 100, anchors);
    outcome found =
        search(&world, source, (ibc_execution){0}, (ibc_goal){.k = 1, .anchors = anchors});
    assert_in_range(found.bytes_sent, 1, sizeof(double) * ROWS * FEATURES * (world.size / 2) / 2);
    ibc_source_close(source);
}

static void a_rank_may_have_hubs_and_no_anchor(void **state)
{
    (void)state;
    ibc_source *source = data_make(&(data_recipe){DATA_PICTURES, IBC_UINT8, ROWS, 81, 3, 7});
    uint8_t anchors[ROWS] = {1};
    ibc_goal goal = {.k = 3, .anchors = anchors};
    assert_true(search(&world, source, (ibc_execution){0}, goal).hubs > 0);
    ibc_source_close(source);
}

/* With several blocks there are no hubs, and a rank may have seen no other class. */
static void a_packet_with_too_many_pairs_is_searched_with_its_rows(void **state)
{
    (void)state;
    ibc_source *source =
        data_make(&(data_recipe){DATA_SORTED_CLASSES, IBC_FLOAT32, ROWS, 40, world.size, 5});
    ibc_execution execution = {.block_rows = ROWS / world.size / 2};
    assert_int_equal(search(&world, source, execution, (ibc_goal){.k = 1, .other_class = 1}).hubs,
                     0);
    ibc_source_close(source);
}

/* A rank's own search leaves out the pairs with hubs. They must be in the checkpoint all the same.
 */
static void a_search_with_hubs_resumes_without_them(void **state)
{
    (void)state;
    int64_t rows = 2LL * IBC_BUCKET_ROWS * world.size;
    ibc_source *source = data_make(&(data_recipe){DATA_PICTURES, IBC_UINT8, rows, 64, 3, 6});
    ibc_goal goal = {.k = 5, .closest_pairs = 9, .other_class = 1};
    ibc_execution execution = {.checkpoint_directory = "saved", .checkpoint_seconds = 1000};
    ibc_checkpoint_clear(&world, "saved");
    assert_int_equal(ibc_checkpoint_claim(&world, "saved", "", ibc_record_create()), IBC_OK);
    volatile sig_atomic_t stop = 1;
    ibc_team stopping = world;
    stopping.stop = &stop;
    for (int bucket = 0; bucket < 2; bucket++)
        assert_int_equal(search(&stopping, source, execution, goal).status, IBC_STOPPED);
    execution.block_rows = IBC_BUCKET_ROWS;
    outcome resumed = search(&world, source, execution, goal);
    assert_int_equal(resumed.hubs, 0);
    assert_true(resumed.resumed_share > 0 && resumed.resumed_share < 1);
    ibc_checkpoint_clear(&world, "saved");
    ibc_source_close(source);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hubs_change_no_graph),
        cmocka_unit_test(a_rank_may_have_hubs_and_no_anchor),
        cmocka_unit_test(only_the_rows_of_surviving_pairs_are_sent),
        cmocka_unit_test(a_packet_with_too_many_pairs_is_searched_with_its_rows),
        cmocka_unit_test(a_search_with_hubs_resumes_without_them),
    };
    world = world_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
