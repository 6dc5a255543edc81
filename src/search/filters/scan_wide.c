#include "search/filters/scan_wide.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { RUN = 1024, TILE = IBC_LEAF_ROWS * IBC_LEAF_ROWS };

typedef struct {
    int64_t products[IBC_BUCKET_LEAVES][IBC_BUCKET_LEAVES][TILE];
    _Alignas(64) uint8_t packed[2 * RUN * IBC_LEAF_ROWS];
} space;

int64_t ibc_wide_scan_space_bytes(void)
{
    return sizeof(space);
}

static void multiply_run(ibc_worker *worker, int64_t first, int depth)
{
    space *s = worker->space;
    const ibc_scanner *scanner = worker->plan->kernel->bytes;
    const uint8_t *rows[IBC_BUCKET_ROWS], *columns[IBC_BUCKET_ROWS];
    for (int i = 0; i < IBC_BUCKET_ROWS; i++) {
        rows[i] = ibc_side_codes(&worker->rows, worker->plan, i) + first;
        columns[i] = ibc_side_codes(&worker->columns, worker->plan, i) + first;
    }
    for (int column = 0; column < worker->columns.count; column += IBC_LEAF_ROWS) {
        scanner->pack(columns + column, depth, s->packed);
        for (int row = worker->is_diagonal ? column : 0; row < worker->rows.count;
             row += IBC_LEAF_ROWS) {
            int32_t sums[TILE];
            scanner->multiply(rows + row, s->packed, depth, sums);
            int64_t *products = s->products[row / IBC_LEAF_ROWS][column / IBC_LEAF_ROWS];
            for (int i = 0; i < TILE; i++)
                products[i] += sums[i];
        }
    }
}

static void judge(ibc_worker *worker, int row, int column)
{
    const space *s = worker->space;
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    ibc_moments own = rows->block->moments[rows->first + row];
    int64_t product = s->products[row / IBC_LEAF_ROWS][column / IBC_LEAF_ROWS]
                                 [row % IBC_LEAF_ROWS * IBC_LEAF_ROWS + column % IBC_LEAF_ROWS] +
                      worker->plan->kernel->bytes->column_offset * own.sum;
    double squared = (double)(own.squares - 2 * product +
                              columns->block->moments[columns->first + column].squares);
    double bound = sqrt(squared) / worker->plan->design.per_unit;
    if (rows->block->slacks)
        bound -= rows->block->slacks[rows->first + row] +
                 columns->block->slacks[columns->first + column];
    if (fmax(bound, 0) > ibc_worker_reach(worker, row, column))
        return;
    worker->tally.candidates++;
    if (rows->block->slacks)
        ibc_worker_settle(worker, row, column);
    else
        ibc_worker_offer(worker, row, column, (ibc_list_entry){squared, 0});
}

void ibc_wide_scan_search(ibc_worker *worker)
{
    space *s = worker->space;
    int64_t features = worker->plan->storage.features;
    memset(s->products, 0, sizeof s->products);
    for (int64_t first = 0; first < features; first += RUN)
        multiply_run(worker, first, (int)ibc_min(RUN, features - first));
    for (int row = 0; row < worker->rows.count; row++) {
        int end = ibc_worker_column_end(worker, row);
        worker->tally.scanned += end;
        for (int column = 0; column < end; column++)
            judge(worker, row, column);
    }
}
