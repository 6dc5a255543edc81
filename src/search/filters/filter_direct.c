/* No filter: direct differences for every pair, as a reference for the others. */
#include "search/plan/choice.h"

static bool serves(const ibc_storage *storage)
{
    return storage->type != IBC_STORED_BYTES;
}

static void forecast(ibc_choice *choice)
{
    ibc_choice_offer(choice, choice->plan, ibc_cost_of_exact(choice->plan));
}

static void settle_every_pair(ibc_worker *worker)
{
    for (int row = 0; row < worker->rows.count; row++)
        for (int column = 0; column < ibc_worker_column_end(worker, row); column++)
            ibc_worker_settle(worker, row, column);
}

const ibc_filter ibc_filter_direct = {
    .name = "direct",
    .driver = &ibc_tiled_driver,
    .is_reference = true,
    .serves = serves,
    .forecast = forecast,
    .search = settle_every_pair,
};
