/* A task is one of the visitor's buckets, as columns, against many of the home blocks', as rows.
 * When a block meets itself, each bucket meets its nearest ones first, tier by tier, so that
 * reaches are short before most pairs are read. */
#include "search/tiled/join.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/stop.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_NEAR = IBC_MAX_GUESSED_BUCKETS, TASKS_PER_THREAD = 16 };

/* A near tier ends at a bucket's n-th nearest. Tier 0 is a bucket against itself. */
static const int TIER_ENDS[IBC_NEAR_TIERS] = {6, 32};

enum { GUESSING = -1, LAST_TIER = IBC_NEAR_TIERS + 1 };

/* The column has yet to meet those buckets of rows from `next` to `end` that are in the tier. */
typedef struct ibc_task {
    int tier;
    int64_t column, next, end;
} task;

typedef struct {
    ibc_joiner *joiner;
    ibc_run *run;
    const ibc_plan *plan;
    const ibc_pairing *pairing;
    ibc_block *visitor;
    ibc_block *hubs;     /* if the join is only for guessing */
    bool lacks_rows;     /* the visitor does, so its pairs stay in the queue */
    bool is_alone;       /* the visitor is its own home block */
    int64_t row_buckets; /* of all the home blocks */
    int64_t slices;      /* tasks for each bucket of columns */
    const ibc_stop *stop;
    int first_tier;
    int64_t first_task, next_task, task_count;
    bool may_pause;
    ibc_postponed *postponed; /* for each thread, or NULL */
    ibc_queue queue;          /* unused unless the plan needs its rows later */
} join;

ibc_status ibc_joiner_start(ibc_joiner *joiner, ibc_run *run)
{
    int64_t buckets = ibc_divide_up(run->layout->block_rows, IBC_BUCKET_ROWS);
    *joiner = (ibc_joiner){run, .tasks = ibc_allocate(run->threads, sizeof *joiner->tasks),
                           .tier_limits = ibc_allocate(buckets, sizeof *joiner->tier_limits)};
    return joiner->tasks && joiner->tier_limits ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_joiner_release(ibc_joiner *joiner)
{
    free(joiner->tasks);
    free(joiner->tier_limits);
}

static uint32_t separation(const join *j, int64_t column, int64_t row)
{
    return j->plan->filter->separation(j->plan, j->visitor, column, row);
}

/* Lists the buckets nearest to one, beginning with itself, and returns how many. */
static int find_near_buckets(const join *j, int64_t column, int most, int64_t *buckets)
{
    uint32_t least[MOST_NEAR];
    int count = 0;
    most = (int)ibc_min(ibc_max(most, 1), MOST_NEAR);
    for (int64_t i = 0, all = ibc_block_buckets(j->visitor); i < all; i++) {
        int64_t row = (column + i) % all;
        uint32_t squared = separation(j, column, row);
        if (count > 0 && count == most && squared >= least[count - 1])
            continue;
        int place = count < most ? count++ : most - 1;
        for (; place > 0 && least[place - 1] > squared; place--) {
            least[place] = least[place - 1];
            buckets[place] = buckets[place - 1];
        }
        least[place] = squared;
        buckets[place] = row;
    }
    return count;
}

static void find_tier_limits(const join *j, int64_t column)
{
    int64_t buckets[MOST_NEAR];
    int count = find_near_buckets(j, column, TIER_ENDS[IBC_NEAR_TIERS - 1], buckets);
    for (int tier = 0; tier < IBC_NEAR_TIERS; tier++)
        j->joiner->tier_limits[column][tier] =
            TIER_ENDS[tier] <= count ? separation(j, column, buckets[TIER_ENDS[tier] - 1])
                                     : UINT32_MAX;
}

static bool has_tiers(const join *j)
{
    return j->is_alone && j->plan->filter->separation;
}

static int tier_of(const join *j, int64_t column, int64_t row)
{
    if (j->is_alone && row == column)
        return 0;
    if (!has_tiers(j))
        return LAST_TIER;
    uint32_t squared = separation(j, column, row);
    int tier = 0;
    while (tier < IBC_NEAR_TIERS && squared > j->joiner->tier_limits[column][tier] &&
           squared > j->joiner->tier_limits[row][tier])
        tier++;
    return tier + 1;
}

static bool is_due(const join *j, int64_t column, int home, int64_t row)
{
    int64_t position = column * IBC_BUCKET_ROWS;
    return !j->pairing->is_due ||
           j->pairing->is_due(j->pairing->user,
                              j->visitor->is_packet ? j->visitor->offsets[position] : position,
                              home, row * IBC_BUCKET_ROWS);
}

static int64_t buckets_of(const join *j, int home)
{
    return j->pairing->homes[home] ? ibc_block_buckets(j->pairing->homes[home]) : 0;
}

static void run_guess(join *j, ibc_worker *worker, task *t)
{
    t->next = t->end;
    if (!is_due(j, t->column, 0, t->column))
        return;
    int64_t buckets[MOST_NEAR];
    int most = (int)ibc_guessed_buckets((double)j->row_buckets);
    int count = find_near_buckets(j, t->column, most, buckets);
    ibc_worker_set_columns(worker, j->visitor, t->column);
    j->plan->filter->take_columns(worker);
    j->plan->filter->guess(worker, j->hubs, buckets, count);
}

static bool can_go_on(const join *j)
{
    return !ibc_queue_is_full(&j->queue) && !*j->stop;
}

static void run_search(join *j, ibc_worker *worker, task *t)
{
    const ibc_filter *filter = j->plan->filter;
    bool is_set = false, is_taken = false;
    int home = 0;
    for (int64_t row = t->next; t->next < t->end && can_go_on(j); t->next++, row++) {
        while (row >= buckets_of(j, home))
            row -= buckets_of(j, home++);
        if (tier_of(j, t->column, row) != t->tier || !is_due(j, t->column, home, row))
            continue;
        if (!is_set)
            ibc_worker_set_columns(worker, j->visitor, t->column);
        is_set = true;
        if (ibc_worker_set_rows(worker, j->pairing->homes[home], row)) {
            if (!is_taken && filter->take_columns)
                filter->take_columns(worker);
            is_taken = true;
            filter->search(worker);
        }
        ibc_run_tick(j->run);
    }
}

/* Tasks are numbered by tier, then column, then slice. False if none is left, or if it is time to
 * pause and a whole column has been taken. */
static bool take_task(join *j, task *t)
{
    if (j->may_pause &&
        __atomic_load_n(&j->next_task, __ATOMIC_RELAXED) >= j->first_task + j->slices &&
        ibc_run_should_pause(j->run))
        return false;
    int64_t number = __atomic_fetch_add(&j->next_task, 1, __ATOMIC_RELAXED);
    if (number >= j->task_count)
        return false;
    int64_t columns = ibc_block_buckets(j->visitor), slice = number % j->slices;
    t->tier = j->first_tier + (int)(number / j->slices / columns);
    t->column = number / j->slices % columns;
    int64_t first = j->is_alone ? t->column : 0, count = t->tier <= 0 ? 1 : j->row_buckets - first;
    t->next = first + ibc_part_start(count, slice, j->slices);
    t->end = first + ibc_part_start(count, slice + 1, j->slices);
    return true;
}

/* Works until no task is left or the queue is full. */
static void run_tasks(join *j)
{
    ibc_worker *worker = &j->run->workers[omp_get_thread_num()];
    task *kept = &j->joiner->tasks[omp_get_thread_num()], t = *kept;
    worker->queue = &j->queue;
    worker->postponed = j->postponed ? &j->postponed[omp_get_thread_num()] : NULL;
    while (can_go_on(j) && (t.next < t.end || take_task(j, &t)))
        if (t.tier != GUESSING)
            run_search(j, worker, &t);
        else if (t.next < t.end)
            run_guess(j, worker, &t);
    worker->postponed = NULL;
    *kept = t;
}

/* Runs the tiers from `first` to `last`, of which only the last tier of all may pause. It starts at
 * a task of that number, and leaves `next_task` at the first that it did not run. */
static ibc_status run_tiers(join *j, int first, int last, int64_t first_task)
{
    int64_t tier_tasks = ibc_block_buckets(j->visitor) * j->slices;
    j->first_tier = first;
    j->next_task = first_task;
    j->first_task = ibc_max(first_task, (LAST_TIER - first) * tier_tasks);
    j->task_count = (last - first + 1) * tier_tasks;
    memset(j->joiner->tasks, 0, (size_t)j->run->threads * sizeof *j->joiner->tasks);
    for (bool was_full = true; was_full;) {
#pragma omp parallel num_threads(j->run->threads)
        run_tasks(j);
        if (*j->stop || j->lacks_rows)
            break;
        was_full = ibc_queue_is_full(&j->queue);
        IBC_TRY(ibc_queue_settle(&j->queue));
    }
    return IBC_OK;
}

static ibc_status start_queue(join *j)
{
    const ibc_pairing *pairing = j->pairing;
    ibc_run *run = j->run;
    return ibc_queue_start(&j->queue, run->nearest,
                           run->layout->rows.are_held ? NULL : &run->cache.fetcher, run->threads,
                           j->visitor, j->hubs ? &j->hubs : pairing->homes, pairing->home_count);
}

/* What a block does before it meets its own far buckets. */
static ibc_status prepare_to_meet_itself(join *j)
{
    ibc_run *run = j->run;
    if (run->layout->postponed_pairs > 0) {
        j->postponed = ibc_postponed_create(run->nearest, j->visitor, run->layout->postponed_pairs,
                                            run->threads);
        if (!j->postponed)
            return IBC_ERROR_MEMORY;
    }
    if (has_tiers(j)) {
#pragma omp parallel for num_threads(j->run->threads)
        for (int64_t column = 0; column < ibc_block_buckets(j->visitor); column++)
            find_tier_limits(j, column);
    }
    if (!j->joiner->has_guessed && ibc_plan_guesses(j->plan, j->run->nearest->goal))
        return run_tiers(j, GUESSING, GUESSING, 0);
    return IBC_OK;
}

/* A block's anchors come first. Where only they seek anything, their columns have all the work. */
static int64_t count_busy_columns(const join *j)
{
    const ibc_block *block = j->visitor;
    const ibc_goal *goal = j->run->nearest->goal;
    const float *reaches = goal->k > 0 ? block->reaches : block->other_reaches;
    int64_t columns = ibc_block_buckets(block), busy = 1;
    if (!j->is_alone || !reaches || !ibc_goal_pairs_only_anchors(goal))
        return columns;
    for (int64_t column = 1; column < columns; column++)
        busy += reaches[column * IBC_BUCKET_ROWS] >= 0;
    return busy;
}

static ibc_status join_buckets(join *j, int64_t *next)
{
    int64_t columns = ibc_block_buckets(j->visitor);
    /* Each task packs its columns anew, so there are only as many as keep the threads even. */
    int64_t tasks = j->run->threads == 1 ? 1 : (int64_t)TASKS_PER_THREAD * j->run->threads;
    j->slices = ibc_min(ibc_divide_up(tasks, count_busy_columns(j)), j->row_buckets);
    if (j->plan->row_need == IBC_NEEDS_ROWS_LATER)
        IBC_TRY(start_queue(j));
    if (j->hubs)
        return run_tiers(j, GUESSING, GUESSING, 0);
    int first_tier = j->is_alone && *next == 0 ? 0 : LAST_TIER;
    if (first_tier == 0)
        IBC_TRY(prepare_to_meet_itself(j));
    IBC_TRY(run_tiers(j, first_tier, LAST_TIER, *next / IBC_BUCKET_ROWS * j->slices));
    *next = (j->next_task / j->slices - (LAST_TIER - first_tier) * columns) * IBC_BUCKET_ROWS;
    return IBC_OK;
}

static join join_of(ibc_joiner *joiner, const ibc_pairing *pairing)
{
    join j = {joiner,
              joiner->run,
              joiner->run->nearest->plan,
              pairing,
              pairing->visitor,
              .is_alone = pairing->homes[0] == pairing->visitor,
              .stop = ibc_stop_flag()};
    for (int home = 0; home < pairing->home_count; home++)
        j.row_buckets += buckets_of(&j, home);
    return j;
}

/* The queue is left to the caller if its pairs have to wait for rows. */
static ibc_status run_join(join *j, int64_t *next)
{
    ibc_nearest *nearest = j->run->nearest;
    ibc_block *const *homes = j->pairing->homes;
    if (j->row_buckets == 0 || j->visitor->header->count == 0) {
        *next = j->visitor->header->count;
        return IBC_OK;
    }
    ibc_status status = ibc_batches_start(nearest, j->visitor);
    for (int i = 0; status == IBC_OK && i < j->pairing->home_count; i++)
        status = homes[i] ? ibc_batches_start(nearest, homes[i]) : IBC_OK;
    if (status == IBC_OK)
        status = join_buckets(j, next);
    if (j->postponed && !*j->stop)
        ibc_postponed_settle(j->postponed, j->run->threads);
    free(j->postponed);
    ibc_batches_finish(nearest, j->visitor, j->run->threads);
    for (int i = 0; i < j->pairing->home_count; i++)
        if (homes[i])
            ibc_batches_finish(nearest, homes[i], j->run->threads);
    j->run->workers[0].tally.settled += j->queue.settled;
    if (!j->lacks_rows)
        ibc_queue_release(&j->queue);
    return status == IBC_OK ? ibc_check_stop() : status;
}

ibc_status ibc_join(ibc_joiner *joiner, const ibc_pairing *pairing, int64_t *next)
{
    join j = join_of(joiner, pairing);
    j.may_pause = next != NULL;
    return run_join(&j, next ? next : &(int64_t){0});
}

ibc_status ibc_join_codes(ibc_joiner *joiner, const ibc_pairing *pairing, ibc_queue *waiting)
{
    join j = join_of(joiner, pairing);
    j.lacks_rows = true;
    ibc_status status = run_join(&j, &(int64_t){0});
    *waiting = j.queue;
    return status;
}

ibc_status ibc_join_guess(ibc_joiner *joiner, ibc_block *block, ibc_block *hubs)
{
    ibc_pairing itself = {block, &block, .home_count = 1};
    join j = join_of(joiner, &itself);
    j.hubs = hubs;
    joiner->has_guessed = true;
    return run_join(&j, &(int64_t){0});
}
