#include <ibc/data.h>
#include <ibc/options.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include <cmocka.h>

typedef struct {
    char phases[256]; /* each once, in order */
    char phase[64];
    double fraction;
    int partial_steps;
} history;

static void remember(void *user, const char *phase, double fraction)
{
    history *seen = user;
    if (strcmp(phase, seen->phase) != 0) {
        size_t length = strlen(seen->phases);
        snprintf(seen->phases + length, sizeof seen->phases - length, "%s;", phase);
        snprintf(seen->phase, sizeof seen->phase, "%s", phase);
        seen->fraction = 0;
    }
    assert_true(fraction >= seen->fraction && fraction <= 1);
    seen->fraction = fraction;
    seen->partial_steps += fraction > 0 && fraction < 1;
}

static ibc_options *options_for(const char *command, const char *output)
{
    ibc_options *options = NULL;
    assert_int_equal(ibc_options_create(command, &options), IBC_OK);
    assert_int_equal(ibc_options_set(options, "output", output), IBC_OK);
    return options;
}

static void assert_heard(const history *seen, const char *phases)
{
    assert_string_equal(seen->phases, phases);
    assert_true(seen->partial_steps > 0);
    assert_true(seen->fraction == 1);
}

static void assert_import_tells(const char *path, const char *phases)
{
    ibc_options *options = options_for("import", "progress-out.h5");
    history seen = {0};
    ibc_record *summary = NULL;
    ibc_status status = ibc_import(&path, 1, options, remember, &seen, &summary);
    remove("progress-out.h5");
    remove(path);
    assert_int_equal(status, IBC_OK);
    assert_heard(&seen, phases);
    ibc_record_free(summary);
    ibc_options_free(options);
}

static void text_is_scanned_and_then_converted(void **unused)
{
    (void)unused;
    static const char *const LINES[] = {"0.12345678,0.87654321,a\n", "1 1:0.12345678 2:0.876543\n"};
    for (int kind = 0; kind < 2; kind++) {
        FILE *file = fopen("rows.txt", "w");
        assert_non_null(file);
        for (int row = 0; row < 30000; row++)
            fputs(LINES[kind], file);
        fclose(file);
        assert_import_tells("./rows.txt", "scanning rows.txt;converting rows.txt;");
    }
}

static void arrays_are_generated_and_converted_by_blocks(void **unused)
{
    (void)unused;
    ibc_options *options = options_for("generate", "cube.h5");
    assert_int_equal(ibc_options_set(options, "rows", "30000"), IBC_OK);
    assert_int_equal(ibc_options_set(options, "features", "100"), IBC_OK);
    history seen = {0};
    ibc_record *summary = NULL;
    assert_int_equal(ibc_generate("cube", options, remember, &seen, &summary), IBC_OK);
    assert_heard(&seen, "generating rows;");
    ibc_record_free(summary);
    ibc_options_free(options);
    assert_import_tells("cube.h5", "converting cube.h5;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_scanned_and_then_converted),
        cmocka_unit_test(arrays_are_generated_and_converted_by_blocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
