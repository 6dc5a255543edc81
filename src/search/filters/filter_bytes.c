/* The scanner on rows of bytes, as they are. */
#include "search/filters/scan.h"
#include "search/plan/choice.h"

enum { MOMENTS };

static bool serves(const ibc_storage *storage)
{
    return storage->type == IBC_STORED_BYTES;
}

static void forecast(ibc_choice *choice)
{
    const ibc_plan *plan = choice->plan;
    ibc_choice_offer(choice, plan, ibc_cost_of_scan(plan->kernel->bytes, plan->storage.features));
}

static ibc_code_form form_of(const ibc_plan *plan)
{
    return (ibc_code_form){plan->kernel->bytes, plan->storage.features, 1};
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    (void)plan;
    arrays[MOMENTS] = (ibc_block_array){IBC_FOR_EACH_POINT, sizeof(ibc_moments)};
}

static void encode(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                   int64_t position)
{
    ibc_moments *moments = block->arrays[MOMENTS];
    moments[position] = ibc_moments_of(plan, row->values, plan->storage.features);
}

static ibc_bucket_codes codes_of(const ibc_side *side)
{
    return ibc_rows_as_codes(side, ibc_block_item(side->block, MOMENTS, side->first));
}

static int64_t space_bytes(const ibc_plan *plan)
{
    return ibc_scan_space_bytes(form_of(plan));
}

static void take_columns(ibc_worker *worker)
{
    ibc_scan_take_columns(worker->space, worker, form_of(worker->plan), codes_of(&worker->columns));
}

static void search(ibc_worker *worker)
{
    ibc_scan_search(worker->space, codes_of(&worker->rows));
}

const ibc_filter ibc_filter_bytes = {
    .name = "bytes",
    .driver = &ibc_tiled_driver,
    .uses_scanner = true,
    .is_reference = true,
    .serves = serves,
    .forecast = forecast,
    .declare_arrays = declare_arrays,
    .encode = encode,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
};
