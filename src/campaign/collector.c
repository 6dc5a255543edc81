#include "campaign/collector.h"

#include "base/memory.h"
#include "campaign/search.h"
#include "formula/difficulty.h"
#include "options/options.h"

#include <stdio.h>
#include <stdlib.h>

void ibc_collector_note(ibc_collector *collector, ibc_status status)
{
    if (status == IBC_OK || collector->fault != IBC_OK)
        return;
    collector->fault = status;
    (void)snprintf(collector->fault_message, sizeof collector->fault_message, "%s",
                   ibc_error_message());
}

/* Takes `result`. */
static void finish(ibc_collector *collector, int64_t position, ibc_record *result, bool is_saved)
{
    if (ibc_record_status(result) != IBC_OK) {
        ibc_collector_note(collector, ibc_record_status(result));
        ibc_record_free(result);
        return;
    }
    collector->results[position] = result;
    collector->finished[position] = true;
    if (!collector->campaign->tasks[position].in_part)
        return;
    collector->finished_count++;
    if (collector->queue && !is_saved)
        ibc_collector_note(collector, ibc_results_queue_push(collector->queue, result));
}

static void add_provenance(ibc_collector *collector, const ibc_campaign_task *task,
                           ibc_record *result)
{
    ibc_record *provenance = ibc_record_nest(result, "provenance");
    ibc_record *options = ibc_record_nest(provenance, "options");
    ibc_context_provenance(collector->context, provenance);
    ibc_record *all = ibc_record_create();
    ibc_options_record(task->options, IBC_ROLE_FORMULA, all);
    for (int64_t i = 0; i < ibc_record_key_count(all); i++)
        if (ibc_options_given(task->options, ibc_record_key(all, i)))
            ibc_record_copy_key(options, all, ibc_record_key(all, i));
    ibc_record_update(provenance, ibc_record_child(task->annotations, "provenance"));
    ibc_collector_note(collector, ibc_record_status(all));
    ibc_record_free(all);
}

static ibc_status combine(ibc_collector *collector, const ibc_campaign_task *task,
                          ibc_record *result)
{
    const ibc_record *members[] = {collector->results[task->members[0]],
                                   collector->results[task->members[1]]};
    for (int i = 0; i < 2; i++)
        if (ibc_record_type(members[i], "failure"))
            return IBC_FAIL(IBC_ERROR_INPUT, "it combines '%s', which failed",
                            ibc_record_text(members[i], "task"));
    ibc_campaign_annotate(result, task->annotations);
    IBC_TRY(ibc_difficulty_combine(result, members[0], members[1], task->options));
    add_provenance(collector, task, result);
    return IBC_OK;
}

static void finish_combinations(ibc_collector *collector)
{
    for (int64_t i = collector->next_to_give; i < collector->campaign->task_count; i++) {
        const ibc_campaign_task *task = &collector->campaign->tasks[i];
        if (task->origin != IBC_TASK_COMBINED || !task->in_part || collector->finished[i] ||
            !collector->finished[task->members[0]] || !collector->finished[task->members[1]])
            continue;
        ibc_record *result = ibc_record_create();
        if (combine(collector, task, result) != IBC_OK)
            ibc_campaign_failure(collector->context, task->annotations, ibc_error_message(),
                                 result);
        finish(collector, i, result, false);
    }
}

static void give(ibc_collector *collector, int64_t position)
{
    const ibc_record *result = collector->results[position];
    bool failed = ibc_record_type(result, "failure") != IBC_VALUE_ABSENT;
    if (failed && collector->failed_count++ == 0)
        collector->first_failed = position;
    ibc_status status = collector->sink ? collector->sink(collector->user, result) : IBC_OK;
    if (status != IBC_OK)
        collector->sink = NULL;
    ibc_collector_note(collector, status);
    if (!failed && !collector->campaign->tasks[position].is_member) {
        ibc_record_free(collector->results[position]);
        collector->results[position] = NULL;
    }
}

static void give_in_order(ibc_collector *collector, bool skip_unfinished)
{
    for (; collector->next_to_give < collector->campaign->task_count; collector->next_to_give++) {
        int64_t position = collector->next_to_give;
        if (!collector->campaign->tasks[position].in_part)
            continue;
        if (collector->finished[position])
            give(collector, position);
        else if (!skip_unfinished)
            return;
    }
}

void ibc_collector_open(ibc_collector *collector, const char *output)
{
    ibc_campaign *campaign = collector->campaign;
    collector->results = (ibc_record **)ibc_allocate(campaign->task_count, sizeof(ibc_record *));
    collector->finished = ibc_allocate(campaign->task_count, sizeof *collector->finished);
    if (!collector->results || !collector->finished) {
        ibc_collector_note(collector, IBC_ERROR_MEMORY);
        return;
    }
    if (output)
        ibc_collector_note(collector, ibc_results_queue_create(output, true, &collector->queue));
    for (int64_t i = 0; i < campaign->task_count; i++) {
        ibc_campaign_task *task = &campaign->tasks[i];
        collector->wanted_count += task->in_part;
        if (task->saved) {
            finish(collector, i, task->saved, true);
            task->saved = NULL;
        } else if (task->origin == IBC_TASK_DERIVED) {
            add_provenance(collector, task, task->start);
            finish(collector, i, task->start, false);
            task->start = NULL;
        }
    }
    finish_combinations(collector);
    give_in_order(collector, false);
}

void ibc_collector_enter(ibc_collector *collector, ibc_record *outcome)
{
    ibc_status status = ibc_record_status(outcome);
    ibc_collector_note(collector, status);
    const ibc_record *results = status == IBC_OK ? ibc_record_child(outcome, "results") : NULL;
    bool told = false;
    for (int64_t i = 0; i < ibc_record_key_count(results); i++) {
        const char *key = ibc_record_key(results, i);
        const ibc_record *result = ibc_record_child(results, key);
        if (!told && ibc_record_type(result, "failure")) {
            ibc_team_notice(&collector->context->team, "'%s' failed; the other tasks go on",
                            ibc_record_text(result, "task"));
            told = true;
        }
        finish(collector, strtoll(key, NULL, 10), ibc_record_copy(result),
               ibc_record_integer(ibc_record_child(outcome, "saved"), key, 0) != 0);
    }
    ibc_record_free(outcome);
    finish_combinations(collector);
    give_in_order(collector, false);
}

void ibc_collector_save(ibc_collector *collector)
{
    if (collector->queue)
        ibc_collector_note(collector, ibc_results_queue_flush(collector->queue));
}

static ibc_status verdict(const ibc_collector *collector)
{
    if (collector->fault != IBC_OK)
        return IBC_FAIL(collector->fault, "%s", collector->fault_message);
    if (collector->finished_count < collector->wanted_count)
        return IBC_FAIL(IBC_STOPPED, "stopped on request with %lld of %lld tasks finished; %s",
                        (long long)collector->finished_count, (long long)collector->wanted_count,
                        collector->queue ? "they are saved, so run the same command with --resume"
                                         : "give -o to keep finished tasks between runs");
    if (!collector->results || collector->failed_count == 0)
        return IBC_OK;
    const ibc_record *first = collector->results[collector->first_failed];
    return IBC_FAIL(IBC_ERROR_INPUT, "%lld of %lld tasks failed%s '%s': %s",
                    (long long)collector->failed_count, (long long)collector->wanted_count,
                    collector->failed_count > 1 ? "; the first is" : ",",
                    ibc_record_text(first, "task"), ibc_record_text(first, "failure"));
}

ibc_status ibc_collector_close(ibc_collector *collector)
{
    ibc_collector_save(collector);
    if (collector->results && collector->finished)
        give_in_order(collector, true);
    ibc_status status = verdict(collector);
    for (int64_t i = 0; collector->results && i < collector->campaign->task_count; i++)
        ibc_record_free(collector->results[i]);
    free((void *)collector->results);
    free(collector->finished);
    ibc_results_queue_free(collector->queue);
    return status;
}
