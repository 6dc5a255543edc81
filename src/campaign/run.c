/* A job: rank 0 checks and plans the campaign, and then all ranks search. */
#include <ibc/campaign.h>

#include "base/memory.h"
#include "campaign/collector.h"
#include "campaign/search.h"
#include "options/options.h"
#include "parallel/dispatch.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Below this size, a search takes little longer than saving does. */
enum { QUICK_SEARCH_BYTES = 2 << 20 };

typedef struct {
    ibc_context *context;
    const ibc_options *options;
    const char *output;     /* may be NULL */
    ibc_campaign_plan plan; /* other ranks have only its counts */

    /* On rank 0 only. */
    ibc_record_sink sink;
    void *user;
    ibc_campaign campaign;
    ibc_campaign_part part;
    ibc_collector collector;
    int64_t first_search; /* of those being dispatched */
    int64_t done_count;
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

static void share_counts(const ibc_team *team, ibc_campaign_plan *plan)
{
    int64_t counts[] = {plan->search_count, plan->small_count, plan->group_count};
    ibc_team_broadcast(team, counts, sizeof counts, 0);
    plan->search_count = counts[0];
    plan->small_count = counts[1];
    plan->group_count = counts[2];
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
    ibc_record_set_integer(summary, "searches_dealt", work->plan.small_count);
    ibc_record_set_integer(summary, "groups_of_ranks", work->plan.group_count);
    return summary;
}

static ibc_status show_search(const job *work, int64_t index, int64_t ranks)
{
    const ibc_team *team = &work->context->team;
    ibc_record *order =
        team->rank == 0 ? ibc_campaign_order(&work->campaign, &work->plan, index) : NULL;
    ibc_record *forecast = NULL;
    ibc_status status = ibc_team_broadcast_record(team, &order, 0);
    if (status == IBC_OK)
        status = ibc_campaign_forecast(work->context, order, ranks, &forecast);
    ibc_record_free(order);
    if (status == IBC_OK)
        return give(work, forecast);
    ibc_record_free(forecast);
    return status;
}

static ibc_status show_plan(const job *work)
{
    IBC_TRY(give(work, summarize_plan(work)));
    int64_t all = ibc_options_integer(work->options, "plan-ranks");
    if (all <= 0)
        all = work->context->team.size;
    for (int64_t i = 0; i < work->plan.search_count; i++)
        IBC_TRY(
            show_search(work, i, i < work->plan.small_count ? all / work->plan.group_count : all));
    return IBC_OK;
}

static ibc_status mark_part(const job *work, bool finished)
{
    if (!work->output || !ibc_options_given(work->options, "part"))
        return IBC_OK;
    return ibc_results_mark_part(work->output, work->campaign.name, work->part.index,
                                 work->part.count, finished);
}

static void open_collector(job *work)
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
    work->collector = (ibc_collector){.context = work->context,
                                      .campaign = &work->campaign,
                                      .sink = work->sink,
                                      .user = work->user};
    ibc_collector_note(&work->collector, mark_part(work, false));
    ibc_collector_open(&work->collector, work->output);
}

static ibc_status close_collector(job *work)
{
    ibc_collector *collector = &work->collector;
    ibc_collector_save(collector);
    if (collector->fault == IBC_OK && collector->finished_count == collector->wanted_count)
        ibc_collector_note(collector, mark_part(work, true));
    ibc_status status = ibc_collector_close(collector);
    const char *checkpoints = ibc_options_text(work->options, "checkpoint");
    if (status == IBC_OK && checkpoints && work->part.count == 1)
        (void)rmdir(checkpoints); /* only if it is empty; other parts might still need it */
    return status;
}

static ibc_record *search(void *user, ibc_context *group, const ibc_record *order)
{
    const job *work = user;
    return ibc_campaign_search(group, order, work->output);
}

static ibc_record *order_search(void *user, int64_t index)
{
    const job *work = user;
    return ibc_campaign_order(&work->campaign, &work->plan, work->first_search + index);
}

static bool has_fault(void *user)
{
    const job *work = user;
    return work->collector.fault != IBC_OK;
}

static void accept_outcome(void *user, int64_t index, ibc_record *outcome)
{
    job *work = user;
    ibc_collector_enter(&work->collector, outcome);
    if (work->first_search + index < work->plan.small_count)
        ibc_team_progress(&work->context->team, "data sets",
                          (double)++work->done_count / (double)work->plan.small_count);
}

static void before_search(void *user, int64_t index)
{
    job *work = user;
    int64_t number = work->first_search + index;
    const ibc_planned_search *next = index >= 0 ? &work->plan.searches[number] : NULL;
    if (next && number >= work->plan.small_count)
        ibc_team_notice(&work->context->team, "measuring '%s' (%lld of %lld)",
                        ibc_campaign_search_name(&work->campaign.tasks[next->first_task]),
                        (long long)number + 1, (long long)work->plan.search_count);
    if (!next || next->bytes >= QUICK_SEARCH_BYTES)
        ibc_collector_save(&work->collector);
}

static void run_searches(job *work, int64_t first, int64_t end, int64_t group_count)
{
    ibc_work_list list = {.count = end - first,
                          .group_count = group_count,
                          .user = work,
                          .work = search,
                          .order = order_search,
                          .is_halted = has_fault,
                          .accept = accept_outcome,
                          .before = before_search};
    work->first_search = first;
    ibc_collector_note(&work->collector, ibc_dispatch(work->context, &list));
}

static ibc_status execute(job *work)
{
    const ibc_team *team = &work->context->team;
    const ibc_campaign_plan *plan = &work->plan;
    if (team->rank == 0)
        open_collector(work);
    if (plan->small_count > 0)
        ibc_team_notice(team, "measuring %lld data sets on %lld groups of ranks",
                        (long long)plan->small_count, (long long)plan->group_count);
    run_searches(work, 0, plan->small_count, plan->group_count);
    run_searches(work, plan->small_count, plan->search_count, 1);
    return ibc_agree(team, team->rank == 0 ? close_collector(work) : IBC_OK);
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
    share_counts(&context->team, &work.plan);
    if (status == IBC_OK)
        status = ibc_options_flag(work.options, "dry-run") ? show_plan(&work) : execute(&work);
    ibc_campaign_plan_free(&work.plan);
    ibc_campaign_free(&work.campaign);
    ibc_options_free(defaults);
    return status;
}
