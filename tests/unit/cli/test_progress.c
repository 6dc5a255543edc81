#include "cli/progress.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    cli_meter meter;
    char text[4096];
} screen;

static void open_screen(screen *out, int columns)
{
    *out = (screen){0};
    out->meter =
        (cli_meter){.file = fmemopen(out->text, sizeof out->text, "w"), .columns = columns};
    assert_non_null(out->meter.file);
}

static void a_log_gets_few_lines_however_long_the_job(void **state)
{
    (void)state;
    screen out;
    open_screen(&out, 0);
    for (int second = 0; second <= 7200; second++)
        cli_meter_update(&out.meter, "search", second / 7200.0, 100 + second);
    fclose(out.meter.file);
    int lines = 0;
    for (const char *letter = out.text; *letter; letter++)
        lines += *letter == '\n';
    assert_in_range(lines, 12, 24);
    assert_null(strpbrk(out.text, "\r\033"));
    assert_ptr_equal(strstr(out.text, "ibc: search: 0%, 1 h 59 min left\n"), out.text);
}

static void a_quick_job_shows_nothing(void **state)
{
    (void)state;
    screen out;
    open_screen(&out, 80);
    for (int step = 0; step <= 10; step++)
        cli_meter_update(&out.meter, "search", step / 10.0, step * 0.02);
    fclose(out.meter.file);
    assert_string_equal(out.text, "");
}

static void a_resumed_job_is_timed_from_where_it_resumed(void **state)
{
    (void)state;
    screen out;
    open_screen(&out, 80);
    cli_meter_update(&out.meter, "read", 0, 0);
    cli_meter_update(&out.meter, "search", 0.5, 0.25);
    cli_meter_update(&out.meter, "search", 0.75, 90.25);
    cli_meter_update(&out.meter, "search", 1, 180);
    fclose(out.meter.file);
    assert_string_equal(out.text,
                        "\r[##################......]  75% search, 1 min 30 s left\033[K\r\033[K");
}

static void the_bar_fits_a_narrow_terminal(void **state)
{
    (void)state;
    screen out;
    open_screen(&out, 10);
    cli_meter_update(&out.meter, "search", 0, 0);
    cli_meter_update(&out.meter, "search", 0.25, 1);
    fclose(out.meter.file);
    assert_string_equal(out.text, "\r[######..\033[K");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gets_few_lines_however_long_the_job),
        cmocka_unit_test(a_quick_job_shows_nothing),
        cmocka_unit_test(a_resumed_job_is_timed_from_where_it_resumed),
        cmocka_unit_test(the_bar_fits_a_narrow_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
