#include "base/memory.h"
#include "source/transform.h"
#include "source/view.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static ibc_status read_array(ibc_source *source, int64_t first, int64_t count, void *out)
{
    assert_true(first >= 0 && count > 0 && first + count <= source->rows);
    size_t row_bytes = (size_t)source->features * ibc_element_bytes(source->element);
    memcpy(out, (char *)source->state + (size_t)first * row_bytes, (size_t)count * row_bytes);
    return IBC_OK;
}

static ibc_source *source_of(void *values, ibc_element element, int64_t rows, int64_t features)
{
    ibc_source *source = ibc_allocate(1, sizeof *source);
    *source = (ibc_source){.name = ibc_text_copy("array"),
                           .rows = rows,
                           .features = features,
                           .element = element,
                           .scale = 1,
                           .read = read_array,
                           .state = values};
    return source;
}

static void selection_maps_rows_and_shards(void **state)
{
    (void)state;
    int16_t values[] = {0, 10, 20, 30, 40, 50, 60, 70};
    ibc_source *parent = source_of(values, IBC_INT16, 8, 1);
    parent->shard_starts = ibc_allocate(4, sizeof(int64_t));
    memcpy(parent->shard_starts, (int64_t[]){0, 3, 3, 8}, 4 * sizeof(int64_t));
    ibc_source *view = NULL;
    assert_int_equal(ibc_view_select(parent, (int64_t[]){1, 2, 3, 5, 7}, 5, 3, &view), IBC_OK);
    double got[4];
    assert_int_equal(ibc_source_read_doubles(view, 1, 4, got), IBC_OK);
    assert_memory_equal(got, ((double[]){20, 30, 50, 70}), sizeof got);
    assert_memory_equal(view->shard_starts, ((int64_t[]){0, 2, 2, 5}), 4 * sizeof(int64_t));
    ibc_source_close(view);
    ibc_source_close(parent);
}

static void join_labels_the_sides_and_widens(void **state)
{
    (void)state;
    ibc_source *first = source_of((uint8_t[]){2, 4, 6, 8}, IBC_UINT8, 2, 2);
    ibc_source *second = source_of((float[]){0.5F, -1}, IBC_FLOAT32, 1, 2);
    first->scale = 0.5;
    ibc_source *view = NULL;
    assert_int_equal(ibc_view_join(first, second, 0, 1, &view), IBC_OK);
    double got[4];
    assert_int_equal(view->read(view, 1, 2, got), IBC_OK);
    assert_memory_equal(got, ((double[]){3, 4, 0.5, -1}), sizeof got);
    assert_memory_equal(view->labels.codes, ((int32_t[]){0, 0, 1}), 3 * sizeof(int32_t));
    ibc_source_close(view);
    second->features = 1;
    assert_int_equal(ibc_view_join(first, second, 0, 1, &view), IBC_ERROR_INPUT);
    ibc_source_close(first);
    ibc_source_close(second);
}

static void transforms_stack(void **state)
{
    (void)state;
    ibc_source *source = source_of((uint8_t[]){255, 250, 0, 55}, IBC_UINT8, 2, 2);
    assert_int_equal(ibc_transform_invert(source, 255), IBC_OK);
    assert_int_equal(source->element, IBC_UINT8);
    assert_int_equal(ibc_transform_columns(source, (double[]){1, 0}, (double[]){2, 5}), IBC_OK);
    double got[4];
    assert_int_equal(source->read(source, 0, 2, got), IBC_OK);
    assert_memory_equal(got, ((double[]){-0.5, 1, 127, 40}), sizeof got);
    ibc_source_close(source);
}

static void noise_is_gaussian_and_keyed_by_the_values(void **state)
{
    (void)state;
    enum { ROWS = 200, FEATURES = 500, COUNT = ROWS * FEATURES };
    static uint8_t clean[COUNT];
    static double noise[COUNT];
    for (int64_t row = 0; row < ROWS; row++)
        clean[row * FEATURES + row] = 1;
    ibc_source *whole = source_of(clean, IBC_UINT8, ROWS, FEATURES);
    ibc_source *tail = source_of(clean + COUNT - FEATURES, IBC_UINT8, 1, FEATURES);
    assert_int_equal(ibc_transform_noise(whole, 3, 9, "noise", 2), IBC_OK);
    assert_int_equal(ibc_transform_noise(tail, 3, 9, "noise", 1), IBC_OK);
    assert_int_equal(whole->element, IBC_FLOAT32);
    double last[FEATURES];
    assert_int_equal(ibc_source_read_doubles(whole, 0, ROWS, noise), IBC_OK);
    assert_int_equal(ibc_source_read_doubles(tail, 0, 1, last), IBC_OK);
    assert_memory_equal(last, noise + COUNT - FEATURES, sizeof last);
    double moments[5] = {0};
    for (int i = 0; i < COUNT; i++)
        for (int power = 1; power <= 4; power++)
            moments[power] += pow((noise[i] - clean[i]) / 3, power) / COUNT;
    assert_true(fabs(moments[1]) < 0.015 && fabs(moments[2] - 1) < 0.02);
    assert_true(fabs(moments[3]) < 0.05 && fabs(moments[4] - 3) < 0.15);
    ibc_source_close(whole);
    ibc_source_close(tail);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(selection_maps_rows_and_shards),
        cmocka_unit_test(join_labels_the_sides_and_widens),
        cmocka_unit_test(transforms_stack),
        cmocka_unit_test(noise_is_gaussian_and_keyed_by_the_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
