#include "measure/plan.h"

#include "base/status.h"
#include "measure/prepare.h"
#include "measure/record/sections.h"
#include "measure/search.h"

static ibc_status make_plan(const ibc_team *team, const ibc_measure_settings *settings,
                            ibc_task_data *data, ibc_record *plan)
{
    IBC_TRY(ibc_task_data_open(team, settings, data));
    ibc_record_set_text(plan, "plan_for", settings->name);
    ibc_write_notes(plan, data->source);
    ibc_write_size(plan, settings->kind, data->source);
    IBC_TRY(ibc_prepare_values(team, &settings->values, data));
    return ibc_measure_forecast(team, data->source, settings, plan);
}

ibc_status ibc_measurement_plan(const ibc_team *team, const ibc_origin *origin,
                                const ibc_options *options, ibc_record **plan)
{
    ibc_measure_settings settings;
    ibc_task_data data = {0};
    ibc_record *made = ibc_record_create();
    ibc_status status =
        ibc_agree(team, ibc_measure_settings_read(origin, &options, 1, team->cores, &settings));
    if (status == IBC_OK)
        status = make_plan(team, &settings, &data, made);
    ibc_team_barrier(team);
    ibc_task_data_close(&data);
    ibc_measure_settings_free(&settings);
    return ibc_record_hand_over(made, status, plan);
}
