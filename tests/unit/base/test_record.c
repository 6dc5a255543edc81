#include "base/record.h"
#include "support/records.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void a_key_is_replaced_in_its_place(void **state)
{
    (void)state;
    ibc_record *record = ibc_record_create();
    ibc_record_set_integer(record, "a", 1);
    ibc_record_set_real(record, "b", 2.5);
    ibc_record_set_text(record, "c", "three");
    ibc_record_set_text(record, "a", "one");
    ibc_record_set_real(record, "b", 3.5);
    assert_int_equal(ibc_record_key_count(record), 3);
    assert_string_equal(ibc_record_key(record, 0), "a");
    assert_string_equal(ibc_record_text(record, "a"), "one");
    assert_true(ibc_record_real(record, "b", 0) == 3.5);
    ibc_record_remove(record, "a");
    assert_string_equal(ibc_record_key(record, 0), "b");
    assert_string_equal(ibc_record_key(record, 1), "c");
    assert_null(ibc_record_key(record, 2));
    ibc_record_free(record);
}

static void getters_fall_back_on_other_types(void **state)
{
    (void)state;
    ibc_record *record = ibc_record_create();
    ibc_record_set_integer(record, "integer", 7);
    ibc_record_set_real(record, "real", 7);
    ibc_record_set_integers(record, "list", (const int64_t[]){4, 5}, 2);
    assert_true(ibc_record_real(record, "integer", 0) == 7);
    assert_int_equal(ibc_record_integer(record, "real", -1), -1);
    assert_int_equal(ibc_record_integer(record, "list", -1), -1);
    int64_t count = -1;
    assert_null(ibc_record_reals(record, "list", &count));
    assert_int_equal(count, 0);
    assert_int_equal(ibc_record_integers(record, "list", &count)[1], 5);
    assert_int_equal(count, 2);
    assert_null(ibc_record_text(NULL, "any"));
    ibc_record_free(record);
}

static void values_stay_where_they_are_as_keys_are_added(void **state)
{
    (void)state;
    ibc_record *record = ibc_record_create();
    ibc_record_set_integer(record, "first", 42);
    const int64_t *first = ibc_record_integers(record, "first", NULL);
    for (int i = 0; i < 500; i++) {
        char key[16];
        snprintf(key, sizeof key, "%d", i);
        ibc_record_set_integer(record, key, i);
        ibc_record_append_text(record, "lines", "line %d", i);
    }
    assert_ptr_equal(first, ibc_record_integers(record, "first", NULL));
    int64_t count = 0;
    assert_string_equal(ibc_record_texts(record, "lines", &count)[499], "line 499");
    assert_int_equal(count, 500);
    ibc_record_free(record);
}

static void a_key_can_be_set_from_its_own_value(void **state)
{
    (void)state;
    ibc_record *record = ibc_record_create();
    ibc_record_set_text(record, "text", "abcdef");
    ibc_record_set_text(record, ibc_record_key(record, 0), ibc_record_text(record, "text") + 3);
    ibc_record_set_integer(ibc_record_nest(record, "child"), "x", 1);
    ibc_record_update(record, record);
    assert_string_equal(ibc_record_text(record, "text"), "def");
    assert_int_equal(ibc_record_integer(ibc_record_child(record, "child"), "x", 0), 1);
    ibc_record_free(record);
}

static void a_failure_inside_is_remembered_and_copied(void **state)
{
    (void)state;
    ibc_record *record = ibc_record_create();
    const int64_t huge[] = {INT64_MAX, 3};
    ibc_record_set_array(ibc_record_nest(record, "child"), "x", IBC_VALUE_REAL, huge, 2, huge);
    ibc_record_set_integer(record, "later", 1);
    ibc_record *copy = ibc_record_copy(record);
    assert_int_equal(ibc_record_status(record), IBC_ERROR_MEMORY);
    assert_int_equal(ibc_record_hand_over(copy, IBC_OK, &copy), IBC_ERROR_MEMORY);
    assert_null(copy);
    ibc_record_free(record);
}

static void equality_sees_each_kind_of_difference(void **state)
{
    (void)state;
    enum { KINDS = 7 };
    ibc_record *records[KINDS];
    for (int i = 0; i < KINDS; i++)
        records[i] = ibc_record_create();
    ibc_record_set_integer(records[1], "x", 0);
    ibc_record_set_real(records[2], "x", 0);
    ibc_record_set_reals(records[3], "x", (const double[]){0}, 1);
    ibc_record_set_text(ibc_record_nest(records[4], "x"), "y", "a");
    ibc_record_set_text(ibc_record_nest(records[5], "x"), "y", "b");
    ibc_record_set_integer(records[6], "x", 1);
    for (int i = 0; i < KINDS; i++)
        for (int j = 0; j < KINDS; j++) {
            assert_int_equal(ibc_record_equal(records[i], records[j], NULL), i == j);
            assert_true(ibc_record_equal(records[i], records[j], (const char *[]){"x", NULL}));
        }
    for (int i = 0; i < KINDS; i++)
        ibc_record_free(records[i]);
}

static void copies_and_packed_forms_are_equal_and_cut_ones_refused(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        ibc_record *record = random_record(seed);
        ibc_record *copy = ibc_record_copy(record);
        void *packed = NULL;
        int64_t bytes = 0;
        assert_int_equal(ibc_record_pack(copy, &packed, &bytes), IBC_OK);
        ibc_record_free(copy);
        for (int64_t cut = 0; cut < bytes; cut += 7)
            assert_int_equal(ibc_record_unpack(packed, cut, &copy), IBC_ERROR_SYSTEM);
        assert_int_equal(ibc_record_unpack(packed, bytes, &copy), IBC_OK);
        assert_true(ibc_record_equal(record, copy, NULL));
        for (int64_t i = 0; i < ibc_record_key_count(record); i++)
            assert_string_equal(ibc_record_key(record, i), ibc_record_key(copy, i));
        free(packed);
        ibc_record_free(copy);
        ibc_record_free(record);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_replaced_in_its_place),
        cmocka_unit_test(getters_fall_back_on_other_types),
        cmocka_unit_test(values_stay_where_they_are_as_keys_are_added),
        cmocka_unit_test(a_key_can_be_set_from_its_own_value),
        cmocka_unit_test(a_failure_inside_is_remembered_and_copied),
        cmocka_unit_test(equality_sees_each_kind_of_difference),
        cmocka_unit_test(copies_and_packed_forms_are_equal_and_cut_ones_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
