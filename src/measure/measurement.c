/* The main job: the steps of a measurement, in order. */
#include "measure/measured.h"

#include "base/memory.h"
#include "base/status.h"
#include "measure/prepare.h"
#include "measure/search.h"
#include "parallel/context.h"
#include "search/checkpoint/checkpoint.h"

#include <math.h>
#include <stdlib.h>

static ibc_status measure_dimensions(const ibc_points *points, const ibc_graph *graph,
                                     const ibc_measure_settings *settings,
                                     ibc_dimension *dimensions)
{
    const ibc_dimension_settings *wanted = &settings->dimension;
    for (int i = 0; i < wanted->k_count && isnan(wanted->given); i++) {
        ibc_status status = ibc_measure_dimension(points, graph, wanted->ks[i],
                                                  settings->evidence.wanted, &dimensions[i]);
        IBC_TRY(ibc_confine_failure(points->team, status, wanted->k_count, &dimensions[i].failure));
    }
    return IBC_OK;
}

/* The steps that follow make searches of their own, within the same budget of memory. */
static void end_search(ibc_measurement *m, ibc_stopwatch *watch)
{
    ibc_record_set_text(m->provenance, "digest", m->points->digest);
    ibc_record_set_integer(m->provenance, "threads", m->points->execution.threads);
    if (m->graph) {
        ibc_record_update(m->provenance, m->graph->notes);
        watch->waited_seconds[IBC_PHASE_SEARCH] += m->graph->waited_seconds;
    }
    if (!m->settings.keep_neighbors) {
        ibc_graph_free(m->graph);
        m->graph = NULL;
    }
    m->shard_starts = m->points->shard_starts;
    m->points->shard_starts = NULL;
    ibc_points_free(m->points);
    m->points = NULL;
}

static ibc_status measure(const ibc_team *team, const ibc_measure_settings *settings,
                          ibc_measurement *m, ibc_stopwatch *watch)
{
    ibc_stopwatch_begin(watch, IBC_PHASE_OPEN);
    IBC_TRY(ibc_task_data_open(team, settings, &m->data));
    ibc_source *source = m->data.source;

    ibc_stopwatch_begin(watch, IBC_PHASE_PREPARE);
    IBC_TRY(ibc_prepare_values(team, &settings->values, &m->data));

    ibc_stopwatch_begin(watch, IBC_PHASE_READ);
    IBC_TRY(ibc_points_read(team, source, &settings->execution, &m->points));
    IBC_TRY(ibc_summarize_points(m->points, m->data.targets, settings, &m->summary));
    IBC_TRY(ibc_measure_claim_checkpoint(m->points, settings->checkpoint_identity));

    ibc_stopwatch_begin(watch, IBC_PHASE_SEARCH);
    ibc_request request = ibc_measure_request(settings, source);
    IBC_TRY(ibc_measure_search(m->points, request, &settings->dimension, &m->graph));

    ibc_stopwatch_begin(watch, IBC_PHASE_ESTIMATE);
    IBC_TRY(ibc_measure_margin(m->points, m->graph, &settings->margin, &m->margin));
    IBC_TRY(measure_dimensions(m->points, m->graph, settings, m->dimensions));

    if (settings->evidence.wanted) {
        ibc_stopwatch_begin(watch, IBC_PHASE_EVIDENCE);
        IBC_TRY(ibc_gather_evidence(m->points, m->graph, settings, &m->evidence));
    }
    end_search(m, watch);

    if (settings->kind->grouped) {
        ibc_stopwatch_begin(watch, IBC_PHASE_GROUPS);
        IBC_TRY(ibc_measure_groups(team, source, settings, &m->groups));
    }
    if (m->data.test) {
        ibc_stopwatch_begin(watch, IBC_PHASE_TEST);
        IBC_TRY(ibc_transport_compare(team, source, m->data.test, &settings->transport, &m->test));
    }
    m->timing = ibc_stopwatch_stop(team, watch);
    return IBC_OK;
}

static ibc_status start(const ibc_context *context, const ibc_origin *origin,
                        const ibc_options *const *option_sets, int set_count, ibc_measurement *m)
{
    m->team = &context->team;
    IBC_TRY(
        ibc_measure_settings_read(origin, option_sets, set_count, m->team->cores, &m->settings));
    m->dimensions = ibc_allocate(m->settings.dimension.k_count, sizeof *m->dimensions);
    m->provenance = ibc_record_create();
    ibc_context_provenance(context, m->provenance);
    ibc_record_set_text(m->provenance, "input", origin->rows ? "memory" : origin->paths[0]);
    if (origin->path_count > 1)
        ibc_record_set_texts(m->provenance, "inputs", origin->paths, origin->path_count);
    ibc_record_set_integer(m->provenance, "seed", (int64_t)m->settings.values.seed);
    return m->dimensions ? ibc_record_status(m->provenance) : IBC_ERROR_MEMORY;
}

ibc_status ibc_measurement_make_from(ibc_context *context, const ibc_origin *origin,
                                     const ibc_options *const *option_sets, int set_count,
                                     ibc_measurement **measurement)
{
    const ibc_team *team = &context->team;
    ibc_measurement *made = ibc_allocate(1, sizeof *made);
    ibc_status status = ibc_agree(team, made ? start(context, origin, option_sets, set_count, made)
                                             : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = measure(team, &made->settings, made, &(ibc_stopwatch){0});
    /* From here on rank 0 may remove a temporary file, which the others must have done with. */
    ibc_team_barrier(team);
    *measurement = status == IBC_OK ? made : NULL;
    if (status != IBC_OK)
        ibc_measurement_free(made);
    return status;
}

ibc_status ibc_measurement_make(ibc_context *context, const char *const *paths, int path_count,
                                const ibc_options *const *option_sets, int set_count,
                                ibc_measurement **measurement)
{
    ibc_origin origin = {.paths = paths, .path_count = path_count};
    return ibc_measurement_make_from(context, &origin, option_sets, set_count, measurement);
}

void ibc_measurement_clear_checkpoint(const ibc_measurement *measurement)
{
    const char *directory = measurement->settings.execution.checkpoint_directory;
    if (directory)
        ibc_checkpoint_clear(measurement->team, directory);
}

void ibc_measurement_free(ibc_measurement *measurement)
{
    if (!measurement)
        return;
    ibc_record_free(measurement->provenance);
    ibc_groups_free(&measurement->groups);
    ibc_evidence_free(&measurement->evidence);
    for (int i = 0; measurement->dimensions && i < measurement->settings.dimension.k_count; i++)
        ibc_dimension_free(&measurement->dimensions[i]);
    free(measurement->dimensions);
    free(measurement->summary.conflicts.pairs);
    free(measurement->shard_starts);
    ibc_graph_free(measurement->graph);
    ibc_points_free(measurement->points);
    ibc_task_data_close(&measurement->data);
    ibc_measure_settings_free(&measurement->settings);
    free(measurement);
}
