/* A job: rank 0 checks and plans the campaign, and then all ranks search. */
#include <ibc/campaign.h>

#include "base/memory.h"
#include "campaign/deal.h"
#include "campaign/search.h"
#include "options/options.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    ibc_context *context;
    const ibc_options *options;
    const char *output; /* may be NULL */
    ibc_campaign_plan plan;

    /* On rank 0 only. */
    ibc_record_sink sink;
    void *user;
    ibc_campaign campaign;
    ibc_campaign_part part;
    ibc_journal journal;
} job;

static ibc_campaign_part part_of(const ibc_options *options)
{
    const char *text = ibc_options_text(options, "part");
    if (!text)
        return (ibc_campaign_part){0, 1};
    return (ibc_campaign_part){strtoll(text, NULL, 10), strtoll(strchr(text, '/') + 1, NULL, 10)};
}

static void list_inputs_and_names(const ibc_campaign *campaign, ibc_record *lists)
{
    ibc_record_append_text(lists, "inputs", "%s", campaign->path);
    for (int64_t i = 0; i < campaign->task_count; i++) {
        const ibc_campaign_task *task = &campaign->tasks[i];
        if (task->in_part)
            ibc_record_append_text(lists, "names", "%s", ibc_campaign_task_name(task));
        for (int64_t j = 0; task->search == i && ibc_campaign_task_input(task, j); j++)
            ibc_record_append_text(lists, "inputs", "%s", ibc_campaign_task_input(task, j));
    }
}

static ibc_status check_output(const job *work)
{
    bool replace =
        ibc_options_flag(work->options, "force") || ibc_options_flag(work->options, "resume");
    ibc_record *lists = ibc_record_create();
    list_inputs_and_names(&work->campaign, lists);
    int64_t input_count = 0;
    int64_t name_count = 0;
    const char *const *inputs = ibc_record_texts(lists, "inputs", &input_count);
    const char *const *names = ibc_record_texts(lists, "names", &name_count);
    ibc_status status = ibc_record_status(lists);
    if (status == IBC_OK)
        status =
            ibc_results_check(work->output, inputs, input_count, IBC_RESULTS_TASKS, NULL, 0, true);
    if (status == IBC_OK && !replace) {
        status =
            ibc_results_check(work->output, NULL, 0, IBC_RESULTS_TASKS, names, name_count, false);
        if (status != IBC_OK)
            ibc_set_message("%s; or add --resume to keep the tasks that are finished",
                            ibc_error_message());
    }
    ibc_record_free(lists);
    return status;
}

static ibc_status check_no_output_needed(const job *work)
{
    if (ibc_options_flag(work->options, "resume"))
        return IBC_FAIL(IBC_ERROR_USAGE, "--resume needs the results file: add -o RESULTS.h5");
    for (int64_t i = 0; i < work->campaign.task_count; i++)
        if (ibc_options_flag(work->campaign.tasks[i].options, "save-neighbors"))
            return IBC_FAIL(IBC_ERROR_USAGE,
                            "the task '%s' has save-neighbors, which needs -o RESULTS.h5",
                            ibc_campaign_task_name(&work->campaign.tasks[i]));
    return IBC_OK;
}

static ibc_status prepare(job *work, const char *path)
{
    work->part = part_of(work->options);
    IBC_TRY(ibc_campaign_read(path, work->options, &work->campaign));
    IBC_TRY(ibc_campaign_divide(&work->campaign, work->part));
    IBC_TRY(work->output ? check_output(work) : check_no_output_needed(work));
    if (work->output && ibc_options_flag(work->options, "resume") &&
        ibc_results_recognize(work->output))
        IBC_TRY(ibc_campaign_resume(&work->campaign, work->output));
    int64_t ranks = ibc_options_flag(work->options, "dry-run")
                        ? ibc_options_integer(work->options, "plan-ranks")
                        : 0;
    return ibc_campaign_plan_make(&work->campaign,
                                  ranks > 0 ? (int)ranks : work->context->team.size, &work->plan);
}

static ibc_status share_plan(const ibc_team *team, ibc_campaign_plan *plan)
{
    int64_t counts[] = {plan->search_count, plan->dealt_count, plan->group_count};
    ibc_team_broadcast(team, counts, sizeof counts, 0);
    if (team->rank != 0)
        *plan = (ibc_campaign_plan){(ibc_record **)ibc_allocate(counts[0], sizeof(ibc_record *)),
                                    counts[0], counts[1], counts[2]};
    IBC_TRY(ibc_agree(team, plan->searches ? IBC_OK : IBC_ERROR_MEMORY));
    for (int64_t i = 0; i < plan->search_count; i++)
        IBC_TRY(ibc_team_broadcast_record(team, &plan->searches[i], 0));
    return IBC_OK;
}

static void count_tasks(const ibc_campaign *campaign, int64_t *in_part, int64_t *saved)
{
    *in_part = *saved = 0;
    for (int64_t i = 0; i < campaign->task_count; i++) {
        *in_part += campaign->tasks[i].in_part;
        *saved += campaign->tasks[i].saved != NULL;
    }
}

/* Collective. Rank 0 gives its record to the sink; all free theirs. */
static ibc_status give(const job *work, ibc_record *record)
{
    ibc_status status = IBC_OK;
    if (work->context->team.rank == 0) {
        status = ibc_record_status(record);
        if (status == IBC_OK && work->sink)
            status = work->sink(work->user, record);
    }
    ibc_record_free(record);
    return ibc_agree(&work->context->team, status);
}

static ibc_record *summarize_plan(const job *work)
{
    int64_t in_part = 0;
    int64_t saved = 0;
    count_tasks(&work->campaign, &in_part, &saved);
    ibc_record *summary = ibc_record_create();
    ibc_record_set_text(summary, "campaign", work->campaign.name);
    ibc_record_set_text(summary, "part", ibc_options_text(work->options, "part"));
    ibc_record_set_integer(summary, "tasks", in_part);
    ibc_record_set_integer(summary, "tasks_already_saved", saved);
    ibc_record_set_integer(summary, "searches", work->plan.search_count);
    ibc_record_set_integer(summary, "searches_dealt", work->plan.dealt_count);
    ibc_record_set_integer(summary, "groups_of_ranks", work->plan.group_count);
    return summary;
}

static ibc_status show_plan(const job *work)
{
    IBC_TRY(give(work, summarize_plan(work)));
    int64_t all = ibc_options_integer(work->options, "plan-ranks");
    if (all <= 0)
        all = work->context->team.size;
    for (int64_t i = 0; i < work->plan.search_count; i++) {
        const ibc_record *search = work->plan.searches[i];
        int64_t ranks = i < work->plan.dealt_count ? all / work->plan.group_count : all;
        ibc_record *forecast = NULL;
        ibc_status status = ibc_campaign_forecast(work->context, search, ranks, &forecast);
        if (status != IBC_OK) {
            ibc_record_free(forecast);
            return IBC_FAIL(status == IBC_ERROR_USAGE ? IBC_ERROR_INPUT : status, "task '%s': %s",
                            ibc_record_text(search, "task"), ibc_error_message());
        }
        ibc_record_set_integer(forecast, "tasks_served",
                               ibc_record_key_count(ibc_record_child(search, "tasks")));
        IBC_TRY(give(work, forecast));
    }
    return IBC_OK;
}

static ibc_status mark_part(const job *work, bool finished)
{
    if (!work->output || !ibc_options_given(work->options, "part"))
        return IBC_OK;
    return ibc_results_mark_part(work->output, work->campaign.name, work->part.index,
                                 work->part.count, finished);
}

static void open_journal(job *work)
{
    int64_t in_part = 0;
    int64_t saved = 0;
    count_tasks(&work->campaign, &in_part, &saved);
    if (saved > 0)
        ibc_team_notice(&work->context->team, "skipping %lld of %lld tasks, which %s already holds",
                        (long long)saved, (long long)in_part, work->output);
    if (in_part == 0)
        ibc_team_notice(&work->context->team, "this part has no tasks: there are more parts than "
                                              "the campaign has independent tasks");
    work->journal = (ibc_journal){.context = work->context,
                                  .campaign = &work->campaign,
                                  .sink = work->sink,
                                  .user = work->user};
    ibc_journal_note(&work->journal, mark_part(work, false));
    ibc_journal_open(&work->journal, work->output);
}

static ibc_status close_journal(job *work)
{
    ibc_journal *journal = &work->journal;
    ibc_journal_save(journal);
    if (journal->fault == IBC_OK && journal->finished_count == journal->wanted_count)
        ibc_journal_note(journal, mark_part(work, true));
    ibc_status status = ibc_journal_close(journal);
    const char *checkpoints = ibc_options_text(work->options, "checkpoint");
    if (status == IBC_OK && checkpoints && work->part.count == 1)
        (void)rmdir(checkpoints); /* only if it is empty; other parts might still need it */
    return status;
}

/* Collective. */
static bool goes_on(const job *work)
{
    int halted = ibc_journal_halted(&work->journal);
    ibc_team_broadcast(&work->context->team, &halted, sizeof halted, 0);
    return !halted;
}

static ibc_status execute(job *work)
{
    const ibc_team *team = &work->context->team;
    const ibc_campaign_plan *plan = &work->plan;
    if (team->rank == 0)
        open_journal(work);
    if (plan->dealt_count > 0 && goes_on(work)) {
        ibc_team_notice(team, "measuring %lld data sets on %lld groups of ranks",
                        (long long)plan->dealt_count, (long long)plan->group_count);
        ibc_journal_note(&work->journal,
                         ibc_campaign_deal(work->context, plan, work->output, &work->journal));
    }
    for (int64_t i = plan->dealt_count; i < plan->search_count && goes_on(work); i++) {
        ibc_team_notice(team, "measuring '%s' (%lld of %lld)",
                        ibc_record_text(plan->searches[i], "task"), (long long)i + 1,
                        (long long)plan->search_count);
        ibc_journal_before_search(&work->journal, plan->searches[i]);
        ibc_record *outcome = ibc_campaign_search(work->context, plan->searches[i], work->output);
        if (team->rank == 0)
            ibc_journal_enter(&work->journal, outcome);
    }
    return ibc_agree(team, team->rank == 0 ? close_journal(work) : IBC_OK);
}

ibc_status ibc_run(ibc_context *context, const char *path, const ibc_options *options,
                   ibc_record_sink sink, void *user)
{
    if (!context || !path || (options && strcmp(ibc_options_command(options), "run") != 0))
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "ibc_run needs a context, a path and options of the command \"run\"");
    ibc_options *defaults = NULL;
    ibc_status status = options ? IBC_OK : ibc_options_create("run", &defaults);
    job work = {
        .context = context, .options = options ? options : defaults, .sink = sink, .user = user};
    work.output = ibc_options_text(work.options, "output");
    if (status == IBC_OK && context->team.rank == 0)
        status = prepare(&work, path);
    status = ibc_agree(&context->team, status);
    if (status == IBC_OK)
        status = share_plan(&context->team, &work.plan);
    if (status == IBC_OK)
        status = ibc_options_flag(work.options, "dry-run") ? show_plan(&work) : execute(&work);
    ibc_campaign_plan_free(&work.plan);
    ibc_campaign_free(&work.campaign);
    ibc_options_free(defaults);
    return status;
}
