#include "frame/sample.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "frame/frame.h"
#include "parallel/gather.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <stdlib.h>

enum { USUAL_ROWS = 3072, MOST_ROWS = 16384, LEAST_ROWS = 64, LEAST_SPARSE_ROWS = 2 };
enum { ROWS_FOR_A_FEATURE = 6, MOST_BYTES = 96 << 20, SPARSE_BYTES = 16 << 20 };

/* More rows give a better basis, and repay that where there are many to search. */
int64_t ibc_sample_rows(const ibc_points *points)
{
    const ibc_storage *storage = &points->shard->conversion.storage;
    int64_t most = storage->lengths && !points->shard->resident ? SPARSE_BYTES : MOST_BYTES;
    int64_t fitting = ibc_min(most, points->execution.memory_bytes / 4) / storage->row_bytes;
    int64_t for_covariance =
        storage->features <= IBC_MAX_FITTED_AXES ? ROWS_FOR_A_FEATURE * storage->features : 0;
    int64_t wanted =
        ibc_max(ibc_min(points->distinct_rows / 4, ibc_max(USUAL_ROWS, for_covariance)),
                ibc_min(points->distinct_rows / 12, MOST_ROWS));
    return ibc_max(storage->lengths ? LEAST_SPARSE_ROWS : LEAST_ROWS, ibc_min(fitting, wanted));
}

static int64_t count_own_rows(const ibc_points *points)
{
    int64_t all = ibc_sample_rows(points);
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

/* Rank 0 borrows the rows that it holds, and makes room for all the others. */
static ibc_status take_own_rows(const ibc_points *points, int64_t borrowed, ibc_sample *sample)
{
    int64_t row_bytes = points->shard->conversion.storage.row_bytes;
    int64_t own = sample->own_end - sample->own_first;
    int64_t held = points->team->rank == 0 ? sample->count : own;
    int64_t *rows = ibc_allocate(own, sizeof *rows);
    sample->rows = (const uint8_t **)ibc_allocate(sample->count, sizeof *sample->rows);
    sample->copies = ibc_allocate_bulk((held - borrowed) * row_bytes + IBC_OVERREAD_BYTES, 1);
    ibc_status status = IBC_ERROR_MEMORY;
    if (rows && sample->rows && sample->copies) {
        pick_rows(points, own, rows);
        for (int64_t i = 0; i < held; i++)
            sample->rows[sample->own_first + i] =
                i < borrowed ? points->shard->resident + (rows[i] - points->first_row) * row_bytes
                             : sample->copies + (i - borrowed) * row_bytes;
        status = ibc_shard_load_listed(points, rows, own - borrowed, sample->copies);
    }
    free(rows);
    return status;
}

ibc_status ibc_sample_gather(const ibc_points *points, ibc_sample *sample)
{
    const ibc_team *team = points->team;
    int64_t own = count_own_rows(points), all = ibc_reduce_integer(team, own, IBC_SUM), first = own;
    int64_t borrowed = team->rank == 0 && points->shard->resident ? own : 0;
    ibc_count_before(team, &first, 1);
    *sample = (ibc_sample){team,       points->execution.threads,    NULL, (int)all,
                           (int)first, .own_end = (int)(first + own)};
    IBC_TRY(ibc_agree(team, take_own_rows(points, borrowed, sample)));
    return ibc_team_collect(team, sample->copies, own - borrowed,
                            points->shard->conversion.storage.row_bytes);
}

void ibc_sample_release(ibc_sample *sample)
{
    free((void *)sample->rows);
    free(sample->copies);
}
