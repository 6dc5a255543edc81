#include "base/warning.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect(const ibc_record *record, const char *key, const char *const *wanted, int length)
{
    int64_t count = 0;
    const char *const *texts = ibc_record_texts(record, key, &count);
    assert_int_equal(count, length);
    for (int i = 0; i < length; i++)
        assert_string_equal(texts[i], wanted[i]);
}

static void codes_follow_their_texts(void **state)
{
    (void)state;
    ibc_record *first = ibc_record_create();
    ibc_record *second = ibc_record_create();
    ibc_warn(first, "a", "row %d", 1);
    ibc_warn(first, "b", "row %d", 2);
    ibc_warn(first, "a", "row %d", 1);
    ibc_warn(second, "c", "column");
    ibc_warnings_add(second, first, "x.csv");
    ibc_warnings_remove(second, "a");
    expect(first, "warning_codes", (const char *[]){"a", "b"}, 2);
    expect(second, "warnings", (const char *[]){"column", "x.csv: row 2"}, 2);
    expect(second, "warning_codes", (const char *[]){"c", "b"}, 2);
    ibc_record_free(first);
    ibc_record_free(second);
}

static void warnings_of_the_first_release_get_codes(void **state)
{
    (void)state;
    ibc_record *old = ibc_record_create();
    ibc_record_set_texts(old, "warnings", (const char *[]){"the target error 5 is", "rows"}, 2);
    ibc_warnings_remove(old, "target-error");
    expect(old, "warnings", (const char *[]){"rows"}, 1);
    expect(old, "warning_codes", (const char *[]){"other"}, 1);
    ibc_record_free(old);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(codes_follow_their_texts),
                                       cmocka_unit_test(warnings_of_the_first_release_get_codes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
