/* No short form of two rows is farther apart, less its slack, than the rows are. The search's own
 * test would notice a bound that is too high only where it hid a neighbour. */
#include "base/memory.h"
#include "base/numbers.h"
#include "frame/projection.h"
#include "search/filters/cascade/cascade.h"
#include "search/filters/table.h"
#include "support/brute_force.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { ROWS = 70, MOST_FEATURES = 600 };

typedef struct {
    ibc_plan plan;
    ibc_projection *projection;
    const uint8_t *rows[ROWS];
    double forms[ROWS][MOST_FEATURES]; /* in the filter's lengths */
    double slacks[ROWS];
} trial;

static long double true_distance(const trial *t, int a, int b)
{
    const ibc_storage *storage = &t->plan.storage;
    long double squared = 0;
    for (int f = 0; f < storage->features; f++) {
        long double gap = (long double)ibc_stored_value(storage, t->rows[a], f) -
                          ibc_stored_value(storage, t->rows[b], f);
        squared += gap * gap;
    }
    return sqrtl(squared) * t->plan.frame.gain;
}

/* Returns the mean share of the true distance that the bound reaches. */
static double check_forms(const trial *t, int count)
{
    double shares = 0, pairs = 0;
    for (int a = 0; a < ROWS; a++)
        for (int b = 0; b < a; b++) {
            long double truth = true_distance(t, a, b), form = 0;
            for (int i = 0; i < count; i++)
                form += (t->forms[a][i] - t->forms[b][i]) * (t->forms[a][i] - t->forms[b][i]);
            long double bound = sqrtl(form) - t->slacks[a] - t->slacks[b];
            assert_true(bound <= truth);
            shares += truth > 0 ? (double)(bound / truth) : 0;
            pairs += truth > 0;
        }
    return shares / pairs;
}

static double check_codes(trial *t)
{
    const ibc_cascade *cascade = t->plan.filter->screens ? t->plan.parameters : NULL;
    int depth = cascade ? cascade->depth : (int)t->plan.storage.features;
    float per_unit = cascade ? cascade->per_unit : *(const float *)t->plan.parameters;
    for (int row = 0; row < ROWS; row++) {
        uint8_t codes[MOST_FEATURES];
        if (cascade)
            ibc_project_rows(&t->plan.frame, &t->rows[row], 1, t->projection);
        t->slacks[row] = cascade ? ibc_encode_sketch(&t->plan, t->projection->coordinates,
                                                     t->projection->squares[0], codes)
                                 : ibc_quantize_row(&t->plan.frame, t->rows[row], per_unit, codes);
        for (int i = 0; i < depth; i++)
            t->forms[row][i] = codes[i] / (double)per_unit;
    }
    return check_forms(t, depth);
}

static void encode_all(const trial *t, ibc_block *block)
{
    for (int row = 0; row < ROWS; row++) {
        ibc_project_rows(&t->plan.frame, &t->rows[row], 1, t->projection);
        ibc_row_to_encode whole = {t->rows[row], NULL, t->projection->coordinates,
                                   t->projection->squares[0]};
        t->plan.filter->encode(&t->plan, &whole, block, row);
    }
    t->plan.filter->finish_bucket(&t->plan, block, 0, ROWS);
}

/* A pair whose reach is its own distance must pass every level. */
static double check_levels(const trial *t)
{
    static ibc_worker worker;
    static ibc_descent descent;
    ibc_block block = {0};
    const ibc_cascade *cascade = t->plan.parameters;
    ibc_block_format format = ibc_block_format_of(&t->plan, &(ibc_goal){0}, (ibc_row_policy){0});
    assert_int_equal(ibc_block_allocate(&block, &format, ROWS, false), IBC_OK);
    encode_all(t, &block);
    worker.plan = &t->plan;
    worker.rows = worker.columns = (ibc_side){.block = &block};
    double shares = 0, pairs = 0;
    for (int a = 0; a < ROWS; a++)
        for (int b = 0; b < a; b++) {
            float truth = (float)true_distance(t, a, b), reaches[ROWS] = {0};
            reaches[a] = truth * (1 + 0x1p-16F);
            ibc_candidate pair[16] = {{(uint8_t)a, (uint8_t)b}};
            descent.pairs = pair;
            descent.count = 1;
            ibc_descend(&worker, reaches, reaches, cascade->levels - 1, 0, &descent);
            assert_int_equal(descent.count, 1);
            shares +=
                truth > 0 ? (sqrtf(descent.bounds[0]) - ibc_descent_slack(&worker)) / truth : 0;
            pairs += truth > 0;
        }
    ibc_block_release(&block);
    return shares / pairs;
}

static double check_filter(const data_recipe *recipe, const char *filter)
{
    ibc_source *source = data_make(recipe);
    trial *t = ibc_allocate(1, sizeof *t);
    if (!t)
        abort();
    int64_t row_bytes = recipe->features * (int64_t)ibc_element_bytes(recipe->element);
    ibc_stored_type type = recipe->element == IBC_UINT8 ? IBC_STORED_BYTES : IBC_STORED_FLOATS;
    ibc_storage storage = {type, recipe->features, row_bytes,
                           .form = {type == IBC_STORED_BYTES ? IBC_HELD_BYTES : IBC_HELD_FLOAT32,
                                    .features = recipe->features}};
    for (int row = 0; row < ROWS; row++)
        t->rows[row] = (const uint8_t *)source->state + row * row_bytes;
    /* Half of the rows are new to the plan. */
    ibc_workload workload = {
        .storage = &storage,
        .kernel = ibc_kernel_best(),
        .allowed = ibc_filters_allowed(NULL, &(ibc_execution){.kernel = "auto", .search = filter},
                                       &storage),
        .points = recipe->features > MOST_FEATURES ? ROWS : 100000, /* too few to repay a fit */
        .k = 5,
        .basis_bytes = 1 << 30,
        .passes = 1,
        .sample = {&(ibc_team){.size = 1}, 1, t->rows, ROWS / 2, 0, ROWS / 2, NULL}};
    workload.partners = workload.points;
    assert_int_equal(ibc_plan_choose(&t->plan, &workload), IBC_OK);
    assert_string_equal(t->plan.filter->name, filter);
    t->projection = ibc_projections_create(&t->plan.frame, 1);
    double share = check_codes(t);
    if (t->plan.filter->screens)
        share = check_levels(t);
    if (recipe->features > MOST_FEATURES)
        assert_true(t->plan.frame.image.lines > 0);
    ibc_plan_release(&t->plan);
    ibc_source_close(source);
    free(t->projection);
    free(t);
    return share;
}

static void bounds_never_exceed_distances(void **state)
{
    (void)state;
    static const int64_t FEATURES[] = {3, 40, MOST_FEATURES};
    for (int kind = 0; kind < DATA_KINDS; kind++)
        for (int i = 0; i < IBC_COUNT_OF(FEATURES); i++) {
            data_recipe recipe = {(data_kind)kind, IBC_FLOAT32, ROWS, FEATURES[i], 3, (uint64_t)i};
            check_filter(&recipe, "quantized");
            recipe.element = (kind + i) % 3 ? IBC_FLOAT32 : IBC_UINT8;
            check_filter(&recipe, "cascade");
        }
}

/* A bound of 0 would pass the test above. */
static void bounds_are_tight_on_a_manifold_far_from_the_origin(void **state)
{
    (void)state;
    data_recipe recipe = {DATA_OFFSET, IBC_FLOAT32, ROWS, MOST_FEATURES, 3, 9};
    assert_true(check_filter(&recipe, "quantized") > 0.95);
    assert_true(check_filter(&recipe, "cascade") > 0.95);
}

/* Sides that fold, that do not, and that are pooled with a line left over. */
static void cosines_bound_pictures_tightly(void **state)
{
    (void)state;
    static const int64_t SHAPES[][2] = {{32, 3}, {50, 1}, {37, 3}, {131, 1}};
    for (int i = 0; i < IBC_COUNT_OF(SHAPES); i++) {
        int64_t features = SHAPES[i][0] * SHAPES[i][0] * SHAPES[i][1];
        data_recipe recipe = {DATA_PICTURES, i % 2 ? IBC_FLOAT32 : IBC_UINT8, ROWS, features, 3, 1};
        assert_true(check_filter(&recipe, "cascade") > 0.9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_never_exceed_distances),
        cmocka_unit_test(bounds_are_tight_on_a_manifold_far_from_the_origin),
        cmocka_unit_test(cosines_bound_pictures_tightly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
