#include "search/sample.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"

#include <stdlib.h>

enum { MOST_ROWS = 3072, LEAST_ROWS = 64, MOST_BYTES = 96 << 20 };

static int64_t count_own_rows(const ibc_points *points)
{
    int64_t fitting = ibc_min(MOST_BYTES, points->execution.memory_bytes / 4) /
                      points->shard->conversion.storage.row_bytes;
    int64_t all =
        ibc_max(LEAST_ROWS, ibc_min(fitting, ibc_min(points->distinct_rows / 4, MOST_ROWS)));
    return ibc_min(points->own_points,
                   ibc_divide_up(all * points->own_points, points->distinct_rows));
}

/* One point from each of as many equal runs, so that sorted data are covered evenly. */
static void pick_rows(const ibc_points *points, int64_t count, int64_t *rows)
{
    int64_t row = points->first_row - 1, passed = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t first = ibc_part_start(points->own_points, i, count);
        ibc_random random = ibc_random_start(0, "plan", (uint64_t)i);
        int64_t pick =
            first +
            ibc_random_below(&random, ibc_part_start(points->own_points, i + 1, count) - first);
        for (; passed <= pick; passed += ibc_point_of(points, row) == row)
            row++;
        rows[i] = row;
    }
}

/* Rank 0 borrows the rows that it holds. */
static ibc_status take_own_rows(const ibc_points *points, int64_t own, ibc_plan_sample *sample)
{
    const uint8_t *resident = points->shard->resident;
    int64_t row_bytes = points->shard->conversion.storage.row_bytes;
    int64_t borrowed = points->team->rank == 0 && resident ? own : 0;
    int64_t *rows = ibc_allocate(own, sizeof *rows);
    sample->rows = (const uint8_t **)ibc_allocate(sample->count, sizeof *sample->rows);
    sample->copies =
        ibc_allocate_bulk((sample->count - borrowed) * row_bytes + IBC_OVERREAD_BYTES, 1);
    ibc_status status = IBC_ERROR_MEMORY;
    if (rows && sample->rows && sample->copies) {
        pick_rows(points, own, rows);
        for (int64_t i = 0; i < sample->count; i++)
            sample->rows[i] = i < borrowed ? resident + (rows[i] - points->first_row) * row_bytes
                                           : sample->copies + (i - borrowed) * row_bytes;
        status = ibc_shard_load_listed(points, rows, own - borrowed, sample->copies);
    }
    free(rows);
    return status;
}

ibc_status ibc_plan_sample_gather(const ibc_points *points, ibc_plan_sample *sample)
{
    const ibc_team *team = points->team;
    int64_t own = count_own_rows(points), all = ibc_reduce_integer(team, own, IBC_SUM);
    int64_t row_bytes = points->shard->conversion.storage.row_bytes;
    *sample = (ibc_plan_sample){.count = team->rank == 0 ? all : own};
    IBC_TRY(ibc_agree(team, take_own_rows(points, own, sample)));
    if (team->rank > 0) {
        ibc_send(team, &own, sizeof own, 0, IBC_TAG_ROWS);
        ibc_send(team, sample->copies, own * row_bytes, 0, IBC_TAG_ROWS);
        return IBC_OK;
    }
    uint8_t *next = sample->copies + (points->shard->resident ? 0 : own * row_bytes);
    for (int rank = 1; rank < team->size; rank++, next += own * row_bytes) {
        ibc_receive(team, &own, sizeof own, rank, IBC_TAG_ROWS);
        ibc_receive(team, next, own * row_bytes, rank, IBC_TAG_ROWS);
    }
    return IBC_OK;
}

void ibc_plan_sample_release(ibc_plan_sample *sample)
{
    free((void *)sample->rows);
    free(sample->copies);
}
