/* The order of a measurement's steps, and which of them each task needs. */
#include "measure/job.h"

#include "base/status.h"
#include "base/warning.h"
#include "dataset/scan.h"
#include "wasserstein/record.h"

#include <math.h>

static bool needs_neighbors(const ibc_job *job)
{
    return job->keep_neighbors || !ibc_options_given(job->options, "dimension");
}

static bool has_labels(const ibc_job *job)
{
    return job->source->labels.codes != NULL;
}

static void describe_source(const ibc_job *job)
{
    const ibc_source *source = job->source;
    ibc_record_update(job->record, source->notes);
    ibc_record_remove(job->record, "feature_names");
    ibc_warnings_start(job->record);
    ibc_record_set_text(job->record, "kind", ibc_options_text(job->options, "kind"));
    ibc_record_set_integer(job->record, "rows", source->rows);
    ibc_record_set_integer(job->record, "features", source->features);
    if (has_labels(job))
        ibc_record_set_integer(job->record, "classes", source->labels.count);
}

/* A column of identifiers, or of whole numbers to predict, passes for labels in every other way. */
static void warn_of_too_many_classes(const ibc_job *job)
{
    enum { LEAST_ROWS = 50 };
    const ibc_source *source = job->source;
    if (source->rows >= LEAST_ROWS && source->labels.count > source->rows / 2)
        ibc_warn(job->record, "many-classes",
                 "the labels make %d classes of %lld rows, so they may be identifiers "
                 "or values to predict; check --labels, or use --kind general",
                 source->labels.count, (long long)source->rows);
}

static ibc_status describe_points(const ibc_job *job)
{
    const ibc_source *source = job->source;
    ibc_record *record = job->record;
    ibc_record_set_integer(record, "distinct_rows", job->points->distinct_rows);
    ibc_record_set_real(record, "scale", source->scale);
    ibc_record_set_real(record, "radius", job->points->radius * source->scale);
    ibc_record *provenance = ibc_record_nest(record, "provenance");
    ibc_record_set_text(provenance, "digest", job->points->digest);
    ibc_record_set_integer(provenance, "threads", job->points->execution.threads);
    if (!has_labels(job))
        return IBC_OK;
    ibc_record_set_integer(record, "conflicting_points", job->points->conflicting_points);
    ibc_record_set_texts(record, "class_names", (const char *const *)source->labels.names,
                         source->labels.count);
    warn_of_too_many_classes(job);
    return ibc_job_list_conflicts(job);
}

/* A general task without targets is autoencoding: its outputs are its features. */
static ibc_status describe_outputs(const ibc_job *job)
{
    if (ibc_options_is(job->options, "kind", "control"))
        ibc_record_set_integer(job->record, "outputs", job->targets->features);
    if (!ibc_options_is(job->options, "kind", "general"))
        return IBC_OK;
    double bound = job->points->radius * job->source->scale;
    if (job->targets)
        IBC_TRY(ibc_scan_largest_norm(job->team, job->targets, &bound));
    if (job->targets && !(bound > 0 && isfinite(bound)))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: the largest norm of a target is %g; check --targets, or rescale them",
                        job->source->name, bound);
    ibc_record_set_integer(job->record, "outputs",
                           (job->targets ? job->targets : job->source)->features);
    ibc_record_set_real(job->record, "bound", bound);
    ibc_record_set_text(job->record, "targets", job->targets ? "given" : "features");
    return IBC_OK;
}

static ibc_status estimate(const ibc_job *job)
{
    IBC_TRY(ibc_job_margin(job));
    bool given = ibc_options_given(job->options, "dimension");
    ibc_record_set_text(job->record, "dimension_method", given ? "given" : "measured");
    if (given)
        ibc_record_set_real(job->record, "dimension", ibc_options_real(job->options, "dimension"));
    for (int i = 0; i < job->k_count; i++) {
        if (needs_neighbors(job))
            ibc_record_set_integer(job->at_k[i].record, "k", job->at_k[i].k);
        if (!given)
            IBC_TRY(ibc_job_confine_failure(job, i, ibc_job_dimension(job, &job->at_k[i])));
    }
    return IBC_OK;
}

static ibc_status gather_evidence(const ibc_job *job)
{
    IBC_TRY(ibc_agree(job->team, ibc_job_list_duplicates(job)));
    IBC_TRY(ibc_job_check_columns(job));
    if (!ibc_options_given(job->options, "dimension"))
        IBC_TRY(ibc_job_second_opinions(job));
    if (!has_labels(job) || !job->graph)
        return IBC_OK;
    /* A few-shot task's error is over its own few classes, which this says little about. */
    if (needs_neighbors(job) && ibc_options_is(job->options, "kind", "classification"))
        IBC_TRY(ibc_job_nearest_neighbor_error(job));
    IBC_TRY(ibc_agree(job->team, ibc_job_list_closest_pairs(job)));
    IBC_TRY(ibc_job_pictures(job));
    return ibc_options_flag(job->options, "audit") ? ibc_job_audit(job) : IBC_OK;
}

static ibc_status measure_whole_set(ibc_job *job)
{
    IBC_TRY(ibc_points_read(job->team, job->source, &job->execution, &job->points));
    IBC_TRY(ibc_agree(job->team, describe_points(job)));
    IBC_TRY(describe_outputs(job));
    IBC_TRY(ibc_job_claim_checkpoint(job));
    ibc_job_lap(job, IBC_PHASE_READ);
    IBC_TRY(ibc_job_search(job, needs_neighbors(job), has_labels(job)));
    if (job->graph) {
        ibc_record_update(ibc_record_nest(job->record, "provenance"), job->graph->notes);
        job->stopwatch.waited_seconds[IBC_PHASE_SEARCH] = job->graph->waited_seconds;
    }
    ibc_job_lap(job, IBC_PHASE_SEARCH);
    IBC_TRY(estimate(job));
    ibc_job_lap(job, IBC_PHASE_ESTIMATE);
    if (job->evidence) {
        IBC_TRY(gather_evidence(job));
        ibc_job_lap(job, IBC_PHASE_EVIDENCE);
    }
    return IBC_OK;
}

/* The steps that follow make searches of their own, within the same budget of memory. */
static void release_search(ibc_job *job)
{
    job->shard_starts = job->points->shard_starts;
    job->points->shard_starts = NULL;
    if (!job->keep_neighbors) {
        ibc_graph_free(job->graph);
        job->graph = NULL;
    }
    ibc_points_free(job->points);
    job->points = NULL;
}

ibc_status ibc_job_run(ibc_job *job)
{
    describe_source(job);
    /* A gap in the test set must not come to light only after a long search. */
    if (job->test && !ibc_element_is_integer(job->test->element))
        IBC_TRY(ibc_scan_rows(job->team, job->test, NULL, NULL));
    IBC_TRY(ibc_job_prepare(job));
    ibc_job_lap(job, IBC_PHASE_PREPARE);
    IBC_TRY(measure_whole_set(job));
    release_search(job);
    if (ibc_options_is(job->options, "kind", "few-shot")) {
        IBC_TRY(ibc_job_groups(job));
        ibc_job_lap(job, IBC_PHASE_GROUPS);
    }
    if (job->test) {
        ibc_transport_settings settings;
        ibc_comparison found;
        ibc_transport_settings_read(job->options, &settings);
        IBC_TRY(ibc_transport_compare(job->team, job->source, job->test, &settings, &found));
        ibc_comparison_record_test(&found, job->source, job->test, job->record);
        ibc_job_lap(job, IBC_PHASE_TEST);
    }
    ibc_job_record_timing(job);
    return IBC_OK;
}

ibc_status ibc_job_plan(ibc_job *job)
{
    describe_source(job);
    IBC_TRY(ibc_job_prepare(job));
    return ibc_job_forecast(job, needs_neighbors(job), has_labels(job));
}
