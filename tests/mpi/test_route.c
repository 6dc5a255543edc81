/* Routes and orders across ranks, against the same work on whole arrays. Ranks: 1 2 5 */
#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/sort.h"
#include "parallel/ordered.h"
#include "parallel/route.h"
#include "support/world.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

enum { ENTRIES = 90000, MAX_RANKS = 16 };

static ibc_team team;
static int64_t starts[MAX_RANKS + 1];

/* Half of the values tie, and the rest span many magnitudes. */
static double value_of(int64_t entry)
{
    ibc_random random = ibc_random_start(1, "test", (uint64_t)entry);
    double uniform = ibc_random_uniform(&random);
    return entry % 2 ? (double)(entry % 3) : 1e-3 / (uniform * uniform + 1e-200);
}

static double *values_from(int64_t first, int64_t end)
{
    double *values = ibc_allocate(end - first, sizeof *values);
    for (int64_t entry = first; entry < end; entry++)
        values[entry - first] = value_of(entry);
    return values;
}

static void entries_are_found_on_any_rank(void **state)
{
    (void)state;
    int64_t count = team.rank == 1 ? 0 : 300000 / (team.rank + 1);
    int64_t *numbers = ibc_allocate(count, sizeof *numbers);
    double *held = values_from(starts[team.rank], starts[team.rank + 1]);
    double *found = ibc_allocate(count, sizeof *found);
    ibc_random random = ibc_random_start(2, "test", (uint64_t)team.rank);
    for (int64_t i = 0; i < count; i++)
        numbers[i] = ibc_random_below(&random, ENTRIES);
    assert_int_equal(ibc_look_up(&team, starts, held, sizeof *held, numbers, count, found), IBC_OK);
    for (int64_t i = 0; i < count; i++)
        assert_true(found[i] == value_of(numbers[i]));
    free(numbers);
    free(held);
    free(found);
}

static void sorting_gives_each_rank_its_share(void **state)
{
    (void)state;
    int64_t count = starts[team.rank + 1] - starts[team.rank];
    double *all = values_from(0, ENTRIES);
    double *own = values_from(starts[team.rank], starts[team.rank + 1]);
    ibc_sort_magnitudes(all, ENTRIES);
    ibc_sort_magnitudes(own, count);
    const int64_t places[] = {0, 1, 777, ENTRIES / 2, ENTRIES - 1};
    double found[IBC_COUNT_OF(places)];
    assert_int_equal(ibc_order_statistics(&team, own, count, places, IBC_COUNT_OF(places), found),
                     IBC_OK);
    for (int i = 0; i < IBC_COUNT_OF(places); i++)
        assert_true(found[i] == all[places[i]]);

    assert_int_equal(ibc_sort_across_ranks(&team, &own, &count), IBC_OK);
    int64_t first = ibc_part_start(ENTRIES, team.rank, team.size);
    assert_int_equal(count, ibc_part_start(ENTRIES, team.rank + 1, team.size) - first);
    assert_memory_equal(own, all + first, (size_t)count * sizeof *own);
    free(all);
    free(own);
}

static void a_relayed_sum_has_the_bits_of_one_loop(void **state)
{
    (void)state;
    double whole = 0, relayed = 0;
    for (int64_t entry = 0; entry < ENTRIES; entry++)
        whole += value_of(entry);
    ibc_relay_take(&team, &relayed, sizeof relayed);
    for (int64_t entry = starts[team.rank]; entry < starts[team.rank + 1]; entry++)
        relayed += value_of(entry);
    ibc_relay_pass(&team, &relayed, sizeof relayed);
    assert_true(relayed == whole);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(entries_are_found_on_any_rank),
                                       cmocka_unit_test(sorting_gives_each_rank_its_share),
                                       cmocka_unit_test(a_relayed_sum_has_the_bits_of_one_loop)};
    team = world_start();
    /* Uneven shares, of which the third is empty. */
    for (int64_t rank = 0; rank <= team.size; rank++)
        starts[rank] = rank == 3 ? starts[2] : ENTRIES * rank * rank / team.size / team.size;
    starts[team.size] = ENTRIES;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
