#include "search/core/nearest.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "search/core/list.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const ibc_list_entry EMPTY = {INFINITY, UINT64_MAX};

static int pair_batch(const ibc_goal *goal)
{
    return goal->closest_pairs / 16 + 1;
}

ibc_status ibc_nearest_start(ibc_nearest *nearest, const ibc_plan *plan, const ibc_goal *goal)
{
    nearest->plan = plan;
    nearest->goal = goal;
    pthread_mutex_init(&nearest->shared_lock, NULL);
    for (int i = 0; i < IBC_NEAREST_LOCKS; i++)
        pthread_mutex_init(&nearest->row_locks[i], NULL);
    nearest->pairs = ibc_allocate(goal->closest_pairs, sizeof *nearest->pairs);
    nearest->waiting =
        ibc_allocate((int64_t)pair_batch(goal) + goal->closest_pairs, sizeof *nearest->waiting);
    nearest->class_squares = ibc_allocate(ibc_goal_class_cells(goal), sizeof(double));
    nearest->class_reaches = ibc_allocate(ibc_goal_class_cells(goal), sizeof(float));
    nearest->long_lists =
        ibc_allocate(goal->long_count * goal->long_k, sizeof *nearest->long_lists);
    if (!nearest->long_lists || !nearest->pairs || !nearest->waiting || !nearest->class_squares ||
        !nearest->class_reaches)
        return IBC_ERROR_MEMORY;
    ibc_lists_clear(nearest->long_lists, goal->long_count * goal->long_k);
    bool has_radius = goal->all_pairs || goal->radius > 0;
    nearest->other_cap = has_radius ? ibc_reach_of(plan, goal->radius * goal->radius) : INFINITY;
    if (goal->lowest_others > 0) {
        nearest->lowest = (ibc_lowest){.wanted = goal->lowest_others,
                                       .counts = ibc_allocate(IBC_LOWEST_BINS, sizeof(int64_t)),
                                       .top = IBC_LOWEST_BINS};
        if (!nearest->lowest.counts)
            return IBC_ERROR_MEMORY;
    }
    for (int i = 0; i < goal->closest_pairs; i++)
        nearest->pairs[i] = (ibc_found_pair){EMPTY, -1};
    nearest->pair_reach =
        goal->closest_pairs > 0 || goal->all_pairs ? nearest->other_cap : IBC_NO_REACH;
    for (int64_t i = 0; i < ibc_goal_class_cells(goal); i++)
        nearest->class_squares[i] = INFINITY;
    ibc_refresh_class_reaches(nearest);
    return IBC_OK;
}

void ibc_nearest_release(ibc_nearest *nearest)
{
    if (!nearest->goal)
        return;
    pthread_mutex_destroy(&nearest->shared_lock);
    for (int i = 0; i < IBC_NEAREST_LOCKS; i++)
        pthread_mutex_destroy(&nearest->row_locks[i]);
    free(nearest->pairs);
    free(nearest->waiting);
    free(nearest->long_lists);
    free(nearest->lowest.counts);
    free(nearest->class_squares);
    free(nearest->class_reaches);
    nearest->goal = NULL;
}

void ibc_lists_clear(ibc_list_entry *lists, int64_t entries)
{
    for (int64_t i = 0; i < entries; i++)
        lists[i] = EMPTY;
}

static ibc_list_entry *list_of(const ibc_goal *goal, ibc_point point)
{
    return point.block->lists +
           ibc_block_slot(point.block, point.position) * ibc_goal_list_length(goal);
}

static void lower_own_reach(const ibc_nearest *nearest, ibc_point point)
{
    const ibc_goal *goal = nearest->goal;
    int64_t place = ibc_long_place(point);
    ibc_list_entry last = place < 0 ? list_of(goal, point)[goal->k - 1]
                                    : nearest->long_lists[(place + 1) * goal->long_k - 1];
    ibc_lower_reach(&point.block->reaches[point.position],
                    ibc_reach_of(nearest->plan, last.squared));
}

void ibc_reaches_from_lists(const ibc_nearest *nearest, ibc_point point)
{
    const ibc_goal *goal = nearest->goal;
    if (goal->k > 0)
        lower_own_reach(nearest, point);
    if (goal->other_class)
        ibc_lower_reach(&point.block->other_reaches[point.position],
                        ibc_reach_of(nearest->plan,
                                     list_of(goal, point)[ibc_goal_list_length(goal) - 1].squared));
}

/* A hub and its copy share a long list, and so must share a lock. */
static pthread_mutex_t *lock_of(ibc_nearest *nearest, ibc_point point)
{
    int64_t place = ibc_long_place(point);
    return &nearest->row_locks[(place < 0 ? point.position : place) % IBC_NEAREST_LOCKS];
}

/* Whether a distance is certainly past a reach, which spares taking a lock. */
static bool is_beyond(const ibc_plan *plan, double squared, const float *reach)
{
    double limit = ibc_reach_load(reach);
    return limit < 0 || squared * plan->frame.gain * plan->frame.gain > limit * limit;
}

/* A packet's points are counted by the rank that owns them. */
static void lower_other_reach(ibc_nearest *nearest, ibc_point point, float reach)
{
    float *place = &point.block->other_reaches[point.position];
    float before = ibc_reach_load(place);
    ibc_lower_reach(place, reach);
    if (!nearest->lowest.counts || point.block->is_packet || reach >= before ||
        reach >= ibc_reach_load(&nearest->other_cap))
        return;
    pthread_mutex_lock(&nearest->shared_lock);
    ibc_lower_reach(&nearest->other_cap, ibc_lowest_move(&nearest->lowest, before, reach));
    pthread_mutex_unlock(&nearest->shared_lock);
}

void ibc_count_others(ibc_nearest *nearest, const ibc_list_entry *lists, int64_t rows)
{
    const ibc_goal *goal = nearest->goal;
    memset(nearest->lowest.counts, 0, IBC_LOWEST_BINS * sizeof *nearest->lowest.counts);
    nearest->lowest.within = 0;
    for (int64_t row = 0; row < rows; row++) {
        double squared = lists[row * ibc_goal_list_length(goal) + goal->k].squared;
        if (!is_beyond(nearest->plan, squared, &nearest->other_cap))
            (void)ibc_lowest_move(&nearest->lowest, INFINITY, ibc_reach_of(nearest->plan, squared));
    }
}

static void empty_batch(const ibc_goal *goal, ibc_point point)
{
    int length = ibc_list_batch(goal->k);
    ibc_list_entry *batch = point.block->batches + point.position * length;
    ibc_list_merge(list_of(goal, point), goal->k, batch, length);
    ibc_lists_clear(batch, length);
}

/* Returns whether the point's list may have changed. */
static bool add_neighbor(const ibc_goal *goal, ibc_point point, ibc_list_entry entry)
{
    if (!point.block->batches)
        return ibc_list_insert(list_of(goal, point), goal->k, entry);
    int length = ibc_list_batch(goal->k);
    ibc_list_entry *batch = point.block->batches + point.position * length;
    ibc_list_insert(batch, length, entry);
    if (!ibc_entry_precedes(batch[length - 1], EMPTY))
        return false;
    empty_batch(goal, point);
    return true;
}

ibc_status ibc_batches_start(const ibc_nearest *nearest, ibc_block *block)
{
    int64_t entries = block->header->count * ibc_list_batch(nearest->goal->k);
    if (entries == 0 || block->batches)
        return IBC_OK;
    block->batches = ibc_allocate_bulk(entries, sizeof *block->batches);
    if (!block->batches)
        return IBC_ERROR_MEMORY;
    ibc_lists_clear(block->batches, entries);
    return IBC_OK;
}

void ibc_batches_finish(const ibc_nearest *nearest, ibc_block *block, int threads)
{
    if (!block->batches)
        return;
#pragma omp parallel for num_threads(threads)
    for (int64_t at = 0; at < block->header->count; at++) {
        empty_batch(nearest->goal, (ibc_point){block, at});
        lower_own_reach(nearest, (ibc_point){block, at});
    }
    free(block->batches);
    block->batches = NULL;
}

bool ibc_offer_neighbor(ibc_nearest *nearest, ibc_point point, ibc_point other,
                        ibc_list_entry distance)
{
    const ibc_plan *plan = nearest->plan;
    const ibc_goal *goal = nearest->goal;
    ibc_block *block = point.block;
    int64_t at = point.position;
    bool as_neighbor = !is_beyond(plan, distance.squared, &block->reaches[at]);
    bool as_other = goal->other_class &&
                    ibc_labels_differ(block->labels[at], other.block->labels[other.position]) &&
                    !is_beyond(plan, distance.squared, &block->other_reaches[at]);
    if (!as_neighbor && !as_other)
        return false;
    distance.tie |= (uint64_t)ibc_block_row(other.block, other.position);
    ibc_list_entry *list = list_of(goal, point);
    pthread_mutex_t *lock = lock_of(nearest, point);
    pthread_mutex_lock(lock);
    int64_t place = ibc_long_place(point);
    bool changed = as_neighbor && add_neighbor(goal, point, distance);
    if (as_neighbor && place >= 0)
        changed =
            ibc_list_insert(nearest->long_lists + place * goal->long_k, goal->long_k, distance);
    if (changed)
        lower_own_reach(nearest, point);
    if (as_other && ibc_list_insert(list + goal->k, goal->other_class, distance))
        lower_other_reach(nearest, point,
                          ibc_reach_of(plan, list[ibc_goal_list_length(goal) - 1].squared));
    pthread_mutex_unlock(lock);
    return true;
}

static bool pair_precedes(ibc_found_pair a, ibc_found_pair b)
{
    if (a.first.squared == b.first.squared && a.first.tie == b.first.tie)
        return a.second_row < b.second_row;
    return ibc_entry_precedes(a.first, b.first);
}

static int compare_pairs(const void *a, const void *b)
{
    const ibc_found_pair *x = a, *y = b;
    return pair_precedes(*y, *x) - pair_precedes(*x, *y);
}

void ibc_flush_pairs(ibc_nearest *nearest)
{
    int length = nearest->goal->closest_pairs, count = nearest->waiting_count, old = 0, next = 0;
    ibc_found_pair *waiting = nearest->waiting, *merged = waiting + pair_batch(nearest->goal);
    if (count == 0)
        return;
    qsort(waiting, (size_t)count, sizeof *waiting, compare_pairs);
    for (int place = 0; place < length; place++) {
        bool is_new = next < count && pair_precedes(waiting[next], nearest->pairs[old]);
        merged[place] = is_new ? waiting[next] : nearest->pairs[old++];
        while (next < count && !pair_precedes(merged[place], waiting[next]))
            next++;
    }
    memcpy(nearest->pairs, merged, (size_t)length * sizeof *merged);
    nearest->waiting_count = 0;
    ibc_lower_reach(&nearest->pair_reach,
                    ibc_reach_of(nearest->plan, merged[length - 1].first.squared));
}

/* A count beyond the room tells that memory ran out. */
static void append_pair(ibc_nearest *nearest, ibc_found_pair pair)
{
    if (nearest->pair_count == nearest->pair_room) {
        int64_t room = 2 * nearest->pair_room + 1024;
        ibc_found_pair *grown = ibc_reallocate(nearest->pairs, room, sizeof pair);
        nearest->pairs = grown ? grown : nearest->pairs;
        nearest->pair_room = grown ? room : nearest->pair_room;
    }
    if (nearest->pair_count++ < nearest->pair_room)
        nearest->pairs[nearest->pair_count - 1] = pair;
}

static void insert_pair(ibc_nearest *nearest, ibc_found_pair pair)
{
    if (nearest->goal->all_pairs) {
        append_pair(nearest, pair);
        return;
    }
    if (!pair_precedes(pair, nearest->pairs[nearest->goal->closest_pairs - 1]))
        return;
    nearest->waiting[nearest->waiting_count++] = pair;
    if (nearest->waiting_count == pair_batch(nearest->goal))
        ibc_flush_pairs(nearest);
}

/* The lowest rows whose labels differ are among each point's first two labels. */
static ibc_found_pair name_pair(const ibc_carried *a, const ibc_carried *b, ibc_list_entry distance)
{
    ibc_found_pair best = {EMPTY, -1};
    for (int64_t i = 0; i < ibc_min(2, a->count); i++)
        for (int64_t j = 0; j < ibc_min(2, b->count); j++) {
            int64_t x = ibc_carried_row(a, i), y = ibc_carried_row(b, j);
            ibc_found_pair pair = {{distance.squared, distance.tie | (uint64_t)ibc_min(x, y)},
                                   ibc_max(x, y)};
            if (ibc_carried_label(a, i) != ibc_carried_label(b, j) && pair_precedes(pair, best))
                best = pair;
        }
    return best;
}

static void offer_class_margin(ibc_nearest *nearest, int64_t a, int64_t b, double squared)
{
    int64_t cell = a * nearest->goal->classes + b, mirror = b * nearest->goal->classes + a;
    if (is_beyond(nearest->plan, squared, &nearest->class_reaches[cell]))
        return;
    pthread_mutex_lock(&nearest->shared_lock);
    if (squared < nearest->class_squares[cell]) {
        nearest->class_squares[cell] = nearest->class_squares[mirror] = squared;
        ibc_lower_reach(&nearest->class_reaches[cell], ibc_reach_of(nearest->plan, squared));
        ibc_lower_reach(&nearest->class_reaches[mirror], ibc_reach_of(nearest->plan, squared));
    }
    pthread_mutex_unlock(&nearest->shared_lock);
}

static void offer_by_targets(ibc_nearest *nearest, ibc_point a, ibc_point b,
                             ibc_list_entry distance)
{
    const ibc_targets *targets = nearest->goal->targets;
    int64_t rows[2] = {ibc_block_row(a.block, a.position), ibc_block_row(b.block, b.position)};
    if (!ibc_targets_differ(targets, a.block->targets + a.position * targets->width,
                            b.block->targets + b.position * targets->width, rows))
        return;
    distance.tie |= (uint64_t)rows[0];
    pthread_mutex_lock(&nearest->shared_lock);
    insert_pair(nearest, (ibc_found_pair){distance, rows[1]});
    pthread_mutex_unlock(&nearest->shared_lock);
}

void ibc_offer_pair(ibc_nearest *nearest, ibc_point a, ibc_point b, ibc_list_entry distance)
{
    const ibc_goal *goal = nearest->goal;
    bool as_pair = !is_beyond(nearest->plan, distance.squared, &nearest->pair_reach);
    if (!as_pair && !goal->class_margins)
        return;
    if (goal->targets) {
        offer_by_targets(nearest, a, b, distance);
        return;
    }
    ibc_carried x = ibc_block_carried(a.block, a.position);
    ibc_carried y = ibc_block_carried(b.block, b.position);
    if (as_pair) {
        pthread_mutex_lock(&nearest->shared_lock);
        insert_pair(nearest, name_pair(&x, &y, distance));
        pthread_mutex_unlock(&nearest->shared_lock);
    }
    for (int64_t i = 0; goal->class_margins && i < x.count; i++)
        for (int64_t j = 0; j < y.count; j++)
            offer_class_margin(nearest, ibc_carried_label(&x, i), ibc_carried_label(&y, j),
                               distance.squared);
}

bool ibc_is_out_of_reach(const ibc_nearest *nearest, ibc_point a, ibc_point b, double squared)
{
    float reach = ibc_wider(ibc_wider(ibc_reach_load(&a.block->reaches[a.position]),
                                      ibc_reach_load(&b.block->reaches[b.position])),
                            ibc_margin_reach(nearest, a, b, true));
    return is_beyond(nearest->plan, squared, &reach);
}

void ibc_fetch_list_early(const ibc_nearest *nearest, ibc_point point)
{
    enum { LINE_ENTRIES = 4 };
    const ibc_list_entry *list = list_of(nearest->goal, point);
    int64_t length = ibc_min(ibc_goal_list_length(nearest->goal), IBC_MAX_GUESSES);
    for (int64_t i = 0; i < length + LINE_ENTRIES - 1; i += LINE_ENTRIES)
        __builtin_prefetch(list + ibc_min(i, length - 1), 1);
}

void ibc_offer_both(ibc_nearest *nearest, ibc_point a, ibc_point b, ibc_list_entry distance)
{
    ibc_offer_neighbor(nearest, a, b, distance);
    ibc_offer_neighbor(nearest, b, a, distance);
    if (ibc_labels_differ(a.block->labels[a.position], b.block->labels[b.position]))
        ibc_offer_pair(nearest, a, b, distance);
}

bool ibc_recall_distance(ibc_nearest *nearest, ibc_point point, ibc_point other,
                         ibc_list_entry *distance)
{
    const ibc_list_entry *list = list_of(nearest->goal, point);
    int64_t row = ibc_block_row(other.block, other.position);
    int length = (int)ibc_min(ibc_goal_list_length(nearest->goal), IBC_MAX_GUESSES), place = 0;
    pthread_mutex_t *lock = lock_of(nearest, point);
    pthread_mutex_lock(lock);
    while (place < length && ibc_entry_row(list[place]) != row)
        place++;
    if (place < length)
        *distance = (ibc_list_entry){list[place].squared, list[place].tie - (uint64_t)row};
    pthread_mutex_unlock(lock);
    return place < length;
}

void ibc_merge_list(const ibc_goal *goal, ibc_list_entry *list, const ibc_list_entry *other)
{
    if (goal->k > 0)
        ibc_list_merge(list, goal->k, other, goal->k);
    if (goal->other_class > 0)
        ibc_list_merge(list + goal->k, goal->other_class, other + goal->k, goal->other_class);
}

void ibc_take_lists(const ibc_nearest *nearest, ibc_block *block, const ibc_block *packet,
                    int64_t first, int64_t end)
{
    int64_t k = nearest->goal->k, length = ibc_goal_list_length(nearest->goal);
    for (int64_t at = first; length > 0 && at < end; at++) {
        const ibc_list_entry *found = packet->lists + at * length;
        ibc_point point = {block, packet->offsets[at]};
        if (isinf(found[0].squared) && (k == length || isinf(found[k].squared)))
            continue;
        ibc_merge_list(nearest->goal, list_of(nearest->goal, point), found);
        ibc_reaches_from_lists(nearest, point);
    }
}

void ibc_merge_pairs(ibc_nearest *nearest, const ibc_found_pair *pairs)
{
    for (int i = 0; i < nearest->goal->closest_pairs; i++)
        insert_pair(nearest, pairs[i]);
    ibc_flush_pairs(nearest);
}

void ibc_refresh_class_reaches(ibc_nearest *nearest)
{
    for (int64_t i = 0; i < ibc_goal_class_cells(nearest->goal); i++)
        nearest->class_reaches[i] = i % (nearest->goal->classes + 1) == 0
                                        ? IBC_NO_REACH
                                        : ibc_reach_of(nearest->plan, nearest->class_squares[i]);
}

float ibc_class_reach(const ibc_nearest *nearest, ibc_point point, const int32_t *classes,
                      int32_t count)
{
    const ibc_goal *goal = nearest->goal;
    ibc_carried carried = ibc_block_carried(point.block, point.position);
    float widest = IBC_NO_REACH;
    for (int64_t i = 0; i < carried.count; i++) {
        const float *reaches =
            nearest->class_reaches + (int64_t)ibc_carried_label(&carried, i) * goal->classes;
        for (int32_t c = 0; c < (classes ? count : goal->classes); c++)
            widest = ibc_wider(widest, ibc_reach_load(&reaches[classes ? classes[c] : c]));
    }
    return widest;
}
