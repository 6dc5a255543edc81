#include "campaign/plan.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

/* Data over the first size always take all ranks, and data under the second never need them. */
enum { LARGE_BYTES = 256 << 20, TINY_BYTES = 1 << 20 };

/* Work grows with rows^2 x features, but only the size of the files is known so early. */
static double cost_of(const ibc_planned_search *search)
{
    return pow((double)search->bytes, 1.5);
}

static int compare_positions(const void *left, const void *right)
{
    const ibc_planned_search *a = left;
    const ibc_planned_search *b = right;
    return (a->first_task > b->first_task) - (a->first_task < b->first_task);
}

static int compare_sizes(const void *left, const void *right)
{
    const ibc_planned_search *a = left;
    const ibc_planned_search *b = right;
    return a->bytes != b->bytes ? (a->bytes > b->bytes) - (a->bytes < b->bytes)
                                : compare_positions(right, left);
}

static int compare_sizes_downwards(const void *left, const void *right)
{
    return compare_sizes(right, left);
}

/* A search takes all ranks if, given to one group, it would keep the other groups waiting. */
static void arrange(ibc_campaign_plan *plan)
{
    int64_t ranks = plan->ranks;
    ibc_planned_search *searches = plan->searches;
    size_t each = sizeof *searches;
    int64_t small = ranks > 1 ? plan->search_count : 0;
    qsort(searches, (size_t)small, each, compare_sizes);
    double total = 0;
    for (int64_t i = 0; i < small; i++)
        total += cost_of(&searches[i]);
    for (; small > 0; small--) {
        const ibc_planned_search *largest = &searches[small - 1];
        double fair_share = total / (double)ibc_min(ranks, small);
        if (small > 1 && largest->bytes < LARGE_BYTES &&
            (largest->bytes < TINY_BYTES || cost_of(largest) <= 1.25 * fair_share))
            break;
        total -= cost_of(largest);
    }
    qsort(searches, (size_t)small, each, compare_sizes_downwards);
    qsort(searches + small, (size_t)(plan->search_count - small), each, compare_positions);
    plan->small_count = small;
    plan->group_count = ibc_min(ranks, small);
}

ibc_status ibc_campaign_plan_make(const ibc_campaign *campaign, int64_t ranks,
                                  ibc_campaign_plan *plan)
{
    int64_t count = campaign->task_count;
    *plan = (ibc_campaign_plan){.ranks = ranks,
                                .searches = ibc_allocate(count, sizeof *plan->searches),
                                .next_tasks = ibc_allocate(count, sizeof *plan->next_tasks)};
    if (!plan->searches || !plan->next_tasks)
        return IBC_ERROR_MEMORY;
    for (int32_t i = (int32_t)count - 1; i >= 0; i--) {
        const ibc_task_summary *task = &campaign->tasks[i];
        if (task->origin != IBC_TASK_MEASURED || !task->in_part || task->is_saved)
            continue;
        ibc_planned_search *search = &plan->searches[task->search];
        plan->next_tasks[i] = search->task_count > 0 ? search->first_task : -1;
        *search =
            (ibc_planned_search){i, search->task_count + 1,
                                 (int32_t)ibc_max(search->largest_k, task->k), task->inputs.bytes};
    }
    for (int64_t i = 0; i < count; i++)
        if (plan->searches[i].task_count > 0)
            plan->searches[plan->search_count++] = plan->searches[i];
    arrange(plan);
    return IBC_OK;
}

void ibc_campaign_plan_free(ibc_campaign_plan *plan)
{
    free(plan->searches);
    free(plan->next_tasks);
    *plan = (ibc_campaign_plan){0};
}
