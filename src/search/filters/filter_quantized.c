/* The scanner on rows that are rounded to bytes. */
#include "frame/fit.h"
#include "frame/projection.h"
#include "search/filters/scan.h"
#include "search/plan/choice.h"

enum { CODES, MOMENTS, SLACKS };

typedef struct {
    float per_unit;
} parameters;

static bool serves(const ibc_storage *storage)
{
    return storage->type != IBC_STORED_BYTES;
}

static ibc_code_form form_of(const ibc_plan *plan)
{
    const parameters *own = plan->parameters;
    return (ibc_code_form){plan->kernel->bytes, plan->storage.features, own->per_unit};
}

static float encode_trial_row(const ibc_trial *trial, const ibc_plan *plan, int row, uint8_t *codes)
{
    return ibc_quantize_row(&plan->frame, trial->sample.rows[row], form_of(plan).per_unit, codes);
}

/* Finer steps round less, but clamp more of the extreme values. */
static void forecast(ibc_choice *choice)
{
    static const float FINENESS[] = {1, 1.2F, 1.4F, 1.7F};
    double extreme = ibc_frame_extreme(&choice->plan->frame, choice->rows, choice->row_count, 0.98);
    float per_unit = (float)(INT8_MAX / (1.05 * fmin(fmax(extreme, 0x1p-12), 0x1p12)));
    parameters own;
    ibc_plan candidate = *choice->plan;
    candidate.parameters = &own;
    int64_t depth = candidate.storage.features;
    double scanning = ibc_cost_of_scan(candidate.kernel->bytes, depth), least = INFINITY;
    for (int i = 0; i < IBC_COUNT_OF(FINENESS); i++) {
        own.per_unit = per_unit * FINENESS[i];
        double settling = ibc_cost_of_survivor(&candidate) *
                          ibc_trial_share_of_codes(choice->trial, &candidate, depth, own.per_unit,
                                                   encode_trial_row);
        if (settling >= least)
            break;
        least = settling;
        ibc_choice_offer(choice, &candidate, scanning + settling);
    }
}

static void declare_arrays(const ibc_plan *plan, ibc_block_array *arrays)
{
    arrays[CODES] = (ibc_block_array){IBC_FOR_EACH_POINT, plan->storage.features};
    arrays[MOMENTS] = (ibc_block_array){IBC_FOR_EACH_POINT, sizeof(ibc_moments)};
    arrays[SLACKS] = (ibc_block_array){IBC_FOR_EACH_POINT, sizeof(float)};
}

static void encode(const ibc_plan *plan, const ibc_row_to_encode *row, ibc_block *block,
                   int64_t position)
{
    uint8_t *codes = ibc_block_item(block, CODES, position);
    float *slacks = block->arrays[SLACKS];
    ibc_moments *moments = block->arrays[MOMENTS];
    slacks[position] = ibc_quantize_row(&plan->frame, row->values, form_of(plan).per_unit, codes);
    moments[position] = ibc_moments_of(plan, codes, plan->storage.features);
}

static ibc_bucket_codes codes_of(const ibc_plan *plan, const ibc_side *side)
{
    const float *slacks = ibc_block_item(side->block, SLACKS, side->first);
    return (ibc_bucket_codes){.codes = ibc_block_item(side->block, CODES, side->first),
                              .stride = plan->storage.features,
                              .moments = ibc_block_item(side->block, MOMENTS, side->first),
                              .slacks = slacks,
                              .slack = ibc_largest_slack(slacks, side->count)};
}

static int64_t space_bytes(const ibc_plan *plan)
{
    return ibc_scan_space_bytes(form_of(plan));
}

static void take_columns(ibc_worker *worker)
{
    ibc_scan_take_columns(worker->space, worker, form_of(worker->plan),
                          codes_of(worker->plan, &worker->columns));
}

static void search(ibc_worker *worker)
{
    ibc_scan_search(worker->space, codes_of(worker->plan, &worker->rows));
}

const ibc_filter ibc_filter_quantized = {
    .name = "quantized",
    .driver = &ibc_tiled_driver,
    .uses_scanner = true,
    .serves = serves,
    .needs = IBC_FIT_CENTER,
    .parameter_bytes = sizeof(parameters),
    .forecast = forecast,
    .declare_arrays = declare_arrays,
    .encode = encode,
    .space_bytes = space_bytes,
    .take_columns = take_columns,
    .search = search,
};
