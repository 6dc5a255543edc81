/* The public calls that measure one task. */
#include <ibc/measure.h>

#include "base/memory.h"
#include "base/status.h"
#include "formula/difficulty.h"
#include "measure/measurement.h"
#include "measure/plan.h"
#include "options/options.h"
#include "parallel/context.h"
#include "storage/results/results.h"

#include <stdlib.h>

static ibc_status check_output(const ibc_origin *origin, const ibc_options *options)
{
    static const char *const OTHER_INPUTS[] = {"labels-file", "test"};
    const char *output = ibc_options_text(options, "output");
    if (!output && ibc_options_flag(options, "save-neighbors"))
        return IBC_FAIL(IBC_ERROR_USAGE, "--save-neighbors needs a results file; add -o FILE");
    if (!output)
        return IBC_OK;
    const char **inputs =
        ibc_allocate(origin->path_count + IBC_COUNT_OF(OTHER_INPUTS), sizeof *inputs);
    char *name = ibc_task_name(origin, options);
    ibc_status status = IBC_ERROR_MEMORY;
    if (inputs && name) {
        int count = 0;
        for (; count < origin->path_count; count++)
            inputs[count] = origin->paths[count];
        for (int i = 0; i < IBC_COUNT_OF(OTHER_INPUTS); i++)
            if (ibc_options_given(options, OTHER_INPUTS[i]))
                inputs[count++] = ibc_options_text(options, OTHER_INPUTS[i]);
        status =
            ibc_results_check(output, inputs, count, IBC_RESULTS_TASKS, (const char *const *)&name,
                              1, ibc_options_flag(options, "force"));
    }
    free((void *)inputs);
    free(name);
    return status;
}

static ibc_status check_request(const ibc_team *team, const ibc_origin *origin,
                                const ibc_options *options)
{
    if (!origin->rows && (!origin->paths || origin->path_count < 1))
        return IBC_FAIL(IBC_ERROR_USAGE, "no data were given to measure");
    IBC_TRY(ibc_measurement_check(options));
    return team->rank == 0 ? check_output(origin, options) : IBC_OK;
}

/* Gives every rank the record of rank 0, which alone is complete. On failure none has one. */
static ibc_status share_result(const ibc_team *team, ibc_status status, ibc_record **result)
{
    status = ibc_agree(team, status);
    ibc_record *shared = team->rank == 0 ? *result : NULL;
    if (team->rank != 0)
        ibc_record_free(*result);
    if (status == IBC_OK)
        status = ibc_team_broadcast_record(team, &shared, 0);
    return ibc_record_hand_over(shared, status, result);
}

static ibc_status make_result(const ibc_measurement *measurement, const ibc_options *options,
                              ibc_record **result)
{
    IBC_TRY(ibc_measurement_record(measurement, options, result));
    return ibc_difficulty_add(*result, options);
}

static ibc_status measure_and_save(ibc_context *context, const ibc_origin *origin,
                                   const ibc_options *options, ibc_record **result)
{
    ibc_measurement *measurement = NULL;
    IBC_TRY(ibc_measurement_make_from(context, origin, &options, 1, &measurement));
    const ibc_team *team = &context->team;
    ibc_status status = share_result(
        team, team->rank == 0 ? make_result(measurement, options, result) : IBC_OK, result);
    if (status == IBC_OK && ibc_options_given(options, "output"))
        status = ibc_measurement_save(measurement, *result, ibc_options_text(options, "output"),
                                      ibc_options_flag(options, "force"),
                                      ibc_options_flag(options, "save-neighbors"));
    if (status == IBC_OK)
        ibc_measurement_clear_checkpoint(measurement);
    ibc_measurement_free(measurement);
    return status;
}

static ibc_status measure_origin(ibc_context *context, const ibc_origin *origin,
                                 const ibc_options *options, ibc_record **result)
{
    ibc_options *defaults = NULL;
    *result = NULL;
    ibc_status status = options ? IBC_OK : ibc_options_create("measure", &defaults);
    if (!options)
        options = defaults;
    if (status == IBC_OK)
        status = check_request(&context->team, origin, options);
    status = ibc_agree(&context->team, status);
    if (status == IBC_OK && ibc_options_flag(options, "dry-run"))
        status = share_result(
            &context->team, ibc_measurement_plan(&context->team, origin, options, result), result);
    else if (status == IBC_OK)
        status = measure_and_save(context, origin, options, result);
    ibc_options_free(defaults);
    return status;
}

ibc_status ibc_measure(ibc_context *context, const char *const *paths, int path_count,
                       const ibc_options *options, ibc_record **result)
{
    ibc_origin origin = {.paths = paths, .path_count = path_count};
    return measure_origin(context, &origin, options, result);
}

ibc_status ibc_measure_rows(ibc_context *context, const ibc_rows *rows, const ibc_options *options,
                            ibc_record **result)
{
    ibc_origin origin = {.rows = rows};
    return measure_origin(context, &origin, options, result);
}
