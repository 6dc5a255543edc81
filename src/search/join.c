/* A task is one cluster of columns against many clusters of rows. Where clusters have a place in
 * space, each meets its nearest ones first, so that reaches are short before most pairs are read.
 */
#include "search/join.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "search/encode.h"

#include <stdlib.h>

enum { NEAREST_KEPT = 32, TASKS_PER_THREAD = 8 };

/* A near tier ends at a cluster's n-th nearest. Tier 0 is a cluster against itself. */
static const int TIER_ENDS[IBC_NEAR_TIERS] = {6, NEAREST_KEPT};

typedef struct {
    ibc_joiner *joiner;
    ibc_block *home, *visitor;
    ibc_share share;
    int64_t slices; /* tasks for each cluster of columns */
    int64_t total, done;
} meeting;

static const ibc_pair_filter *filter_for(const ibc_plan *plan)
{
    switch (plan->design.filter) {
    case IBC_FILTER_NONE:
        return &ibc_filter_none;
    case IBC_FILTER_BITS:
        return &ibc_filter_bits;
    case IBC_FILTER_BLAS:
        return &ibc_filter_blas;
    case IBC_FILTER_TREE:
        return NULL;
    default:
        return ibc_plan_depth(plan) > IBC_SCAN_MAX_DEPTH ? &ibc_filter_wide : &ibc_filter_scan;
    }
}

int64_t ibc_joiner_thread_bytes(const ibc_plan *plan)
{
    const ibc_pair_filter *filter = filter_for(plan);
    return (filter ? filter->space_bytes(plan) : 0) +
           (ibc_filter_screens(plan->design.filter) ? (int64_t)sizeof(ibc_projection) : 0);
}

ibc_status ibc_joiner_start(ibc_joiner *joiner, int64_t capacity)
{
    const ibc_goal *goal = joiner->findings->goal;
    joiner->filter = filter_for(joiner->plan);
    joiner->workers = ibc_allocate(joiner->threads, sizeof *joiner->workers);
    joiner->tier_limits =
        ibc_allocate(ibc_divide_up(capacity, IBC_CLUSTER_ROWS), sizeof *joiner->tier_limits);
    if (!joiner->workers || !joiner->tier_limits)
        return IBC_ERROR_MEMORY;
    for (int i = 0; i < joiner->threads; i++) {
        ibc_worker *worker = &joiner->workers[i];
        worker->plan = joiner->plan;
        worker->findings = joiner->findings;
        worker->space =
            ibc_allocate_bulk(joiner->filter ? joiner->filter->space_bytes(joiner->plan) : 0, 1);
        worker->column_classes =
            ibc_allocate(goal->class_margins ? goal->classes : 0, sizeof(int32_t));
        if (!worker->space || !worker->column_classes)
            return IBC_ERROR_MEMORY;
    }
    return joiner->filter ? IBC_OK : ibc_tree_allocate(&joiner->tree, joiner->plan, capacity);
}

void ibc_joiner_release(ibc_joiner *joiner)
{
    for (int i = 0; joiner->workers && i < joiner->threads; i++) {
        free(joiner->workers[i].space);
        free(joiner->workers[i].column_classes);
    }
    free(joiner->workers);
    free(joiner->tier_limits);
    ibc_tree_release(&joiner->tree);
    *joiner = (ibc_joiner){0};
}

ibc_tally ibc_joiner_tally(const ibc_joiner *joiner)
{
    ibc_tally sum = {0};
    for (int i = 0; i < joiner->threads; i++) {
        sum.scanned += joiner->workers[i].tally.scanned;
        sum.candidates += joiner->workers[i].tally.candidates;
        sum.settled += joiner->workers[i].tally.settled;
    }
    return sum;
}

static void count_step(meeting *m)
{
    int64_t done = __atomic_add_fetch(&m->done, 1, __ATOMIC_RELAXED);
    if (m->joiner->tick && omp_get_thread_num() == 0)
        m->joiner->tick(m->joiner->user, (double)ibc_min(done, m->total) / (double)m->total);
}

static uint32_t separation(const meeting *m, int64_t column, int64_t row)
{
    return (uint32_t)m->joiner->plan->kernel->routines->byte_distance(
        m->home->clusters[column].centroid, m->visitor->clusters[row].centroid, IBC_BOX_CODES);
}

static void find_tier_limits(const meeting *m, int64_t column)
{
    uint32_t nearest[NEAREST_KEPT];
    for (int i = 0; i < NEAREST_KEPT; i++)
        nearest[i] = UINT32_MAX;
    for (int64_t row = 0; row < ibc_block_clusters(m->visitor); row++) {
        uint32_t squared = separation(m, column, row);
        int place = NEAREST_KEPT - 1;
        if (squared >= nearest[place])
            continue;
        for (; place > 0 && nearest[place - 1] > squared; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = squared;
    }
    for (int tier = 0; tier < IBC_NEAR_TIERS; tier++)
        m->joiner->tier_limits[column][tier] = nearest[TIER_ENDS[tier] - 1];
}

static bool has_tiers(const meeting *m)
{
    return m->home == m->visitor && m->home->boxes;
}

static int tier_of(const meeting *m, int64_t column, int64_t row)
{
    if (m->home == m->visitor && row == column)
        return 0;
    if (!has_tiers(m))
        return IBC_NEAR_TIERS + 1;
    uint32_t squared = separation(m, column, row);
    int tier = 0;
    while (tier < IBC_NEAR_TIERS && squared > m->joiner->tier_limits[column][tier] &&
           squared > m->joiner->tier_limits[row][tier])
        tier++;
    return tier + 1;
}

static bool is_own_share(const meeting *m, int64_t column, int64_t row)
{
    bool is_odd = (column + row + m->visitor->header->first_cluster) % 2;
    return m->share == IBC_SHARE_ALL || is_odd == (m->share == IBC_SHARE_ODD);
}

static void run_task(meeting *m, int tier, int64_t task)
{
    ibc_worker *worker = &m->joiner->workers[omp_get_thread_num()];
    const ibc_pair_filter *filter = m->joiner->filter;
    int64_t column = task / m->slices, slice = task % m->slices;
    int64_t first = m->home == m->visitor ? column : 0;
    int64_t count = tier == 0 ? 1 : ibc_block_clusters(m->visitor) - first;
    bool is_set = false, is_taken = false;
    for (int64_t row = first + ibc_part_start(count, slice, m->slices);
         row < first + ibc_part_start(count, slice + 1, m->slices); row++) {
        if (!is_own_share(m, column, row) || tier_of(m, column, row) != tier)
            continue;
        if (!is_set)
            ibc_worker_set_columns(worker, m->home, column);
        is_set = true;
        if (ibc_worker_set_rows(worker, m->visitor, row)) {
            if (!is_taken && filter->take_columns)
                filter->take_columns(worker);
            is_taken = true;
            filter->filter(worker);
        }
        count_step(m);
    }
}

static void join_clusters(meeting *m)
{
    int64_t columns = ibc_block_clusters(m->home), rows = ibc_block_clusters(m->visitor);
    int threads = m->joiner->threads;
    m->total = m->home == m->visitor ? columns * (columns + 1) / 2 : columns * rows;
    if (m->share != IBC_SHARE_ALL)
        m->total = ibc_divide_up(m->total, 2);
    m->slices = threads == 1 ? 1 : ibc_divide_up((int64_t)TASKS_PER_THREAD * threads, columns);
#pragma omp parallel num_threads(threads)
    {
        if (has_tiers(m)) {
#pragma omp for
            for (int64_t column = 0; column < columns; column++)
                find_tier_limits(m, column);
        }
        for (int tier = m->home == m->visitor ? 0 : IBC_NEAR_TIERS + 1; tier <= IBC_NEAR_TIERS + 1;
             tier++) {
#pragma omp for schedule(dynamic) nowait
            for (int64_t task = 0; task < columns * m->slices; task++)
                run_task(m, tier, task);
        }
    }
}

static void serve_from_tree(meeting *m, ibc_block *seekers, ibc_block *targets)
{
    ibc_joiner *joiner = m->joiner;
    ibc_tree_build(&joiner->tree, targets);
#pragma omp parallel for schedule(dynamic) num_threads(joiner->threads)
    for (int64_t cluster = 0; cluster < ibc_block_clusters(seekers); cluster++) {
        ibc_tree_serve(&joiner->tree, &joiner->workers[omp_get_thread_num()], seekers, cluster);
        count_step(m);
    }
}

/* A tree serves one side at a time, so a rank's share is the visitor's side. */
static void join_trees(meeting *m)
{
    bool both_ways = m->home != m->visitor && m->share == IBC_SHARE_ALL;
    m->total = ibc_block_clusters(m->visitor) + (both_ways ? ibc_block_clusters(m->home) : 0);
    serve_from_tree(m, m->visitor, m->home);
    if (both_ways)
        serve_from_tree(m, m->home, m->visitor);
}

void ibc_join(ibc_joiner *joiner, ibc_block *home, ibc_block *visitor, ibc_share share)
{
    meeting m = {.joiner = joiner, .home = home, .visitor = visitor, .share = share};
    if (home->header->count == 0 || visitor->header->count == 0)
        return;
    if (joiner->filter)
        join_clusters(&m);
    else
        join_trees(&m);
}
