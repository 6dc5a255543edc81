/* A job's life from its options to its records. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"
#include "load/execution.h"
#include "search/checkpoint/checkpoint.h"

#include <stdlib.h>

static int compare_k(const void *a, const void *b)
{
    return ((const ibc_record_at_k *)a)->k - ((const ibc_record_at_k *)b)->k;
}

static const ibc_record_at_k *find_k(const ibc_record_at_k *at_k, int count,
                                     const ibc_options *options)
{
    for (int i = 0; i < count; i++)
        if (at_k[i].k == ibc_options_integer(options, "k"))
            return &at_k[i];
    return NULL;
}

static ibc_status set_up(ibc_job *job, const ibc_options *const *option_sets, int set_count)
{
    job->evidence = !ibc_options_flag(job->options, "no-evidence");
    job->stopwatch.lap_start = ibc_clock_seconds();
    ibc_execution_from_options(job->options, &job->execution);
    job->record = ibc_record_create();
    job->at_k = ibc_allocate(set_count, sizeof *job->at_k);
    if (!job->record || !job->at_k)
        return IBC_ERROR_MEMORY;
    for (int set = 0; set < set_count; set++) {
        const ibc_options *options = option_sets[set];
        IBC_TRY(ibc_measurement_check(options));
        job->keep_neighbors |= ibc_options_flag(options, "save-neighbors");
        if (find_k(job->at_k, job->k_count, options))
            continue;
        ibc_record *record = ibc_record_create();
        if (!record)
            return IBC_ERROR_MEMORY;
        job->at_k[job->k_count++] =
            (ibc_record_at_k){(int)ibc_options_integer(options, "k"), record};
    }
    qsort(job->at_k, (size_t)job->k_count, sizeof *job->at_k, compare_k);
    return IBC_OK;
}

static ibc_status name_task(const ibc_job *job, const ibc_origin *origin, const char *key)
{
    char *name = ibc_task_name(origin, job->options);
    if (!name)
        return IBC_ERROR_MEMORY;
    ibc_record_set_text(job->record, key, name);
    free(name);
    return IBC_OK;
}

static ibc_status note_provenance(const ibc_context *context, const ibc_job *job,
                                  const ibc_origin *origin)
{
    ibc_record *provenance = ibc_record_nest(job->record, "provenance");
    ibc_context_provenance(context, provenance);
    ibc_record_set_text(provenance, "input", origin->rows ? "memory" : origin->paths[0]);
    if (origin->path_count > 1)
        ibc_record_set_texts(provenance, "inputs", origin->paths, origin->path_count);
    ibc_record_set_integer(provenance, "seed", ibc_options_integer(job->options, "seed"));
    return name_task(job, origin, "task");
}

/* Only rank 0's record has names and pictures, and each rank's has its own host and threads. */
static ibc_status spread_record(const ibc_team *team, ibc_record **record)
{
    IBC_TRY(ibc_agree(team, ibc_record_status(*record)));
    if (team->rank != 0) {
        ibc_record_free(*record);
        *record = NULL;
    }
    return ibc_team_broadcast_record(team, record, 0);
}

static void free_records(ibc_record *record, ibc_record_at_k *at_k, int k_count)
{
    ibc_record_free(record);
    for (int i = 0; i < k_count; i++)
        ibc_record_free(at_k[i].record);
    free(at_k);
}

/* Collective: rank 0 may remove a temporary file here, which the others must have done with. */
static void end_job(ibc_job *job)
{
    ibc_team_barrier(job->team);
    ibc_graph_free(job->graph);
    ibc_points_free(job->points);
    ibc_source_close(job->test);
    ibc_source_close(job->targets);
    ibc_source_close(job->source);
    free(job->shard_starts);
    free_records(job->record, job->at_k, job->k_count);
}

static ibc_status take_results(ibc_job *job, ibc_measurement **measurement)
{
    IBC_TRY(spread_record(job->team, &job->record));
    for (int i = 0; i < job->k_count; i++)
        IBC_TRY(spread_record(job->team, &job->at_k[i].record));
    ibc_measurement *made = ibc_allocate(1, sizeof *made);
    const char *checkpoint = job->execution.checkpoint_directory;
    char *directory = checkpoint ? ibc_text_copy(checkpoint) : NULL;
    bool allocated = made && (directory || !checkpoint);
    ibc_status status = ibc_agree(job->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status != IBC_OK) {
        free(made);
        free(directory);
        return status;
    }
    *made = (ibc_measurement){.team = job->team,
                              .record = job->record,
                              .at_k = job->at_k,
                              .k_count = job->k_count,
                              .graph = job->graph,
                              .shard_starts = job->shard_starts,
                              .first_row = job->source->first_row,
                              .scale = job->source->scale,
                              .checkpoint_directory = directory};
    job->record = NULL;
    job->at_k = NULL;
    job->k_count = 0;
    job->graph = NULL;
    job->shard_starts = NULL;
    *measurement = made;
    return IBC_OK;
}

ibc_status ibc_measurement_make_from(ibc_context *context, const ibc_origin *origin,
                                     const ibc_options *const *option_sets, int set_count,
                                     ibc_measurement **measurement)
{
    ibc_job job = {.team = &context->team, .options = option_sets[0]};
    *measurement = NULL;
    ibc_status status = set_up(&job, option_sets, set_count);
    if (status == IBC_OK)
        status = note_provenance(context, &job, origin);
    status = ibc_agree(job.team, status);
    if (status == IBC_OK)
        status = ibc_job_open(&job, origin);
    ibc_job_lap(&job, IBC_PHASE_OPEN);
    if (status == IBC_OK)
        status = ibc_job_run(&job);
    if (status == IBC_OK)
        status = take_results(&job, measurement);
    end_job(&job);
    return status;
}

ibc_status ibc_measurement_make(ibc_context *context, const char *const *paths, int path_count,
                                const ibc_options *const *option_sets, int set_count,
                                ibc_measurement **measurement)
{
    ibc_origin origin = {.paths = paths, .path_count = path_count};
    return ibc_measurement_make_from(context, &origin, option_sets, set_count, measurement);
}

ibc_status ibc_measurement_plan(ibc_context *context, const ibc_origin *origin,
                                const ibc_options *options, ibc_record **plan)
{
    ibc_job job = {.team = &context->team, .options = options};
    ibc_status status = set_up(&job, &options, 1);
    if (status == IBC_OK)
        status = name_task(&job, origin, "plan_for");
    status = ibc_agree(job.team, status);
    if (status == IBC_OK)
        status = ibc_job_open(&job, origin);
    if (status == IBC_OK)
        status = ibc_job_plan(&job);
    if (status == IBC_OK)
        status = spread_record(job.team, &job.record);
    if (status == IBC_OK) {
        *plan = job.record;
        job.record = NULL;
    }
    end_job(&job);
    return status;
}

/* The values that people look for come first, and the tables and the provenance last. */
static void assemble(ibc_record *record, const ibc_record *common, const ibc_record *at_k)
{
    static const char *const FIRST[] = {"task",           "kind",
                                        "rows",           "features",
                                        "classes",        "groups",
                                        "distinct_rows",  "conflicting_points",
                                        "scale",          "k",
                                        "radius",         "margin",
                                        "margin_method",  "margin_rows",
                                        "margin_squared", "dimension",
                                        "dimension_low",  "dimension_high",
                                        "group_dimension"};
    for (int i = 0; i < IBC_COUNT_OF(FIRST); i++) {
        ibc_record_copy_key(record, common, FIRST[i]);
        ibc_record_copy_key(record, at_k, FIRST[i]);
    }
    ibc_record_update(record, at_k);
    ibc_record_update(record, common);
    ibc_record_remove(record, "provenance");
    ibc_record_copy_key(record, common, "provenance");
    ibc_warnings_add(record, at_k, NULL);
}

ibc_status ibc_measurement_record(const ibc_measurement *measurement, const ibc_options *options,
                                  ibc_record **record)
{
    const ibc_record_at_k *at_k = find_k(measurement->at_k, measurement->k_count, options);
    *record = NULL;
    if (!at_k)
        return IBC_FAIL(IBC_ERROR_USAGE, "the data were not measured with -k %s",
                        ibc_options_text(options, "k"));
    if (ibc_record_text(at_k->record, "failure"))
        return IBC_FAIL(IBC_ERROR_INPUT, "%s", ibc_record_text(at_k->record, "failure"));
    ibc_record *made = ibc_record_create();
    ibc_record_set_subject(made, IBC_SUBJECT_TASK);
    assemble(made, measurement->record, at_k->record);
    if (ibc_options_given(options, "name"))
        ibc_record_set_text(made, "task", ibc_options_text(options, "name"));
    ibc_options_record(options, IBC_ROLES_RESULT,
                       ibc_record_nest(ibc_record_nest(made, "provenance"), "options"));
    return ibc_record_hand_over(made, IBC_OK, record);
}

void ibc_measurement_clear_checkpoint(const ibc_measurement *measurement)
{
    if (measurement->checkpoint_directory)
        ibc_checkpoint_clear(measurement->team, measurement->checkpoint_directory);
}

void ibc_measurement_free(ibc_measurement *measurement)
{
    if (!measurement)
        return;
    free_records(measurement->record, measurement->at_k, measurement->k_count);
    ibc_graph_free(measurement->graph);
    free(measurement->shard_starts);
    free(measurement->checkpoint_directory);
    free(measurement);
}
