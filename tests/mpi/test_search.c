/* Every way of searching gives the graph of a plain brute force, on data chosen to hurt it.
 * IBC_TEST_CASES and IBC_TEST_SEED run more cases, or others. */
#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "kernel/kernel.h"
#include "search/filters/table.h"
#include "source/transform.h"
#include "support/brute_force.h"
#include "support/world.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MAX_WAYS = 32 };

static ibc_team team;
static unsigned filters_run, narrow_forms_run;

#define PICK(random, array) ((array)[ibc_random_below(random, IBC_COUNT_OF(array))])

static int64_t setting(const char *name, int64_t fallback)
{
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : fallback;
}

/* Each filter, on every kernel that it can use; and last, the planner's own choice. */
static int list_ways(ibc_execution *ways)
{
    int count = 0;
    for (int f = 0; ibc_filter_at(f); f++)
        for (int i = 0; ibc_kernel_at(i); i++) {
            const ibc_kernel *kernel = ibc_kernel_at(i);
            if (ibc_filter_at(f)->uses_scanner ? kernel->is_supported()
                                               : kernel == ibc_kernel_best())
                ways[count++] =
                    (ibc_execution){.kernel = kernel->name, .search = ibc_filter_at(f)->name};
        }
    ways[count++] = (ibc_execution){.kernel = "auto"};
    return count;
}

static int find_filter(const char *name)
{
    int index = 0;
    while (strcmp(ibc_filter_at(index)->name, name) != 0)
        index++;
    return index;
}

static bool can_serve(const ibc_execution *way, const ibc_points *points)
{
    const ibc_filter *filter = way->search ? ibc_filter_at(find_filter(way->search)) : NULL;
    return !filter || !filter->serves || filter->serves(&points->shard->conversion.storage);
}

static ibc_status check_what_ran(const ibc_execution *way, const ibc_graph *graph)
{
    if (!way->search)
        return IBC_OK;
    const char *filter = ibc_record_text(graph->notes, "filter");
    const char *kernel = ibc_record_text(graph->notes, "kernel");
    int index = find_filter(way->search);
    if (strcmp(filter, way->search) != 0 ||
        (ibc_filter_at(index)->uses_scanner && strcmp(kernel, way->kernel) != 0))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s ran instead, with the kernel %s", filter, kernel);
    filters_run |= 1U << index;
    return IBC_OK;
}

static bool same_bytes(const void *a, const void *b, int64_t count, size_t bytes)
{
    return (!a && !b) || (a && b && memcmp(a, b, (size_t)count * bytes) == 0);
}

static bool same_graph(const ibc_points *points, const ibc_graph *a, const ibc_graph *b)
{
    int64_t classes = points->source->labels.count;
    return a->pair_count == b->pair_count &&
           same_bytes(a->neighbors, b->neighbors, points->own_rows * a->k, sizeof *a->neighbors) &&
           same_bytes(a->other_class, b->other_class, points->own_rows, sizeof *a->other_class) &&
           same_bytes(a->long_neighbors, b->long_neighbors, a->long_count * a->long_k,
                      sizeof *a->neighbors) &&
           same_bytes(a->pairs, b->pairs, a->pair_count, sizeof *a->pairs) &&
           same_bytes(a->class_margins, b->class_margins, classes * classes, sizeof(double));
}

/* The first graph is checked by brute force and kept; the others must then equal it. */
static ibc_status try_way(ibc_source *source, const ibc_execution *way, ibc_goal goal,
                          ibc_graph **first)
{
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    IBC_TRY(ibc_points_read(&team, source, way, &points));
    const ibc_storage *storage = &points->shard->conversion.storage;
    if (storage->type == IBC_STORED_NARROW)
        narrow_forms_run |= 1U << (2 * storage->form.type + storage->form.change.to_direction);
    if (!can_serve(way, points)) {
        ibc_points_free(points);
        return IBC_OK;
    }
    goal.k = (int)ibc_min(goal.k, points->distinct_rows - 1);
    int64_t long_rows[MOST_LONG_LISTS];
    if (goal.long_k > 0)
        ask_for_long_lists(points, long_rows, &goal);
    ibc_goal own = goal;
    own.anchors = goal.anchors ? goal.anchors + points->first_row : NULL;
    ibc_status status = ibc_graph_search(points, &own, &graph);
    if (status == IBC_OK)
        status = check_what_ran(way, graph);
    if (status == IBC_OK && !(*first && same_graph(points, *first, graph))) {
        const char *difference = brute_force_check(points, &goal, graph);
        if (difference || *first)
            status = IBC_FAIL(IBC_ERROR_INPUT, "%s", difference ? difference : "graphs differ");
    }
    if (*first)
        ibc_graph_free(graph);
    else
        *first = graph;
    ibc_points_free(points);
    return ibc_agree(&team, status);
}

enum { TO_FLOAT16 = 1, TO_BFLOAT16 = 2, BY_COLUMNS = 4, TO_DIRECTIONS = 8, FROM_MEAN = 16 };

/* Rounds float32 rows to a shorter type, and changes any rows as standardizing and the cosine do.
 */
static void alter(ibc_source *source, unsigned how, ibc_random *random)
{
    float *values = source->state;
    int64_t features = source->features;
    int bits = how & TO_FLOAT16 ? 11 : 8, least_exponent = how & TO_FLOAT16 ? -24 : -133;
    for (int64_t i = 0; how & (TO_FLOAT16 | TO_BFLOAT16) && i < source->rows * features; i++) {
        int step = values[i] == 0 ? 0 : (int)ibc_max(ilogbf(values[i]) + 1 - bits, least_exponent);
        values[i] = (float)ldexp(trunc(ldexp(values[i], -step)), step);
    }
    double columns[3][300];
    for (int64_t f = 0; how >= BY_COLUMNS && f < features; f++)
        for (int i = 0; i < 3; i++)
            columns[i][f] = exp(3 * ibc_random_uniform(random)) / (i == 1 ? 1 : 7);
    if (how & BY_COLUMNS)
        assert_int_equal(ibc_transform_columns(source, columns[0], columns[1]), IBC_OK);
    if (how & TO_DIRECTIONS)
        assert_int_equal(ibc_transform_directions(source, how & FROM_MEAN ? columns[2] : NULL, 1),
                         IBC_OK);
}

static void try_altered(const data_recipe *recipe, unsigned how, ibc_goal goal, ibc_random *random)
{
    static const int64_t BLOCK_ROWS[] = {0, 0, 0, 70, 257};
    ibc_source *source = data_make(recipe);
    alter(source, how, random);
    ibc_execution ways[MAX_WAYS];
    ibc_graph *first = NULL;
    int count = list_ways(ways);
    for (int i = 0; i < count; i++) {
        ways[i].threads = team.size > 2 ? 1 : 1 + (int)ibc_random_below(random, 2);
        ways[i].queues_pairs = ibc_random_below(random, 2);
        ways[i].block_rows = PICK(random, BLOCK_ROWS);
        if (ibc_random_below(random, 5) == 0)
            ways[i].memory_bytes = recipe->rows * (recipe->features * 2 + 400) / team.size + 200000;
        if (try_way(source, &ways[i], goal, &first) != IBC_OK)
            fail_msg(
                "seed %llu, kind %d, %s %lld x %lld, k %d, %s %s, blocks of %lld, memory %lld: %s",
                (unsigned long long)recipe->seed, recipe->kind, ibc_element_name(recipe->element),
                (long long)recipe->rows, (long long)recipe->features, goal.k, ways[i].kernel,
                ways[i].search ? ways[i].search : "auto", (long long)ways[i].block_rows,
                (long long)ways[i].memory_bytes, ibc_error_message());
    }
    ibc_graph_free(first);
    ibc_source_close(source);
}

static void try_every_way(const data_recipe *recipe, ibc_goal goal, ibc_random *random)
{
    try_altered(recipe, 0, goal, random);
}

static void try_case(uint64_t seed)
{
    static const int64_t ROWS[] = {2, 5, 31, 32, 33, 100, 255, 256, 257, 513, 700};
    static const int64_t FEATURES[] = {1, 2, 3, 5, 8, 15, 16, 17, 31, 33, 64, 65, 130, 300};
    static const ibc_element ELEMENTS[] = {IBC_UINT8,   IBC_UINT8,   IBC_UINT8,   IBC_FLOAT32,
                                           IBC_FLOAT32, IBC_FLOAT32, IBC_FLOAT64, IBC_FLOAT64,
                                           IBC_FLOAT64, IBC_INT8,    IBC_UINT16,  IBC_INT16,
                                           IBC_UINT32,  IBC_INT32,   IBC_UINT64,  IBC_INT64};
    static const int NEIGHBORS[] = {0, 1, 5, 5, 5, 40, 300}, PAIRS[] = {0, 1, 1, 20, 101};
    ibc_random random = ibc_random_start(seed, "case", 0);
    data_recipe recipe = {.kind = (data_kind)(seed % DATA_KINDS), .seed = seed};
    recipe.element = PICK(&random, ELEMENTS);
    recipe.rows = PICK(&random, ROWS);
    recipe.features = PICK(&random, FEATURES);
    recipe.classes = (int32_t)ibc_min(recipe.rows, 2 + ibc_random_below(&random, 6));
    uint8_t anchors[700];
    for (int64_t row = 0; row < recipe.rows; row++)
        anchors[row] = ibc_random_below(&random, 5) == 0;
    ibc_goal goal = {.k = PICK(&random, NEIGHBORS)};
    goal.closest_pairs = PICK(&random, PAIRS);
    goal.anchors = ibc_random_below(&random, 4) == 0 ? anchors : NULL;
    goal.other_class = ibc_random_below(&random, 3) == 0;
    goal.class_margins = ibc_random_below(&random, 3) == 0;
    goal.long_k = (int)ibc_random_below(&random, 2);
    try_every_way(&recipe, goal, &random);
}

static void random_cases_match_brute_force(void **state)
{
    (void)state;
    int64_t cases = setting("IBC_TEST_CASES", (int64_t)DATA_KINDS * (team.size == 1 ? 3 : 1));
    int64_t first = setting("IBC_TEST_SEED", (int64_t)1000 * team.size);
    for (int64_t seed = first; seed < first + cases; seed++)
        try_case((uint64_t)seed);
}

/* Rows that are too long for the scanners' 32-bit sums, and those just short enough. */
static void long_rows_match_brute_force(void **state)
{
    (void)state;
    static const data_recipe RECIPES[] = {
        {DATA_EXTREMES, IBC_UINT8, 40, IBC_SCAN_MAX_DEPTH, 2, 1},
        {DATA_MANIFOLD, IBC_UINT8, 70, IBC_SCAN_MAX_DEPTH + 1, 3, 2},
        {DATA_MANIFOLD, IBC_FLOAT32, 40, IBC_SCAN_MAX_DEPTH + 1027, 3, 3},
        {DATA_EXTREMES, IBC_INT8, 9, 70000, 2, 4},
    };
    ibc_random random = ibc_random_start(0, "long", 0);
    for (int i = 0; i < IBC_COUNT_OF(RECIPES); i++)
        try_every_way(&RECIPES[i], (ibc_goal){.k = 3, .closest_pairs = 5}, &random);
}

/* Enough rows for many buckets, several packets and a tree of three levels. */
static void many_buckets_match_brute_force(void **state)
{
    (void)state;
    if (team.size > 3)
        skip(); /* each shard would be too small to add anything */
    data_recipe recipe = {DATA_MANIFOLD, team.size % 2 ? IBC_FLOAT32 : IBC_UINT8, 3300, 12, 4, 5};
    ibc_random random = ibc_random_start(0, "many", 0);
    try_every_way(&recipe, (ibc_goal){.k = 2, .closest_pairs = 30}, &random);
}

/* Most buckets have no anchor, and so nothing to guess. There may be none at all. */
static void few_anchors_match_brute_force(void **state)
{
    (void)state;
    uint8_t anchors[1500] = {0};
    ibc_source *source = data_make(&(data_recipe){DATA_MANIFOLD, IBC_FLOAT32, 1500, 12, 4, 14});
    ibc_execution way = {
        .kernel = ibc_kernel_best()->name, .search = "cascade", .queues_pairs = true};
    way.threads = team.size > 2 ? 1 : 2;
    for (int count = 0; count < 2; count++, anchors[700] = 1) {
        ibc_graph *graph = NULL;
        if (try_way(source, &way, (ibc_goal){.k = 3, .anchors = anchors}, &graph) != IBC_OK)
            fail_msg("%s", ibc_error_message());
        ibc_graph_free(graph);
    }
    ibc_source_close(source);
}

/* With too little memory for the rows, the cascade keeps its codes and fetches what they leave. */
static void pictures_match_brute_force(void **state)
{
    (void)state;
    if (team.size > 3)
        skip();
    data_recipe recipe = {DATA_PICTURES, team.size % 2 ? IBC_UINT8 : IBC_FLOAT32, 400, 3072, 3, 6};
    ibc_source *source = data_make(&recipe);
    int64_t shard_bytes = 400 * 3072 * (int64_t)ibc_element_bytes(recipe.element) / team.size;
    ibc_graph *first = NULL;
    for (int fits = 0; fits < 2; fits++) {
        ibc_execution way = {.kernel = ibc_kernel_best()->name,
                             .search = "cascade",
                             .memory_bytes = fits ? 0 : shard_bytes};
        ibc_goal goal = {.k = 5, .closest_pairs = 5, .other_class = 1};
        if (try_way(source, &way, goal, &first) != IBC_OK)
            fail_msg("%s", ibc_error_message());
    }
    assert_string_equal(ibc_record_text(first->notes, "basis"), "cosines");
    if (team.size == 1)
        assert_int_equal(ibc_record_integer(first->notes, "blocks_in_memory", -1), 0);
    ibc_graph_free(first);
    ibc_source_close(source);
}

/* Enough rows in a clump for whole buckets of them, and for buckets that they share with others. */
static void crowds_match_brute_force(void **state)
{
    (void)state;
    if (team.size > 2)
        skip();
    static const data_recipe RECIPES[] = {
        {DATA_CROWDS, IBC_UINT8, 1100, 300, 3, 10},
        {DATA_CROWDS, IBC_FLOAT32, 1100, 300, 3, 11},
        {DATA_HUGE_COLUMN, IBC_FLOAT64, 1100, 3, 3, 12},
    };
    ibc_random random = ibc_random_start(0, "crowds", 0);
    for (int i = 0; i < IBC_COUNT_OF(RECIPES); i++)
        try_every_way(&RECIPES[i], (ibc_goal){.k = 4, .closest_pairs = 9, .other_class = i % 2},
                      &random);
}

/* Noise fills the room for postponed pairs, and a grid ties many of them. Without neighbours, the
 * ceilings serve the lists of another class. */
static void postponed_pairs_match_brute_force(void **state)
{
    (void)state;
    if (team.size > 2)
        skip();
    static const data_kind KINDS[] = {DATA_NOISE, DATA_GRID, DATA_NOISE};
    static const ibc_goal GOALS[] = {
        {.k = 17, .closest_pairs = 9}, {.k = 3, .long_k = 1}, {.other_class = 9}};
    ibc_random random = ibc_random_start(0, "postponed", 0);
    for (int i = 0; i < IBC_COUNT_OF(KINDS); i++)
        try_every_way(&(data_recipe){KINDS[i], IBC_FLOAT32, 900, 69, 2, 13}, GOALS[i], &random);
}

/* Widths that leave a few terms after the running sums, and none. */
static void sparse_rows_match_brute_force(void **state)
{
    (void)state;
    static const data_recipe RECIPES[] = {
        {DATA_SPARSE, IBC_FLOAT64, 600, 207, 3, 7},
        {DATA_SPARSE, IBC_FLOAT32, 300, 96, 4, 8},
        {DATA_SPARSE, IBC_UINT8, 300, 131, 2, 9},
    };
    ibc_random random = ibc_random_start(0, "sparse", 0);
    for (int i = 0; i < IBC_COUNT_OF(RECIPES); i++) {
        filters_run &= ~(1U << find_filter("sparse"));
        ibc_goal goal = {.k = 4, .closest_pairs = 9, .other_class = i == 0};
        try_every_way(&RECIPES[i], goal, &random);
        assert_true(filters_run >> find_filter("sparse") & 1);
    }
}

/* The brute force reads the float64 rows that the source gives, and the search never holds those.
 */
static void narrow_rows_match_brute_force(void **state)
{
    (void)state;
    static const struct {
        data_kind kind;
        ibc_element element;
        int64_t features;
        unsigned how;
    } CASES[] = {
        {DATA_MANIFOLD, IBC_UINT8, 75, BY_COLUMNS},
        {DATA_NEAR_DUPLICATES, IBC_UINT8, 136, TO_DIRECTIONS},
        {DATA_NOISE, IBC_INT8, 7, BY_COLUMNS | TO_DIRECTIONS | FROM_MEAN},
        {DATA_OFFSET, IBC_INT64, 64, BY_COLUMNS}, /* too large to stay narrow */
        {DATA_OFFSET, IBC_FLOAT32, 99, TO_DIRECTIONS | FROM_MEAN},
        {DATA_FAR_OUTLIERS, IBC_FLOAT32, 70, BY_COLUMNS},
        {DATA_MANIFOLD, IBC_FLOAT32, 93, TO_FLOAT16},
        {DATA_NEAR_DUPLICATES, IBC_FLOAT32, 67, TO_FLOAT16 | TO_DIRECTIONS},
        {DATA_TINY, IBC_FLOAT32, 72, TO_BFLOAT16},
        {DATA_HUGE, IBC_FLOAT32, 65, TO_BFLOAT16 | TO_DIRECTIONS},
    };
    ibc_random random =
        ibc_random_start((uint64_t)setting("IBC_TEST_SEED", team.size), "narrow", 0);
    for (int i = 0; i < IBC_COUNT_OF(CASES); i++) {
        data_recipe recipe = {CASES[i].kind,           CASES[i].element, 150, CASES[i].features, 3,
                              ibc_random_bits(&random)};
        try_altered(&recipe, CASES[i].how, (ibc_goal){.k = 4, .closest_pairs = 6}, &random);
    }
    assert_int_equal(narrow_forms_run, 0xff); /* each of four types, to directions or not */
}

static void every_filter_ran(void **state)
{
    (void)state;
    for (int i = 0; ibc_filter_at(i); i++)
        if (!(filters_run >> i & 1))
            fail_msg("no case ran the filter %s", ibc_filter_at(i)->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_cases_match_brute_force),
        cmocka_unit_test(long_rows_match_brute_force),
        cmocka_unit_test(many_buckets_match_brute_force),
        cmocka_unit_test(few_anchors_match_brute_force),
        cmocka_unit_test(pictures_match_brute_force),
        cmocka_unit_test(crowds_match_brute_force),
        cmocka_unit_test(postponed_pairs_match_brute_force),
        cmocka_unit_test(sparse_rows_match_brute_force),
        cmocka_unit_test(narrow_rows_match_brute_force),
        cmocka_unit_test(every_filter_ran),
    };
    team = world_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
