#include "base/spool.h"
#include "support/records.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { COUNT = 100, PADDING_BYTES = 200000 };

static ibc_record *large_record(int seed)
{
    static uint8_t padding[PADDING_BYTES];
    ibc_record *record = random_record((uint64_t)seed);
    ibc_record_set_array(record, "padding", IBC_VALUE_BYTE, padding, 1, &(int64_t){PADDING_BYTES});
    return record;
}

static ibc_status fill(ibc_spool *spool, int64_t places[COUNT])
{
    ibc_status status = IBC_OK;
    for (int i = 0; i < COUNT && status == IBC_OK; i++) {
        ibc_record *record = large_record(i);
        status = ibc_spool_add(spool, record, &places[i]);
        ibc_record_free(record);
    }
    return status;
}

static void assert_holds(const ibc_spool *spool, int64_t place, int seed)
{
    ibc_record *expected = large_record(seed);
    ibc_record *found = NULL;
    assert_int_equal(ibc_spool_get(spool, place, &found), IBC_OK);
    assert_true(ibc_record_equal(found, expected, NULL));
    ibc_record_free(found);
    ibc_record_free(expected);
}

static void records_come_back_in_any_order_and_most_wait_on_disk(void **state)
{
    (void)state;
    ibc_spool spool = {.directory = "."};
    int64_t places[COUNT] = {0};
    assert_int_equal(fill(&spool, places), IBC_OK);
    assert_true(spool.buffer_capacity < COUNT * PADDING_BYTES / 2);
    for (int i = COUNT - 1; i >= 0; i--)
        assert_holds(&spool, places[i], i);
    ibc_spool_free(&spool);
}

static void a_bad_folder_is_named_and_loses_nothing(void **state)
{
    (void)state;
    ibc_spool spool = {.directory = "absent"};
    int64_t places[COUNT] = {0};
    assert_int_equal(fill(&spool, places), IBC_ERROR_SYSTEM);
    assert_non_null(strstr(ibc_error_message(), "absent: No such file"));
    assert_holds(&spool, places[3], 3);
    ibc_spool_free(&spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_come_back_in_any_order_and_most_wait_on_disk),
        cmocka_unit_test(a_bad_folder_is_named_and_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
