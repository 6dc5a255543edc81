/* A float32 matrix product as a filter. |x|^2 + |y|^2 - 2 x.y cancels, so the rows are centred
 * first, and what rounding could have added is taken off before a pair is ruled out. */
#include "base/numbers.h"
#include "kernel/blas.h"
#include "search/plan/choice.h"

#include <string.h>

enum { RUN = 1024 };

typedef struct {
    float values[IBC_BUCKET_ROWS * RUN];
    double squares[IBC_BUCKET_ROWS];
} centered;

typedef struct {
    centered rows, columns;
    float products[IBC_BUCKET_ROWS][IBC_BUCKET_ROWS];
} space;

static void forecast(ibc_choice *choice)
{
    const ibc_plan *plan = choice->plan;
    ibc_choice_offer(choice, plan,
                     (double)plan->storage.features / ibc_blas_products_per_cycle() + 2 +
                         ibc_trial_share_within_reach(choice->trial) * ibc_cost_of_survivor(plan));
}

static int64_t space_bytes(const ibc_plan *plan)
{
    (void)plan;
    return sizeof(space);
}

static void center_run(const ibc_plan *plan, const ibc_side *side, int64_t first, centered *out)
{
    int width = (int)ibc_min(RUN, plan->storage.features - first);
    if (first == 0)
        memset(out->squares, 0, sizeof out->squares);
    for (int i = 0; i < side->count; i++)
        out->squares[i] += ibc_frame_center(&plan->frame, ibc_side_values(side, i), first, width,
                                            out->values + (size_t)i * width);
}

static void take_columns(ibc_worker *worker)
{
    if (worker->plan->storage.features <= RUN)
        center_run(worker->plan, &worker->columns, 0, &((space *)worker->space)->columns);
}

static void multiply(ibc_worker *worker)
{
    space *s = worker->space;
    int64_t features = worker->plan->storage.features;
    for (int64_t first = 0; first < features; first += RUN) {
        int width = (int)ibc_min(RUN, features - first);
        center_run(worker->plan, &worker->rows, first, &s->rows);
        if (features > RUN)
            center_run(worker->plan, &worker->columns, first, &s->columns);
        ibc_blas_multiply(worker->rows.count, worker->columns.count, width,
                          (ibc_factor){s->rows.values, width, false},
                          (ibc_factor){s->columns.values, width, true}, first > 0, s->products[0],
                          IBC_BUCKET_ROWS);
    }
}

static void search(ibc_worker *worker)
{
    const space *s = worker->space;
    multiply(worker);
    /* The first factor covers the product's rounding and the second, with it, the centring's. */
    double trusted = 1 - (double)(worker->plan->storage.features + 16) * 0x1p-23;
    const float widening = 1 + 0x1p-10F;
    float column_terms[IBC_BUCKET_ROWS] = {0}, bounds[IBC_BUCKET_ROWS] = {0};
    for (int column = 0; column < worker->columns.count; column++)
        column_terms[column] = (float)(trusted * s->columns.squares[column]);
    for (int row = 0; row < worker->rows.count; row++) {
        float row_term = (float)(trusted * s->rows.squares[row]);
        int end = ibc_worker_column_end(worker, row), passed = 0;
        for (int column = 0; column < end; column++) {
            float reach = ibc_wider(worker->rows.reaches[row], worker->columns.reaches[column]);
            bounds[column] = row_term + column_terms[column] - 2 * s->products[row][column];
            passed += bounds[column] <= reach * reach * widening;
        }
        worker->tally.scanned += end;
        worker->tally.candidates += passed;
        for (int column = 0; passed && column < end; column++) {
            float reach = ibc_worker_reach(worker, row, column);
            if (bounds[column] <= reach * reach * widening && reach >= 0)
                ibc_worker_settle(worker, row, column);
        }
    }
}

const ibc_filter ibc_filter_blas = {
    .name = "blas",
    .driver = &ibc_tiled_driver,
    .uses_blas = true,
    .named_as_kernel = true,
    .needs = IBC_FIT_CENTER,
    .forecast = forecast,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
};
