#include "campaign/plan.h"

#include "base/memory.h"
#include "base/status.h"
#include "campaign/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* Data over the first size always take all ranks, and data under the second never need them. */
enum { LARGE_BYTES = 256 << 20, TINY_BYTES = 1 << 20 };

static int64_t bytes_of(const ibc_record *search)
{
    return ibc_record_integer(search, "bytes", 0);
}

/* Work grows with rows^2 x features, but only the size of the files is known so early. */
static double cost_of(const ibc_record *search)
{
    return pow((double)bytes_of(search), 1.5);
}

static int compare_positions(const void *left, const void *right)
{
    int64_t a = ibc_record_integer(*(ibc_record *const *)left, "position", 0);
    int64_t b = ibc_record_integer(*(ibc_record *const *)right, "position", 0);
    return (a > b) - (a < b);
}

static int compare_sizes(const void *left, const void *right)
{
    int64_t a = bytes_of(*(ibc_record *const *)left);
    int64_t b = bytes_of(*(ibc_record *const *)right);
    return a != b ? (a > b) - (a < b) : -compare_positions(left, right);
}

static int compare_sizes_downwards(const void *left, const void *right)
{
    return compare_sizes(right, left);
}

/* A search takes all ranks if, given to one group, it would keep the other groups waiting. */
static void arrange(ibc_campaign_plan *plan, int ranks)
{
    ibc_record **searches = plan->searches;
    size_t each = sizeof(ibc_record *);
    int64_t small = ranks > 1 ? plan->search_count : 0;
    qsort((void *)searches, (size_t)small, each, compare_sizes);
    double total = 0;
    for (int64_t i = 0; i < small; i++)
        total += cost_of(searches[i]);
    for (; small > 0; small--) {
        const ibc_record *largest = searches[small - 1];
        double fair_share = total / (double)ibc_min(ranks, small);
        if (small > 1 && bytes_of(largest) < LARGE_BYTES &&
            (bytes_of(largest) < TINY_BYTES || cost_of(largest) <= 1.25 * fair_share))
            break;
        total -= cost_of(largest);
    }
    qsort((void *)searches, (size_t)small, each, compare_sizes_downwards);
    qsort((void *)(searches + small), (size_t)(plan->search_count - small), each,
          compare_positions);
    plan->dealt_count = small;
    plan->group_count = ibc_min(ranks, small);
}

static ibc_status add_task(ibc_record **search, const ibc_campaign_task *task, int64_t position)
{
    if (!*search) {
        *search = ibc_record_create();
        const char *swept = ibc_record_text(task->labels, "sweep_of");
        ibc_record_set_text(*search, "task", swept ? swept : ibc_campaign_task_name(task));
        ibc_record_copy_key(*search, task->start, "data");
        ibc_record_set_integer(*search, "bytes", task->inputs.bytes);
        ibc_record_set_integer(
            *search, "identity",
            (int64_t)ibc_digest_text(task->inputs.digest, ibc_campaign_task_name(task)));
        ibc_record_set_integer(*search, "position", position);
    }
    char key[24];
    (void)snprintf(key, sizeof key, "%" PRId64, position);
    ibc_record *entry = ibc_record_nest(ibc_record_nest(*search, "tasks"), key);
    ibc_record_update(ibc_record_nest(entry, "labels"), task->labels);
    ibc_settings_from_options(ibc_record_nest(entry, "settings"), task->options);
    return ibc_record_status(entry);
}

ibc_status ibc_campaign_plan_make(const ibc_campaign *campaign, int ranks, ibc_campaign_plan *plan)
{
    *plan = (ibc_campaign_plan){0};
    plan->searches = (ibc_record **)ibc_allocate(campaign->task_count, sizeof(ibc_record *));
    if (!plan->searches)
        return IBC_ERROR_MEMORY;
    ibc_status status = IBC_OK;
    for (int64_t i = 0; i < campaign->task_count && status == IBC_OK; i++) {
        const ibc_campaign_task *task = &campaign->tasks[i];
        if (task->origin == IBC_TASK_MEASURED && task->in_part && !task->saved)
            status = add_task(&plan->searches[task->search], task, i);
    }
    for (int64_t i = 0; i < campaign->task_count; i++)
        if (plan->searches[i])
            plan->searches[plan->search_count++] = plan->searches[i];
    for (int64_t i = 0; i < plan->search_count && status == IBC_OK; i++)
        status = ibc_record_status(plan->searches[i]);
    if (status == IBC_OK)
        arrange(plan, ranks);
    return status;
}

void ibc_campaign_plan_free(ibc_campaign_plan *plan)
{
    for (int64_t i = 0; plan->searches && i < plan->search_count; i++)
        ibc_record_free(plan->searches[i]);
    free((void *)plan->searches);
    *plan = (ibc_campaign_plan){0};
}
