/* Seeded properties of the array views and of buffered input, against plain indexing. */
#include "base/convert.h"
#include "base/numbers.h"
#include "base/random.h"
#include "input/array/array.h"
#include "input/array/dictionary.h"
#include "input/stream.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include <cmocka.h>

/* A stored array whose every value is its own position. */
static ibc_status count_rows(ibc_array *array, int64_t first, int64_t count, void *out)
{
    int64_t width = ibc_array_width(array);
    for (int64_t i = 0; i < count * width; i++)
        ((int32_t *)out)[i] = (int32_t)(first * width + i);
    return IBC_OK;
}

static ibc_status count_columns(ibc_array *array, int64_t first, int64_t count, void *out)
{
    int64_t length = array->shape[array->axes - 1];
    for (int64_t i = 0; i < count * ibc_shape_product(array->shape, array->axes - 1); i++)
        ((int32_t *)out)[i] = (int32_t)(i / count * length + first + i % count);
    return IBC_OK;
}

static void check_oriented(ibc_random *random, int64_t rows, bool rows_last, bool reverse_row)
{
    int64_t height = 1 + ibc_random_below(random, 9);
    int64_t width = 1 + ibc_random_below(random, 9);
    ibc_array *array = ibc_array_create("test", 1);
    array->element = IBC_INT32;
    array->axes = 3;
    array->shape[rows_last ? 2 : 0] = rows;
    array->shape[!rows_last] = reverse_row ? width : height;
    array->shape[1 + !rows_last] = reverse_row ? height : width;
    array->read = count_rows;
    array->read_columns = count_columns;
    assert_int_equal(ibc_array_orient(&array, rows_last, reverse_row), IBC_OK);
    const int64_t shape[] = {rows, height, width};
    assert_memory_equal(array->shape, shape, sizeof shape);

    int64_t size = height * width;
    int32_t *values = malloc((size_t)(rows * size) * sizeof *values);
    for (int read = 0; read < 3; read++) {
        int64_t first = ibc_random_below(random, rows);
        int64_t count = 1 + ibc_random_below(random, rows - first);
        assert_int_equal(array->read(array, first, count, values), IBC_OK);
        int64_t wrong = 0;
        for (int64_t i = 0; i < count * size; i++) {
            int64_t row = first + i / size;
            int64_t within = reverse_row ? i % width * height + i % size / width : i % size;
            wrong += values[i] != (rows_last ? within * rows + row : row * size + within);
        }
        assert_int_equal(wrong, 0);
    }
    free(values);
    ibc_array_close(array);
}

static void any_run_of_rows_reads_right_in_any_orientation(void **state)
{
    (void)state;
    for (int trial = 0; trial < 200; trial++) {
        ibc_random random = ibc_random_start(1, "orient", (uint64_t)trial);
        int64_t rows = trial < 4 ? 300000 : 1 + ibc_random_below(&random, 100);
        check_oriented(&random, rows, trial & 1, trial & 2);
    }
}

static void the_common_type_holds_the_extremes_of_both(void **state)
{
    (void)state;
    static const uint8_t BITS[][8] = {{0xff, 0xff, 0xff, 0x3f, 0xff, 0xff, 0xff, 0x3f},
                                      {0x81, 0x80, 0x80, 0xc0, 0x80, 0x80, 0x80, 0xc0}};
    for (ibc_element a = IBC_UINT8; a <= IBC_FLOAT64; a++) {
        for (ibc_element b = IBC_UINT8; b <= IBC_FLOAT64; b++) {
            ibc_element both = ibc_element_holding(a, b);
            assert_int_equal(both, ibc_element_holding(b, a));
            for (int i = 0; i < IBC_COUNT_OF(BITS); i++) {
                void *values = calloc(2, sizeof(double));
                void *wide = (double *)values + 1;
                memcpy(values, BITS[i], sizeof BITS[i]);
                ibc_element_convert(a, values, 1, both, wide);
                double before = 0;
                double after = 1;
                ibc_element_to_doubles(a, values, 1, &before);
                ibc_element_to_doubles(both, wide, 1, &after);
                assert_true(before == after);
                free(values);
            }
        }
    }
    assert_int_equal(ibc_element_holding(IBC_UINT8, IBC_INT8), IBC_INT16);
    assert_int_equal(ibc_element_holding(IBC_INT16, IBC_FLOAT32), IBC_FLOAT32);
    assert_int_equal(ibc_element_holding(IBC_INT32, IBC_FLOAT32), IBC_FLOAT64);
}

static void numbers_sort_by_value_and_their_spellings_merge(void **state)
{
    (void)state;
    static const char *const WORDS[] = {
        "10", "+1", "-0", "1.0", "9007199254740993", "2", "0", "9007199254740992"};
    static const int32_t EXPECTED[] = {3, 1, 0, 1, 5, 2, 0, 4};
    ibc_names dictionary = {0};
    for (int32_t i = 0, code = 0; i < IBC_COUNT_OF(WORDS); i++)
        assert_int_equal(ibc_dictionary_add(&dictionary, WORDS[i], &code), IBC_OK);
    int32_t *codes = NULL;
    assert_int_equal(ibc_dictionary_sort(&dictionary, true, &codes), IBC_OK);
    assert_memory_equal(codes, EXPECTED, sizeof EXPECTED);
    assert_string_equal(dictionary.names[1], "1");
    free(codes);
    ibc_names_free(&dictionary);
}

enum { PLAIN_BYTES = 1500000 };

static int64_t append_gzip(const uint8_t *plain, int64_t count, uint8_t *out)
{
    z_stream stream = {
        .next_in = (uint8_t *)plain, .avail_in = (uInt)count, .avail_out = PLAIN_BYTES};
    stream.next_out = out;
    assert_int_equal(deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY),
                     Z_OK);
    assert_int_equal(deflate(&stream, Z_FINISH), Z_STREAM_END);
    deflateEnd(&stream);
    return (int64_t)stream.total_out;
}

static void walk(ibc_random *random, const ibc_stream_origin *origin, const uint8_t *plain,
                 uint8_t *out)
{
    ibc_stream *input = NULL;
    assert_int_equal(ibc_stream_open(origin, PLAIN_BYTES, &input), IBC_OK);
    for (int64_t at = 0, step = 0; at < PLAIN_BYTES; at += step) {
        step =
            ibc_min(PLAIN_BYTES - at, ibc_random_below(random, 2 << ibc_random_below(random, 19)));
        const uint8_t *seen = out;
        int64_t shown = 0;
        int64_t way = ibc_random_below(random, 3);
        if (way == 0) {
            assert_int_equal(ibc_stream_peek(input, step, &seen, &shown), IBC_OK);
            assert_true(shown >= step);
            ibc_stream_consume(input, step);
        } else {
            assert_int_equal(way == 1 ? ibc_stream_read(input, out, step)
                                      : ibc_stream_skip(input, step),
                             IBC_OK);
        }
        assert_true(way == 2 || memcmp(seen, plain + at, (size_t)step) == 0);
        assert_int_equal(ibc_stream_position(input), at + step);
    }
    assert_int_equal(ibc_stream_skip(input, 1), IBC_ERROR_INPUT);
    ibc_stream_close(input);
}

static void input_gives_the_same_bytes_however_it_is_taken(void **state)
{
    (void)state;
    uint8_t *plain = calloc(4, PLAIN_BYTES);
    uint8_t *out = plain + PLAIN_BYTES;
    uint8_t *packed = out + PLAIN_BYTES;
    ibc_random random = ibc_random_start(2, "input", 0);
    for (int64_t i = 0; i < PLAIN_BYTES; i++)
        plain[i] = (uint8_t)ibc_random_below(&random, 16);
    int64_t bytes = append_gzip(plain, 1000, packed);
    bytes += append_gzip(plain + 1000, PLAIN_BYTES - 1000, packed + bytes);
    const ibc_stream_origin origins[] = {
        {.name = "plain", .bytes = plain, .byte_count = PLAIN_BYTES},
        {.name = "two members, padded", .bytes = packed, .byte_count = bytes + 9}};
    for (int trial = 0; trial < 20; trial++)
        walk(&random, &origins[trial % 2], plain, out);

    ibc_stream *input = NULL;
    assert_int_equal(ibc_stream_open(&origins[1], PLAIN_BYTES - 1, &input), IBC_OK);
    assert_int_equal(ibc_stream_skip(input, PLAIN_BYTES), IBC_ERROR_INPUT);
    assert_non_null(strstr(ibc_error_message(), "--max-unpacked"));
    ibc_stream_close(input);
    free(plain);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_run_of_rows_reads_right_in_any_orientation),
        cmocka_unit_test(the_common_type_holds_the_extremes_of_both),
        cmocka_unit_test(numbers_sort_by_value_and_their_spellings_merge),
        cmocka_unit_test(input_gives_the_same_bytes_however_it_is_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
