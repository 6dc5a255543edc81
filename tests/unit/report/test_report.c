#include "base/numbers.h"
#include "base/record.h"
#include "base/text.h"
#include "base/warning.h"
#include "report/text/number.h"

#include <ibc/report.h>

#include <jansson.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    char *text;
    size_t bytes;
    FILE *file;
    ibc_report *report;
} capture;

static void begin(capture *out, ibc_report_format format, bool streaming)
{
    *out = (capture){0};
    out->file = open_memstream(&out->text, &out->bytes);
    assert_int_equal(ibc_report_open(out->file, format, &out->report), IBC_OK);
    ibc_report_set_streaming(out->report, streaming);
}

static void give(capture *out, ibc_record *record)
{
    assert_int_equal(ibc_report_add(out->report, record), IBC_OK);
    ibc_record_free(record);
}

static char *finish(capture *out)
{
    assert_int_equal(ibc_report_close(out->report), IBC_OK);
    assert_int_equal(fclose(out->file), 0);
    return out->text;
}

static char *render(ibc_report_format format, ibc_record *record)
{
    capture out;
    begin(&out, format, false);
    give(&out, record);
    return finish(&out);
}

static void expect_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

static ibc_record *task(const char *name, double log10_bits)
{
    ibc_record *record = ibc_record_create();
    ibc_record_set_subject(record, IBC_SUBJECT_TASK);
    ibc_record_set_text(record, "task", name);
    ibc_record_set_real(record, "log10_bits", log10_bits);
    return record;
}

static uint64_t next_random(uint64_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 7;
    *state ^= *state << 17;
    return *state;
}

static void json_has_every_kind_of_value(void **state)
{
    (void)state;
    ibc_record *record = task("a\"b\\\n</", -INFINITY);
    ibc_record_set_integer(record, "seed", INT64_MIN);
    ibc_record_set_texts(record, "warnings", NULL, 0);
    ibc_record_set_array(ibc_record_nest(record, "audit"), "m", IBC_VALUE_REAL,
                         (double[]){NAN, 0.1, 1e300, 2}, 2, (int64_t[]){2, 2});
    ibc_record_set_array(ibc_record_nest(record, "pictures"), "p", IBC_VALUE_BYTE, "ab", 1,
                         (int64_t[]){2});
    expect_text(render(IBC_REPORT_JSON, record),
                "{\"task\":\"a\\\"b\\\\\\n\\u003c/\",\"log10_bits\":null,"
                "\"seed\":-9223372036854775808,\"warnings\":[],"
                "\"audit\":{\"m\":[[null,0.1],[1e+300,2]]}}\n");
}

static void doubles_survive_json(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static double values[COUNT];
    uint64_t random = 1;
    for (int i = 0; i < COUNT; i++) {
        uint64_t bits = next_random(&random);
        memcpy(&values[i], &bits, sizeof bits);
        if (!isfinite(values[i]) || i % 2)
            values[i] = (double)(bits >> (bits % 64)) / pow(10, i % 7);
    }
    ibc_record *record = ibc_record_create();
    ibc_record_set_reals(record, "x", values, COUNT);
    char *text = render(IBC_REPORT_JSON, record);
    json_t *parsed = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    assert_non_null(parsed);
    const json_t *read_back = json_object_get(parsed, "x");
    for (size_t i = 0; i < COUNT; i++)
        assert_true(json_number_value(json_array_get(read_back, i)) == values[i]);
    json_decref(parsed);
    free(text);
}

static void numbers_are_printfs(void **state)
{
    (void)state;
    uint64_t random = 3;
    ibc_buffer buffer = {0};
    for (int i = 0; i < 100000; i++) {
        uint64_t bits = next_random(&random);
        double kinds[] = {ldexp((double)(bits >> 11), -36 - (int)(bits % 30)),
                          ldexp((double)(bits >> 11), (int)(bits % 2080) - 1110),
                          ldexp(1, (int)(bits % 2098) - 1074),
                          (double)(bits % 10000000) / pow(10, 2 + i % 11),
                          -ldexp((double)(bits % 4096 + 1), -(i % 23)),
                          pow(10, (double)(bits % 600) - 300),
                          nextafter(pow(10, i % 600 - 300), bits % 2 ? 0 : INFINITY)};
        double value = kinds[i % IBC_COUNT_OF(kinds)];
        char expected[IBC_NUMBER_TEXT_BYTES];
        ibc_buffer_clear(&buffer);
        ibc_number_put_exact(&buffer, value);
        assert_string_equal(ibc_buffer_text(&buffer), ibc_format_real(value, expected));
        ibc_buffer_clear(&buffer);
        ibc_number_put_rounded(&buffer, value);
        (void)snprintf(expected, sizeof expected,
                       fabs(value) < 1e15 && value == trunc(value) ? "%.0f" : "%.6g", value);
        assert_string_equal(ibc_buffer_text(&buffer), expected);
    }
    ibc_buffer_free(&buffer);
}

static void assert_harmless(const char *text)
{
    json_t *as_utf8 = json_string(text);
    assert_non_null(as_utf8);
    json_decref(as_utf8);
    for (const unsigned char *byte = (const unsigned char *)text; *byte; byte++) {
        assert_true((*byte >= ' ' && *byte != 0x7F) || *byte == '\n' || *byte == '\t');
        assert_false(byte[0] == 0xC2 && byte[1] < 0xA0);
    }
}

static void any_bytes_make_a_harmless_name(void **state)
{
    (void)state;
    static const char alphabet[] = "a\"\\<,= \n\r\t\x01\x03\x1b\x7f\x80\x9b\xa0\xae\xbf\xc0\xc2\xe0"
                                   "\xe2\xed\xf0\xf4\xff{}%";
    uint64_t random = 2;
    for (int trial = 0; trial < 3000; trial++) {
        char name[8] = {0};
        for (int i = 0; i <= trial % 7; i++)
            name[i] = alphabet[next_random(&random) % (sizeof alphabet - 1)];
        for (ibc_report_format format = IBC_REPORT_TABLE; format <= IBC_REPORT_CSV; format++) {
            capture out;
            begin(&out, format, trial % 3 == 0);
            for (int copy = 0; copy <= trial % 2; copy++) {
                ibc_record *record = task(name, copy);
                ibc_record_append_text(record, "warnings", "%s", name);
                give(&out, record);
            }
            assert_harmless(finish(&out));
            free(out.text);
        }
        char *line = render(IBC_REPORT_JSON, task(name, 1));
        assert_harmless(line);
        json_t *parsed = json_loads(line, 0, NULL);
        assert_non_null(parsed);
        json_t *valid = json_string(name);
        assert_true(!valid || json_equal(valid, json_object_get(parsed, "task")));
        json_decref(valid);
        json_decref(parsed);
        free(line);
    }
}

static void csv_is_tidy_over_mixed_tasks(void **state)
{
    (void)state;
    capture out;
    begin(&out, IBC_REPORT_CSV, false);
    ibc_record *record = task("plain", 2.5);
    ibc_record_set_real(record, "log10_bits_low", 2);
    ibc_record *models = ibc_record_nest(record, "models");
    ibc_record_set_texts(models, "model", (const char *[]){"small", "large, wide"}, 2);
    ibc_record_set_reals(models, "log10_bits", (double[]){1, 2}, 2);
    give(&out, record);
    record = task("swept", -INFINITY);
    ibc_record_set_real(ibc_record_nest(record, "sweep"), "train-error", 0.25);
    give(&out, record);
    expect_text(finish(&out), "task,model,log10_bits,train_error,log10_bits_low\n"
                              "plain,,2.5,,2\n"
                              "plain,small,1,,\n"
                              "plain,\"large, wide\",2,,\n"
                              "swept,,,0.25,\n");
}

static void csv_keeps_formulas_as_text(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"=1+1", "'=1+1"},
                                           {"+A1", "'+A1"},
                                           {"-2+3", "'-2+3"},
                                           {"@x", "'@x"},
                                           {" =x", "' =x"},
                                           {"-1", "-1"},
                                           {"=\"a\"", "\"'=\"\"a\"\"\""},
                                           {"a;=b", "\"a;=b\""},
                                           {"a/b", "a/b"},
                                           {"\r=x", "\\x0d=x"}};
    for (int i = 0; i < IBC_COUNT_OF(cases); i++) {
        char expected[64];
        (void)snprintf(expected, sizeof expected, "task,log10_bits\n%s,-1\n", cases[i][1]);
        expect_text(render(IBC_REPORT_CSV, task(cases[i][0], -1)), expected);
    }
}

static void streams_write_as_they_go_and_keep_a_late_note(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    for (ibc_report_format format = IBC_REPORT_TABLE; format <= IBC_REPORT_JSON; format++) {
        capture out;
        begin(&out, format, true);
        for (int i = 0; i < COUNT; i++) {
            ibc_record *record = task("a point of a grid", i);
            if (i == COUNT - 1)
                ibc_record_set_text(record, "note", "at last");
            give(&out, record);
        }
        size_t early_bytes = out.bytes;
        char *text = finish(&out);
        assert_true(early_bytes > out.bytes / 2);
        int lines = 0;
        for (const char *byte = text; *byte; byte++)
            lines += *byte == '\n';
        assert_int_equal(lines, COUNT + (format != IBC_REPORT_JSON));
        assert_non_null(strstr(text, "at last"));
        free(text);
    }
}

static void a_stream_refuses_a_late_column(void **state)
{
    (void)state;
    capture out;
    begin(&out, IBC_REPORT_CSV, true);
    for (int i = 0; i < 2000; i++)
        give(&out, task("t", i));
    ibc_record *record = task("t", 0);
    ibc_record_set_integer(record, "surprise", 1);
    assert_int_equal(ibc_report_add(out.report, record), IBC_ERROR_USAGE);
    assert_non_null(strstr(ibc_error_message(), "surprise"));
    ibc_record_free(record);
    free(finish(&out));
}

static void tables_align_wide_letters(void **state)
{
    (void)state;
    capture out;
    begin(&out, IBC_REPORT_TABLE, false);
    give(&out, task("数字", 648.540739));
    give(&out, task("rounds up", 2.99999));
    give(&out, task("none", -INFINITY));
    expect_text(finish(&out), "task            bits  log10 bits\n"
                              "数字       3.47e+648     648.541\n"
                              "rounds up   1.00e+03       3.000\n"
                              "none               0        -inf\n");
}

static void a_short_grid_shows_only_what_varies(void **state)
{
    (void)state;
    capture out;
    begin(&out, IBC_REPORT_TABLE, true);
    for (int i = 1; i <= 2; i++) {
        ibc_record *record = ibc_record_create();
        ibc_record_set_subject(record, IBC_SUBJECT_TASK);
        ibc_record_set_integer(record, "rows", 60000);
        ibc_record_set_real(record, "margin", i / 4.0);
        ibc_record_set_real(record, "log10_bits", 7);
        give(&out, record);
    }
    expect_text(finish(&out), "rows 60000\n\n"
                              "margin  log10 bits\n"
                              "  0.25           7\n"
                              "   0.5           7\n");
}

static ibc_record *plan(void)
{
    ibc_record *record = ibc_record_create();
    ibc_record_set_integer(record, "shard_bytes", 3 << 19);
    ibc_record_set_real(record, "search_seconds", 9000);
    ibc_record_set_text(ibc_record_nest(record, "machine"), "blas_core", "Zen");
    ibc_record *kernels = ibc_record_nest(record, "kernels");
    ibc_record_set_texts(kernels, "kernel", (const char *[]){"plain", "avx2"}, 2);
    ibc_record_set_integers(kernels, "rate", (int64_t[]){3, 40}, 2);
    return record;
}

static void other_records_are_outlined(void **state)
{
    (void)state;
    expect_text(render(IBC_REPORT_TABLE, plan()),
                "shard   1.5 MiB\nsearch  2.5 h\n\nmachine:\n  blas core  Zen\n\n"
                "kernels:\n  kernel  rate\n  plain      3\n  avx2      40\n");
    expect_text(render(IBC_REPORT_CSV, plan()),
                "shard_bytes,search_seconds,machine.blas_core,kernel,rate\n"
                "1572864,9000,Zen,plain,3\n1572864,9000,Zen,avx2,40\n");
}

static void the_maker_says_what_a_record_is(void **state)
{
    (void)state;
    ibc_record *record = task("t", 2);
    ibc_record_set_subject(record, IBC_SUBJECT_OTHER);
    expect_text(render(IBC_REPORT_TABLE, record), "task        t\nlog10 bits  2\n");
    char *text = render(IBC_REPORT_TABLE, task("t", 2));
    assert_non_null(strstr(text, "Difficulty  1.00e+02 bits"));
    free(text);
}

static void warning_codes_are_only_for_programs(void **state)
{
    (void)state;
    for (int trial = 0; trial < 12; trial++) {
        ibc_report_format format = (ibc_report_format)(trial % 3);
        capture out;
        begin(&out, format, trial >= 6);
        for (int i = 0; i < 2; i++) {
            ibc_record *record = trial % 2 ? task("t", i) : plan();
            ibc_warn(record, "some-code", "some words %d", i);
            give(&out, record);
        }
        char *text = finish(&out);
        assert_non_null(strstr(text, "some words"));
        assert_int_equal(strstr(text, "code") != NULL, format == IBC_REPORT_JSON);
        free(text);
    }
}

static void a_full_file_is_an_error(void **state)
{
    (void)state;
    ibc_record *record = task("t", 1);
    for (ibc_report_format format = IBC_REPORT_TABLE; format <= IBC_REPORT_HTML; format++) {
        char room[4];
        FILE *file = fmemopen(room, sizeof room, "w");
        assert_int_equal(ibc_report_write(file, format, record), IBC_ERROR_SYSTEM);
        (void)fclose(file);
    }
    ibc_record_free(record);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_has_every_kind_of_value),
        cmocka_unit_test(doubles_survive_json),
        cmocka_unit_test(numbers_are_printfs),
        cmocka_unit_test(any_bytes_make_a_harmless_name),
        cmocka_unit_test(csv_is_tidy_over_mixed_tasks),
        cmocka_unit_test(csv_keeps_formulas_as_text),
        cmocka_unit_test(streams_write_as_they_go_and_keep_a_late_note),
        cmocka_unit_test(a_stream_refuses_a_late_column),
        cmocka_unit_test(tables_align_wide_letters),
        cmocka_unit_test(a_short_grid_shows_only_what_varies),
        cmocka_unit_test(other_records_are_outlined),
        cmocka_unit_test(the_maker_says_what_a_record_is),
        cmocka_unit_test(warning_codes_are_only_for_programs),
        cmocka_unit_test(a_full_file_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
