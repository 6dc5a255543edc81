/* Tasks' names, and the combinations that refer to them. */
#include "base/memory.h"
#include "base/status.h"
#include "campaign/campaign.h"
#include "campaign/document.h"
#include "formula/difficulty.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const ibc_campaign_name *)a)->name, ((const ibc_campaign_name *)b)->name);
}

int64_t ibc_campaign_find(const ibc_campaign *campaign, const char *name)
{
    ibc_campaign_name key = {name, 0};
    const ibc_campaign_name *found =
        bsearch(&key, campaign->names, (size_t)campaign->task_count, sizeof key, compare_names);
    return found ? found->position : -1;
}

static ibc_status index_names(ibc_campaign *campaign)
{
    ibc_campaign_name *names = ibc_allocate(campaign->task_count, sizeof *names);
    if (!names)
        return IBC_ERROR_MEMORY;
    campaign->names = names;
    for (int64_t i = 0; i < campaign->task_count; i++)
        names[i] = (ibc_campaign_name){ibc_campaign_task_name(&campaign->tasks[i]), i};
    qsort(names, (size_t)campaign->task_count, sizeof *names, compare_names);
    for (int64_t i = 1; i < campaign->task_count; i++) {
        if (strcmp(names[i - 1].name, names[i].name) != 0)
            continue;
        int64_t one = campaign->tasks[names[i - 1].position].line;
        int64_t other = campaign->tasks[names[i].position].line;
        ibc_set_message("the name '%s' is already used on line %lld; give each task its own 'name' "
                        "and sweep each value once",
                        names[i].name, (long long)(one < other ? one : other));
        return ibc_campaign_blame(IBC_ERROR_INPUT, campaign->path, one < other ? other : one);
    }
    return IBC_OK;
}

static ibc_status explain_missing(const ibc_campaign *campaign, const char *name)
{
    for (int64_t i = 0; i < campaign->task_count; i++) {
        const char *swept = ibc_record_text(campaign->tasks[i].annotations, "sweep_of");
        if (swept && strcmp(swept, name) == 0)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "'%s' is a sweep; combine one of its points, such as \"%s\"", name,
                            ibc_campaign_task_name(&campaign->tasks[i]));
    }
    const char **known = (const char **)ibc_allocate(campaign->task_count, sizeof(char *));
    if (!known)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < campaign->task_count; i++)
        known[i] = campaign->names[i].name;
    const char *nearest = ibc_nearest_name(name, known, campaign->task_count);
    free((void *)known);
    if (nearest)
        return IBC_FAIL(IBC_ERROR_INPUT, "there is no task '%s' to combine; did you mean '%s'?",
                        name, nearest);
    return IBC_FAIL(IBC_ERROR_INPUT, "there is no task '%s' to combine; add it to 'tasks'", name);
}

static ibc_status find_members(ibc_campaign *campaign, ibc_campaign_task *task)
{
    int64_t count = 0;
    const char *const *names = ibc_record_texts(task->start, "combine", &count);
    for (int i = 0; i < 2; i++) {
        task->members[i] = ibc_campaign_find(campaign, names[i]);
        if (task->members[i] < 0)
            return explain_missing(campaign, names[i]);
        campaign->tasks[task->members[i]].is_member = true;
    }
    return IBC_OK;
}

/* The combination that this one takes as a member, or -1. */
static int64_t inner_combination(const ibc_campaign *campaign, int64_t position)
{
    for (int i = 0; i < 2; i++) {
        int64_t member = campaign->tasks[position].members[i];
        if (campaign->tasks[member].origin == IBC_TASK_COMBINED)
            return member;
    }
    return -1;
}

static ibc_status refuse_nesting(const ibc_campaign *campaign, int64_t position)
{
    int64_t inner = inner_combination(campaign, position);
    if (inner < 0)
        return IBC_OK;
    const char *name = ibc_campaign_task_name(&campaign->tasks[position]);
    ibc_set_message("'%s'", name);
    int64_t at = inner;
    for (int64_t steps = 0; at >= 0 && steps < campaign->task_count; steps++) {
        ibc_set_message("%s -> '%s'", ibc_error_message(),
                        ibc_campaign_task_name(&campaign->tasks[at]));
        if (at == position)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "'combine' goes round in a cycle, %s; combine two classification tasks",
                            ibc_error_message());
        at = inner_combination(campaign, at);
    }
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "'%s' combines '%s', which is itself a combination; combine two classification "
                    "tasks",
                    name, ibc_campaign_task_name(&campaign->tasks[inner]));
}

/* A measured member's options with made-up measurements, which is enough to try a combination. */
static ibc_status sketch_member(const ibc_campaign_task *member, ibc_record **sketch)
{
    static const char *const numbers[] = {"rows",      "classes",         "radius", "margin",
                                          "dimension", "group_dimension", "outputs"};
    if (member->origin == IBC_TASK_DERIVED) {
        *sketch = ibc_record_copy(member->start);
        return ibc_record_status(*sketch);
    }
    *sketch = ibc_record_create();
    ibc_record_copy_key(*sketch, member->annotations, "task");
    ibc_record_copy_key(*sketch, member->start, "kind");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        ibc_record_set_integer(*sketch, numbers[i], 2);
    IBC_TRY(ibc_record_status(*sketch));
    return ibc_difficulty_add(*sketch, member->options);
}

static ibc_status try_combination(const ibc_campaign *campaign, int64_t position)
{
    const ibc_campaign_task *task = &campaign->tasks[position];
    IBC_TRY(refuse_nesting(campaign, position));
    ibc_record *members[2] = {NULL, NULL};
    ibc_record *result = ibc_record_create();
    ibc_status status = IBC_OK;
    for (int i = 0; i < 2 && status == IBC_OK; i++)
        status = sketch_member(&campaign->tasks[task->members[i]], &members[i]);
    if (status == IBC_OK)
        status = ibc_difficulty_combine(result, members[0], members[1], task->options);
    ibc_record_free(result);
    ibc_record_free(members[0]);
    ibc_record_free(members[1]);
    return status;
}

ibc_status ibc_campaign_link(ibc_campaign *campaign)
{
    IBC_TRY(index_names(campaign));
    for (int64_t i = 0; i < campaign->task_count; i++) {
        ibc_campaign_task *task = &campaign->tasks[i];
        if (task->origin == IBC_TASK_COMBINED)
            IBC_TRY(ibc_campaign_blame(find_members(campaign, task), campaign->path, task->line));
    }
    for (int64_t i = 0; i < campaign->task_count; i++)
        if (campaign->tasks[i].origin == IBC_TASK_COMBINED)
            IBC_TRY(ibc_campaign_blame(try_combination(campaign, i), campaign->path,
                                       campaign->tasks[i].line));
    return IBC_OK;
}
