#include "campaign/search.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/text.h"
#include "base/warning.h"
#include "campaign/campaign.h"
#include "campaign/settings.h"
#include "formula/difficulty.h"
#include "measure/measurement.h"
#include "parallel/reduce.h"
#include "storage/results/results.h"

#include <ibc/measure.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The results of a search that took longer are saved before its checkpoint is removed. */
static const double cheap_to_repeat_seconds = 5;

/* The tasks of a search that are still to be done, and their options. */
typedef struct {
    const ibc_record *tasks;
    const char **keys;
    ibc_options **options;
    int count;
    const char *const *paths;
    int path_count;
    uint64_t identity;
} batch;

void ibc_campaign_failure(const ibc_context *context, const ibc_record *annotations,
                          const char *reason, ibc_record *result)
{
    ibc_campaign_annotate(result, annotations);
    ibc_record_remove(result, "models");
    ibc_record_set_text(result, "failure", reason);
    ibc_warnings_start(result);
    ibc_context_provenance(context, ibc_record_nest(result, "provenance"));
}

ibc_record *ibc_campaign_order(const ibc_campaign *campaign, const ibc_campaign_plan *plan,
                               int64_t index)
{
    int64_t position = plan->searches[index].first_task;
    const ibc_campaign_task *first = &campaign->tasks[position];
    ibc_record *order = ibc_record_create();
    ibc_record_set_text(order, "task", ibc_campaign_search_name(first));
    ibc_record_copy_key(order, first->start, "data");
    ibc_record_set_integer(
        order, "identity",
        (int64_t)ibc_digest_text(first->inputs.digest, ibc_campaign_task_name(first)));
    for (; position >= 0; position = plan->next_tasks[position]) {
        const ibc_campaign_task *task = &campaign->tasks[position];
        char key[24];
        (void)snprintf(key, sizeof key, "%" PRId64, position);
        ibc_record *entry = ibc_record_nest(ibc_record_nest(order, "tasks"), key);
        ibc_record_update(ibc_record_nest(entry, "annotations"), task->annotations);
        ibc_settings_from_options(ibc_record_nest(entry, "settings"), task->options);
    }
    return order;
}

static const ibc_record *annotations_of(const ibc_record *tasks, const char *key)
{
    return ibc_record_child(ibc_record_child(tasks, key), "annotations");
}

static ibc_status read_options(const ibc_record *task, ibc_options **options)
{
    const ibc_record *settings = ibc_record_child(task, "settings");
    IBC_TRY(ibc_options_create("measure", options));
    for (int64_t i = 0; i < ibc_record_key_count(settings); i++) {
        const char *key = ibc_record_key(settings, i);
        IBC_TRY(ibc_setting_apply("", key, ibc_record_child(settings, key), *options));
    }
    return IBC_OK;
}

static ibc_status open_batch(const ibc_record *search, batch *work)
{
    int64_t path_count = 0;
    *work = (batch){.tasks = ibc_record_child(search, "tasks"),
                    .paths = ibc_record_texts(search, "data", &path_count)};
    work->path_count = (int)path_count;
    work->identity = (uint64_t)ibc_record_integer(search, "identity", 0);
    int64_t count = ibc_record_key_count(work->tasks);
    work->keys = (const char **)ibc_allocate(count, sizeof(char *));
    work->options = (ibc_options **)ibc_allocate(count, sizeof(ibc_options *));
    if (!work->keys || !work->options)
        return IBC_ERROR_MEMORY;
    work->count = (int)count;
    for (int i = 0; i < work->count; i++) {
        work->keys[i] = ibc_record_key(work->tasks, i);
        IBC_TRY(read_options(ibc_record_child(work->tasks, work->keys[i]), &work->options[i]));
    }
    return IBC_OK;
}

static void close_batch(batch *work)
{
    for (int i = 0; i < work->count; i++)
        ibc_options_free(work->options[i]);
    free((void *)work->options);
    free((void *)work->keys);
}

static ibc_options *largest_k(const batch *work)
{
    ibc_options *largest = work->options[0];
    for (int i = 1; i < work->count; i++)
        if (ibc_options_integer(work->options[i], "k") > ibc_options_integer(largest, "k"))
            largest = work->options[i];
    return largest;
}

static void record_failure(const ibc_context *context, const ibc_record *tasks, const char *key,
                           ibc_record *outcome)
{
    char reason[IBC_MESSAGE_BYTES];
    (void)snprintf(reason, sizeof reason, "%s", ibc_error_message());
    ibc_campaign_failure(context, annotations_of(tasks, key), reason,
                         ibc_record_nest(ibc_record_nest(outcome, "results"), key));
}

static void fail_from_k(const ibc_context *context, int64_t k, batch *work, ibc_record *outcome)
{
    int kept = 0;
    for (int i = 0; i < work->count; i++) {
        if (ibc_options_integer(work->options[i], "k") >= k) {
            record_failure(context, work->tasks, work->keys[i], outcome);
            ibc_options_free(work->options[i]);
        } else {
            work->keys[kept] = work->keys[i];
            work->options[kept++] = work->options[i];
        }
    }
    work->count = kept;
}

static ibc_status make_result(const ibc_measurement *measurement, const ibc_options *options,
                              const ibc_record *annotations, ibc_record **result)
{
    IBC_TRY(ibc_measurement_record(measurement, options, result));
    ibc_campaign_annotate(*result, annotations);
    IBC_TRY(ibc_record_status(*result));
    return ibc_difficulty_add(*result, options);
}

static void finish_task(ibc_context *context, const ibc_measurement *measurement, const batch *work,
                        int index, const char *output, ibc_record *outcome)
{
    const char *key = work->keys[index];
    bool neighbors = output && ibc_options_flag(work->options[index], "save-neighbors");
    if (!neighbors && context->team.rank != 0)
        return;
    ibc_record *result = NULL;
    ibc_status status =
        make_result(measurement, work->options[index], annotations_of(work->tasks, key), &result);
    if (neighbors)
        status = ibc_agree(&context->team, status);
    if (neighbors && status == IBC_OK)
        status = ibc_measurement_save(measurement, result, output, true, true);
    if (neighbors && status == IBC_OK)
        ibc_record_set_integer(ibc_record_nest(outcome, "saved"), key, 1);
    if (status == IBC_OK)
        ibc_record_update(ibc_record_nest(ibc_record_nest(outcome, "results"), key), result);
    else
        record_failure(context, work->tasks, key, outcome);
    ibc_record_free(result);
}

static bool stop_requested(const ibc_team *team)
{
    return ibc_reduce_integer(team, *team->stop != 0, IBC_GREATEST);
}

/* Each search has a folder of its own inside the one that the user named. */
static ibc_status set_checkpoint(const batch *work)
{
    const ibc_record *first = ibc_record_child(work->tasks, work->keys[0]);
    const char *shared = ibc_settings_text(ibc_record_child(first, "settings"), "checkpoint");
    if (!shared)
        return IBC_OK;
    char *own = ibc_text_format("%s/%016" PRIx64 "-k%" PRId64, shared, work->identity,
                                ibc_options_integer(largest_k(work), "k"));
    ibc_status status =
        own ? ibc_options_set(work->options[0], "checkpoint", own) : IBC_ERROR_MEMORY;
    free(own);
    return status;
}

static ibc_status save_now(const char *output, ibc_record *outcome)
{
    IBC_TRY(ibc_record_status(outcome));
    const ibc_record *results = ibc_record_child(outcome, "results");
    int64_t total = ibc_record_key_count(results);
    const ibc_record **unsaved = (const ibc_record **)ibc_allocate(total, sizeof(ibc_record *));
    if (!unsaved)
        return IBC_ERROR_MEMORY;
    int64_t count = 0;
    for (int64_t i = 0; i < total; i++)
        if (!ibc_record_type(ibc_record_child(outcome, "saved"), ibc_record_key(results, i)))
            unsaved[count++] = ibc_record_child(results, ibc_record_key(results, i));
    ibc_status status = ibc_results_add_all(output, unsaved, count, true);
    free((void *)unsaved);
    for (int64_t i = 0; i < total && status == IBC_OK; i++)
        ibc_record_set_integer(ibc_record_nest(outcome, "saved"), ibc_record_key(results, i), 1);
    return status;
}

/* If saving fails the checkpoint stays, and rank 0 of the job tries again and reports it. */
static void finish_batch(ibc_context *context, const ibc_measurement *measurement,
                         const batch *work, const char *output, double seconds, ibc_record *outcome)
{
    for (int i = 0; i < work->count; i++)
        finish_task(context, measurement, work, i, output, outcome);
    if (!ibc_options_given(work->options[0], "checkpoint"))
        return;
    bool saves = context->team.rank == 0 && output && seconds > cheap_to_repeat_seconds;
    if (ibc_agree(&context->team, saves ? save_now(output, outcome) : IBC_OK) == IBC_OK)
        ibc_measurement_clear_checkpoint(measurement);
}

static ibc_status measure(ibc_context *context, const batch *work, ibc_measurement **measurement)
{
    if (stop_requested(&context->team))
        return IBC_STOPPED;
    IBC_TRY(ibc_agree(&context->team, set_checkpoint(work)));
    return ibc_measurement_make(context, work->paths, work->path_count,
                                (const ibc_options *const *)work->options, work->count,
                                measurement);
}

static void run_batch(ibc_context *context, batch *work, const char *output, ibc_record *outcome)
{
    while (work->count > 0) {
        double started = ibc_clock_seconds();
        ibc_measurement *measurement = NULL;
        ibc_status status = measure(context, work, &measurement);
        if (status == IBC_STOPPED) {
            ibc_context_request_stop(context);
            return;
        }
        if (status == IBC_OK) {
            finish_batch(context, measurement, work, output, ibc_clock_seconds() - started,
                         outcome);
            ibc_measurement_free(measurement);
            return;
        }
        /* A k that is too large for the data must not take the smaller ones with it. */
        int64_t k = status == IBC_ERROR_SYSTEM ? 0 : ibc_options_integer(largest_k(work), "k");
        fail_from_k(context, k, work, outcome);
    }
}

ibc_record *ibc_campaign_search(ibc_context *context, const ibc_record *search, const char *output)
{
    ibc_record *outcome = context->team.rank == 0 ? ibc_record_create() : NULL;
    batch work;
    if (ibc_agree(&context->team, open_batch(search, &work)) == IBC_OK)
        run_batch(context, &work, output, outcome);
    else
        for (int64_t i = 0; i < ibc_record_key_count(work.tasks); i++)
            record_failure(context, work.tasks, ibc_record_key(work.tasks, i), outcome);
    close_batch(&work);
    return outcome;
}

static ibc_status ask_for_plan(const ibc_record *search, int64_t plan_ranks, ibc_options *options)
{
    char ranks[IBC_NUMBER_TEXT_BYTES];
    ibc_options_unset(options, "save-neighbors");
    if (plan_ranks > 0)
        IBC_TRY(ibc_options_set(options, "plan-ranks", ibc_format_real((double)plan_ranks, ranks)));
    IBC_TRY(ibc_options_set(options, "name", ibc_record_text(search, "task")));
    return ibc_options_set(options, "dry-run", NULL);
}

ibc_status ibc_campaign_forecast(ibc_context *context, const ibc_record *search, int64_t plan_ranks,
                                 ibc_record **forecast)
{
    batch work;
    ibc_status status = open_batch(search, &work);
    if (status == IBC_OK)
        status = ask_for_plan(search, plan_ranks, largest_k(&work));
    status = ibc_agree(&context->team, status);
    if (status == IBC_OK)
        status = ibc_measure(context, work.paths, work.path_count, largest_k(&work), forecast);
    close_batch(&work);
    if (status != IBC_OK)
        return IBC_FAIL(status == IBC_ERROR_USAGE ? IBC_ERROR_INPUT : status, "task '%s': %s",
                        ibc_record_text(search, "task"), ibc_error_message());
    ibc_record_set_integer(*forecast, "tasks_served", work.count);
    return IBC_OK;
}
