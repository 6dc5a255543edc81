/* Messages longer than an MPI count can say. Ranks: 2 */
#include "base/memory.h"
#include "base/numbers.h"
#include "parallel/node_memory.h"
#include "parallel/transfer.h"
#include "support/world.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static const int64_t BYTES = (1LL << 31) + 12352;
static const int64_t MARKS[] = {0,         (1 << 30) - 1, 1 << 30,
                                INT32_MAX, 1LL << 31,     (1LL << 31) + 12351};

static ibc_team team;

static void mark(uint8_t *data, int round)
{
    for (int i = 0; team.rank == 0 && i < IBC_COUNT_OF(MARKS); i++)
        data[MARKS[i]] = (uint8_t)(10 * round + i);
}

static void check(const uint8_t *data, int round)
{
    for (int i = 0; i < IBC_COUNT_OF(MARKS); i++)
        assert_int_equal(data[MARKS[i]], 10 * round + i);
}

static void messages_over_two_gibibytes_arrive_whole(void **state)
{
    (void)state;
    int has_room = ibc_node_memory_bytes("") > 4 * BYTES;
    MPI_Allreduce(MPI_IN_PLACE, &has_room, 1, MPI_INT, MPI_MIN, team.comm);
    if (!has_room)
        skip();
    uint8_t *data = ibc_allocate_bulk(BYTES, 1);
    ibc_transfer message;
    if (!data)
        abort();
    mark(data, 1);
    if (team.rank == 0)
        ibc_send(&team, data, BYTES, 1, IBC_TAG_ROWS);
    else
        ibc_receive(&team, data, BYTES, 0, IBC_TAG_ROWS);
    check(data, 1);

    mark(data, 2);
    if (team.rank == 0)
        ibc_start_send(&team, data, BYTES, 1, IBC_TAG_PACKET, &message);
    else
        ibc_start_receive(&team, data, BYTES, 0, IBC_TAG_PACKET, &message);
    ibc_wait_for_one(&message, 1, NULL);
    check(data, 2);

    mark(data, 3);
    ibc_team_broadcast(&team, data, BYTES, 0);
    check(data, 3);
    free(data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(messages_over_two_gibibytes_arrive_whole)};
    team = world_start();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    MPI_Finalize();
    return failures;
}
