#include "campaign/journal.h"

#include "base/memory.h"
#include "campaign/search.h"
#include "formula/difficulty.h"
#include "options/options.h"

#include <stdio.h>
#include <stdlib.h>

/* Below this size, a search takes little longer than saving does. */
enum { QUICK_SEARCH_BYTES = 2 << 20 };

void ibc_journal_note(ibc_journal *journal, ibc_status status)
{
    if (status == IBC_OK || journal->fault != IBC_OK)
        return;
    journal->fault = status;
    (void)snprintf(journal->fault_message, sizeof journal->fault_message, "%s",
                   ibc_error_message());
}

/* Takes `result`. */
static void finish(ibc_journal *journal, int64_t position, ibc_record *result, bool is_saved)
{
    if (ibc_record_status(result) != IBC_OK) {
        ibc_journal_note(journal, ibc_record_status(result));
        ibc_record_free(result);
        return;
    }
    journal->results[position] = result;
    journal->finished[position] = true;
    if (!journal->campaign->tasks[position].in_part)
        return;
    journal->finished_count++;
    if (journal->queue && !is_saved)
        ibc_journal_note(journal, ibc_results_queue_push(journal->queue, result));
}

static void add_provenance(ibc_journal *journal, const ibc_campaign_task *task, ibc_record *result)
{
    ibc_record *provenance = ibc_record_nest(result, "provenance");
    ibc_record *options = ibc_record_nest(provenance, "options");
    ibc_context_provenance(journal->context, provenance);
    ibc_record *all = ibc_record_create();
    ibc_options_record(task->options, IBC_ROLE_FORMULA, all);
    for (int64_t i = 0; i < ibc_record_key_count(all); i++)
        if (ibc_options_given(task->options, ibc_record_key(all, i)))
            ibc_record_copy_key(options, all, ibc_record_key(all, i));
    ibc_record_update(provenance, ibc_record_child(task->labels, "provenance"));
    ibc_journal_note(journal, ibc_record_status(all));
    ibc_record_free(all);
}

static ibc_status combine(ibc_journal *journal, const ibc_campaign_task *task, ibc_record *result)
{
    const ibc_record *members[] = {journal->results[task->members[0]],
                                   journal->results[task->members[1]]};
    for (int i = 0; i < 2; i++)
        if (ibc_record_type(members[i], "failure"))
            return IBC_FAIL(IBC_ERROR_INPUT, "it combines '%s', which failed",
                            ibc_record_text(members[i], "task"));
    ibc_campaign_label(result, task->labels);
    IBC_TRY(ibc_difficulty_combine(result, members[0], members[1], task->options));
    add_provenance(journal, task, result);
    return IBC_OK;
}

static void finish_combinations(ibc_journal *journal)
{
    for (int64_t i = journal->next_to_give; i < journal->campaign->task_count; i++) {
        const ibc_campaign_task *task = &journal->campaign->tasks[i];
        if (task->origin != IBC_TASK_COMBINED || !task->in_part || journal->finished[i] ||
            !journal->finished[task->members[0]] || !journal->finished[task->members[1]])
            continue;
        ibc_record *result = ibc_record_create();
        if (combine(journal, task, result) != IBC_OK)
            ibc_campaign_failure(journal->context, task->labels, ibc_error_message(), result);
        finish(journal, i, result, false);
    }
}

static void give(ibc_journal *journal, int64_t position)
{
    const ibc_record *result = journal->results[position];
    bool failed = ibc_record_type(result, "failure") != IBC_VALUE_ABSENT;
    if (failed && journal->failed_count++ == 0)
        journal->first_failed = position;
    ibc_status status = journal->sink ? journal->sink(journal->user, result) : IBC_OK;
    if (status != IBC_OK)
        journal->sink = NULL;
    ibc_journal_note(journal, status);
    if (!failed && !journal->campaign->tasks[position].is_member) {
        ibc_record_free(journal->results[position]);
        journal->results[position] = NULL;
    }
}

static void give_in_order(ibc_journal *journal, bool skip_unfinished)
{
    for (; journal->next_to_give < journal->campaign->task_count; journal->next_to_give++) {
        int64_t position = journal->next_to_give;
        if (!journal->campaign->tasks[position].in_part)
            continue;
        if (journal->finished[position])
            give(journal, position);
        else if (!skip_unfinished)
            return;
    }
}

void ibc_journal_open(ibc_journal *journal, const char *output)
{
    ibc_campaign *campaign = journal->campaign;
    journal->results = (ibc_record **)ibc_allocate(campaign->task_count, sizeof(ibc_record *));
    journal->finished = ibc_allocate(campaign->task_count, sizeof *journal->finished);
    if (!journal->results || !journal->finished) {
        ibc_journal_note(journal, IBC_ERROR_MEMORY);
        return;
    }
    if (output)
        ibc_journal_note(journal, ibc_results_queue_create(output, true, &journal->queue));
    for (int64_t i = 0; i < campaign->task_count; i++) {
        ibc_campaign_task *task = &campaign->tasks[i];
        journal->wanted_count += task->in_part;
        if (task->saved) {
            finish(journal, i, task->saved, true);
            task->saved = NULL;
        } else if (task->origin == IBC_TASK_DERIVED) {
            add_provenance(journal, task, task->start);
            finish(journal, i, task->start, false);
            task->start = NULL;
        }
    }
    finish_combinations(journal);
    give_in_order(journal, false);
}

void ibc_journal_enter(ibc_journal *journal, ibc_record *outcome)
{
    ibc_status status = ibc_record_status(outcome);
    ibc_journal_note(journal, status);
    const ibc_record *results = status == IBC_OK ? ibc_record_child(outcome, "results") : NULL;
    bool told = false;
    for (int64_t i = 0; i < ibc_record_key_count(results); i++) {
        const char *key = ibc_record_key(results, i);
        const ibc_record *result = ibc_record_child(results, key);
        if (!told && ibc_record_type(result, "failure")) {
            ibc_team_notice(&journal->context->team, "'%s' failed; the other tasks go on",
                            ibc_record_text(result, "task"));
            told = true;
        }
        finish(journal, strtoll(key, NULL, 10), ibc_record_copy(result),
               ibc_record_integer(ibc_record_child(outcome, "saved"), key, 0) != 0);
    }
    if (ibc_record_integer(outcome, "stopped", 0))
        journal->stopped = true;
    ibc_record_free(outcome);
    finish_combinations(journal);
    give_in_order(journal, false);
}

void ibc_journal_save(ibc_journal *journal)
{
    if (journal->queue)
        ibc_journal_note(journal, ibc_results_queue_flush(journal->queue));
}

void ibc_journal_before_search(ibc_journal *journal, const ibc_record *search)
{
    if (ibc_record_integer(search, "bytes", 0) >= QUICK_SEARCH_BYTES)
        ibc_journal_save(journal);
}

static ibc_status verdict(const ibc_journal *journal)
{
    if (journal->fault != IBC_OK)
        return IBC_FAIL(journal->fault, "%s", journal->fault_message);
    if (journal->finished_count < journal->wanted_count)
        return IBC_FAIL(IBC_STOPPED, "stopped on request with %lld of %lld tasks finished; %s",
                        (long long)journal->finished_count, (long long)journal->wanted_count,
                        journal->queue ? "they are saved, so run the same command with --resume"
                                       : "give -o to keep finished tasks between runs");
    if (!journal->results || journal->failed_count == 0)
        return IBC_OK;
    const ibc_record *first = journal->results[journal->first_failed];
    return IBC_FAIL(IBC_ERROR_INPUT, "%lld of %lld tasks failed%s '%s': %s",
                    (long long)journal->failed_count, (long long)journal->wanted_count,
                    journal->failed_count > 1 ? "; the first is" : ",",
                    ibc_record_text(first, "task"), ibc_record_text(first, "failure"));
}

ibc_status ibc_journal_close(ibc_journal *journal)
{
    ibc_journal_save(journal);
    if (journal->results && journal->finished)
        give_in_order(journal, true);
    ibc_status status = verdict(journal);
    for (int64_t i = 0; journal->results && i < journal->campaign->task_count; i++)
        ibc_record_free(journal->results[i]);
    free((void *)journal->results);
    free(journal->finished);
    ibc_results_queue_free(journal->queue);
    return status;
}
