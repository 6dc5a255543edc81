/* Which tasks share a search, which belong to this part, and which are already done. */
#include "base/memory.h"
#include "base/status.h"
#include "campaign/digest.h"
#include "campaign/plan.h"
#include "options/options.h"

#include <ibc/results.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t key;
    int64_t position;
} search_key;

/* Paths count only as given or not, since their spelling depends on the working folder. */
static ibc_status digest_options(const ibc_options *options, unsigned roles, const char *except,
                                 uint64_t *digest)
{
    ibc_record *values = ibc_record_create();
    ibc_options_record(options, roles, values);
    if (except)
        ibc_record_remove(values, except);
    for (int i = 0; i < ibc_options_row_count(options); i++) {
        const ibc_option *row = ibc_options_row(options, i);
        if (row->type == IBC_OPTION_PATH && ibc_record_type(values, row->name))
            ibc_record_set_integer(values, row->name, 1);
    }
    ibc_status status = ibc_digest_record(values, digest);
    ibc_record_free(values);
    return status;
}

static ibc_status key_search(const ibc_campaign_task *task, uint64_t *key)
{
    for (int64_t i = 0; ibc_campaign_task_input(task, i); i++)
        IBC_TRY(ibc_digest_location(ibc_campaign_task_input(task, i), key));
    return digest_options(task->options,
                          IBC_ROLE_POINTS | IBC_ROLE_MEASUREMENT | IBC_ROLE_EXECUTION, "k", key);
}

static int compare_keys(const void *left, const void *right)
{
    const search_key *a = left;
    const search_key *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->position > b->position) - (a->position < b->position);
}

static ibc_status share_searches(ibc_campaign *campaign)
{
    search_key *keys = ibc_allocate(campaign->task_count, sizeof *keys);
    if (!keys)
        return IBC_ERROR_MEMORY;
    ibc_status status = IBC_OK;
    int64_t count = 0;
    for (int64_t i = 0; i < campaign->task_count && status == IBC_OK; i++) {
        campaign->tasks[i].search = i;
        if (campaign->tasks[i].origin != IBC_TASK_MEASURED)
            continue;
        keys[count].position = i;
        status = key_search(&campaign->tasks[i], &keys[count++].key);
    }
    qsort(keys, (size_t)count, sizeof *keys, compare_keys);
    for (int64_t i = 1; i < count; i++)
        if (keys[i].key == keys[i - 1].key)
            campaign->tasks[keys[i].position].search = campaign->tasks[keys[i - 1].position].search;
    free(keys);
    return status;
}

static int64_t root_of(int64_t *parents, int64_t position)
{
    while (parents[position] != position)
        position = parents[position] = parents[parents[position]];
    return position;
}

/* A combination stays with its measured members, so that no part searches another's data. Every
 * part can work out the other members for itself. */
static void join_tasks(const ibc_campaign *campaign, int64_t *parents)
{
    for (int64_t i = 0; i < campaign->task_count; i++)
        parents[i] = campaign->tasks[i].search;
    for (int64_t i = 0; i < campaign->task_count; i++) {
        const ibc_campaign_task *task = &campaign->tasks[i];
        for (int j = 0; j < 2 && task->origin == IBC_TASK_COMBINED; j++)
            if (campaign->tasks[task->members[j]].origin == IBC_TASK_MEASURED)
                parents[root_of(parents, i)] = root_of(parents, task->members[j]);
    }
}

/* Takes turns, searches first, so that the parts get equal shares of the real work. */
static ibc_status choose_part(ibc_campaign *campaign, ibc_campaign_part part)
{
    int64_t *parents = ibc_allocate(campaign->task_count, sizeof *parents);
    if (!parents)
        return IBC_ERROR_MEMORY;
    join_tasks(campaign, parents);
    int64_t turn = 0;
    for (int measured = 1; measured >= 0; measured--)
        for (int64_t i = 0; i < campaign->task_count; i++)
            if (parents[i] == i && (campaign->tasks[i].origin == IBC_TASK_MEASURED) == measured)
                campaign->tasks[i].in_part = turn++ % part.count == part.index;
    for (int64_t i = 0; i < campaign->task_count; i++)
        campaign->tasks[i].in_part = campaign->tasks[root_of(parents, i)].in_part;
    free(parents);
    return IBC_OK;
}

static ibc_status summarize_inputs(ibc_campaign *campaign, int64_t position)
{
    ibc_campaign_task *task = &campaign->tasks[position];
    if (task->search != position) {
        task->inputs = campaign->tasks[task->search].inputs;
        return IBC_OK;
    }
    for (int64_t i = 0; ibc_campaign_task_input(task, i); i++)
        IBC_TRY(ibc_summarize_path(ibc_campaign_task_input(task, i), &task->inputs));
    return digest_options(task->options, IBC_ROLE_POINTS | IBC_ROLE_MEASUREMENT, "k",
                          &task->inputs.digest);
}

static ibc_status fingerprint_task(ibc_campaign *campaign, int64_t position)
{
    ibc_campaign_task *task = &campaign->tasks[position];
    uint64_t digest = 0;
    if (task->origin == IBC_TASK_MEASURED) {
        IBC_TRY(summarize_inputs(campaign, position));
        digest = ibc_digest_number(task->inputs.digest,
                                   ibc_options_flag(task->options, "save-neighbors"));
    } else {
        IBC_TRY(ibc_digest_record(task->start, &digest));
    }
    for (int i = 0; i < 2 && task->origin == IBC_TASK_COMBINED; i++)
        digest = ibc_digest_number(digest, campaign->tasks[task->members[i]].fingerprint);
    IBC_TRY(ibc_digest_record(task->annotations, &digest));
    IBC_TRY(digest_options(task->options, IBC_ROLES_RESULT, NULL, &digest));
    task->fingerprint = digest;

    char text[2 * sizeof digest + 1];
    (void)snprintf(text, sizeof text, "%016" PRIx64, digest);
    ibc_record *provenance = ibc_record_nest(task->annotations, "provenance");
    ibc_record_set_text(provenance, "campaign", campaign->name);
    ibc_record_set_integer(provenance, "campaign_position", position);
    ibc_record_set_text(provenance, "fingerprint", text);
    return ibc_record_status(task->annotations);
}

ibc_status ibc_campaign_divide(ibc_campaign *campaign, ibc_campaign_part part)
{
    IBC_TRY(share_searches(campaign));
    IBC_TRY(choose_part(campaign, part));
    for (int combined = 0; combined <= 1; combined++) {
        for (int64_t i = 0; i < campaign->task_count; i++) {
            const ibc_campaign_task *task = &campaign->tasks[i];
            if ((task->origin == IBC_TASK_COMBINED) == combined &&
                (task->in_part || task->origin == IBC_TASK_DERIVED))
                IBC_TRY(fingerprint_task(campaign, i));
        }
    }
    return IBC_OK;
}

static const char *fingerprint_in(const ibc_record *record)
{
    const char *text = ibc_record_text(ibc_record_child(record, "provenance"), "fingerprint");
    return text ? text : "";
}

static ibc_status keep_if_current(void *user, const ibc_record *saved)
{
    ibc_campaign *campaign = user;
    const char *name = ibc_record_text(saved, "task");
    int64_t position = name ? ibc_campaign_find(campaign, name) : -1;
    if (position < 0 || ibc_record_type(saved, "failure"))
        return IBC_OK;
    ibc_campaign_task *task = &campaign->tasks[position];
    if (!task->in_part || task->saved ||
        strcmp(fingerprint_in(saved), fingerprint_in(task->annotations)) != 0)
        return IBC_OK;
    task->saved = ibc_record_copy(saved);
    return ibc_record_status(task->saved);
}

ibc_status ibc_campaign_resume(ibc_campaign *campaign, const char *path)
{
    return ibc_results_read(path, keep_if_current, campaign);
}
