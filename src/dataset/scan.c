#include "dataset/scan.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "base/stop.h"
#include "parallel/reduce.h"
#include "source/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { BLOCK_VALUES = 1 << 17, MAX_CHUNK_VALUES = 1 << 22 };

static int64_t block_rows(const ibc_source *source)
{
    int64_t rows = ibc_divide_up(BLOCK_VALUES, source->features);
    if (source->chunk_rows > 0)
        rows = ibc_round_up(rows, source->chunk_rows);
    return ibc_min(ibc_min(rows, ibc_divide_up(MAX_CHUNK_VALUES, source->features)), source->rows);
}

static ibc_status check_finite(const ibc_source *source, int64_t row, const double *values)
{
    for (int64_t column = 0; column < source->features; column++)
        if (!isfinite(values[column]))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: row %" PRId64 ", column %" PRId64 " (counted from 0) is %s; "
                            "distances need finite numbers, so replace the value or remove the row",
                            source->name, ibc_row_number(source, row), column,
                            isnan(values[column]) ? "NaN" : "infinite");
    return IBC_OK;
}

static ibc_status scan_shard(const ibc_team *team, ibc_source *source, double *block,
                             void (*visit)(void *user, const double *row), void *user)
{
    int64_t step = block_rows(source);
    int64_t end = ibc_shard_start(source, team->rank + 1, team->size);
    for (int64_t row = ibc_shard_start(source, team->rank, team->size); row < end;) {
        int64_t count = ibc_min(step - row % step, end - row);
        IBC_TRY(ibc_check_stop());
        IBC_TRY(ibc_source_read_doubles(source, row, count, block));
        for (int64_t i = 0; i < count; i++, row++) {
            IBC_TRY(check_finite(source, row, block + i * source->features));
            if (visit)
                visit(user, block + i * source->features);
        }
    }
    return IBC_OK;
}

ibc_status ibc_scan_rows(const ibc_team *team, ibc_source *source,
                         void (*visit)(void *user, const double *row), void *user)
{
    double *block = ibc_allocate_bulk(block_rows(source) * source->features, sizeof *block);
    ibc_status status = block ? scan_shard(team, source, block, visit, user) : IBC_ERROR_MEMORY;
    free(block);
    return ibc_agree(team, status);
}

typedef struct {
    int64_t width;
    double greatest_square;
} norm_search;

static void visit_norm(void *user, const double *row)
{
    norm_search *search = user;
    double square = 0;
    for (int64_t i = 0; i < search->width; i++)
        square += row[i] * row[i];
    search->greatest_square = fmax(search->greatest_square, square);
}

ibc_status ibc_scan_largest_norm(const ibc_team *team, ibc_source *source, double *norm)
{
    norm_search search = {.width = source->features};
    IBC_TRY(ibc_scan_rows(team, source, visit_norm, &search));
    ibc_reduce_reals(team, &search.greatest_square, 1, IBC_GREATEST);
    *norm = sqrt(search.greatest_square);
    return IBC_OK;
}
