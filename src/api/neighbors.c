#include <ibc/neighbors.h>

#include "base/status.h"
#include "base/warning.h"
#include "load/execution.h"
#include "load/points.h"
#include "measure/prepare.h"
#include "neighbors/neighbors.h"
#include "options/options.h"
#include "parallel/context.h"

static void use_own_units(ibc_source *source, const ibc_options *options)
{
    ibc_categories_free(&source->labels);
    source->scale = ibc_options_given(options, "scale") ? ibc_options_real(options, "scale") : 1;
}

static ibc_status find(const ibc_team *team, ibc_source *const sources[2],
                       const ibc_options *options, ibc_record *graph)
{
    ibc_warnings_start(graph);
    for (int side = 0; side < 2 && sources[side]; side++) {
        use_own_units(sources[side], options);
        ibc_warnings_add(graph, sources[side]->notes, sources[side]->name);
    }
    ibc_execution execution;
    ibc_task_data data = {.source = sources[0], .test = sources[1]};
    int k = (int)ibc_options_integer(options, "k");
    ibc_value_settings values = {.standardize = ibc_options_flag(options, "standardize"),
                                 .keeps_scale = true,
                                 .cosine = ibc_options_is(options, "metric", "cosine"),
                                 .threads = team->cores};
    IBC_TRY(ibc_check_neighbor_sizes(data.source, data.test, k));
    IBC_TRY(ibc_adjust_columns(team, &values, &data));
    IBC_TRY(ibc_apply_metric(team, &values, &data));
    ibc_execution_from_options(options, &execution);
    return ibc_find_neighbors(team, data.source, data.test, k, &execution, graph);
}

ibc_status ibc_neighbors(ibc_context *context, const ibc_rows *rows, const ibc_rows *queries,
                         const ibc_options *options, ibc_record **graph)
{
    const ibc_team *team = &context->team;
    ibc_options *own = NULL;
    ibc_source *sources[2] = {NULL, NULL};
    ibc_record *made = ibc_record_create();
    ibc_status status = made ? ibc_options_create("neighbors", &own) : IBC_ERROR_MEMORY;
    if (status == IBC_OK && options)
        status = ibc_options_update(own, options, IBC_ROLES_ALL);
    if (status == IBC_OK && !rows)
        status = IBC_FAIL(IBC_ERROR_USAGE, "no rows were given to search");
    status = ibc_agree(team, status);
    const ibc_stop *watched = ibc_context_watch_call(context, options);
    if (status == IBC_OK)
        status = ibc_open_point_sets(team, rows, queries, own, sources);
    if (status == IBC_OK)
        status = find(team, sources, own, made);
    ibc_stop_watch(watched);
    ibc_source_close(sources[0]);
    ibc_source_close(sources[1]);
    ibc_options_free(own);
    return ibc_record_hand_over(made, status, graph);
}
