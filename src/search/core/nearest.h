/* The best that has been found so far. Everything kept here is the least of what was offered, in a
 * total order, and an offer made twice counts once. So neither the order of the offers nor who
 * makes them can change the outcome. Offers may come from many threads. */
#ifndef IBC_SEARCH_CORE_NEAREST_H
#define IBC_SEARCH_CORE_NEAREST_H

#include "search/core/block.h"
#include "search/core/lowest.h"

#include <omp.h>
#include <pthread.h>

enum { IBC_NEAREST_LOCKS = 509, IBC_MAX_GUESSES = 128 /* for a point */ };

typedef struct {
    ibc_list_entry first; /* the distance, with the lower row */
    int64_t second_row;
} ibc_found_pair;

typedef struct {
    const ibc_plan *plan;
    const ibc_goal *goal;

    ibc_found_pair *pairs; /* goal->closest_pairs of them; those not yet found are infinitely far */
    ibc_found_pair *waiting; /* a batch that is yet to join them, and room to merge it */
    int waiting_count;
    /* With goal->all_pairs, `pairs` grows instead: unsorted, with repeats, and this rank's alone.
     */
    int64_t pair_count, pair_room;
    float pair_reach;
    /* Every rank has all the long lists, and offers to its own copy, even for a packet's points. */
    ibc_list_entry *long_lists;
    ibc_lowest lowest;
    float other_cap;       /* no point need seek another class beyond this */
    double *class_squares; /* classes x classes, if sought */
    float *class_reaches;

    pthread_mutex_t shared_lock;
    pthread_mutex_t row_locks[IBC_NEAREST_LOCKS];
} ibc_nearest;

/* Reaches are read without a lock. They only fall, so a stale one is merely cautious. */
static inline float ibc_reach_load(const float *reach)
{
    float value;
    __atomic_load(reach, &value, __ATOMIC_RELAXED);
    return value;
}

/* Returns whether it fell. */
static inline bool ibc_lower_reach(float *reach, float value)
{
    bool falls = value < ibc_reach_load(reach);
    if (falls)
        __atomic_store(reach, &value, __ATOMIC_RELAXED);
    return falls;
}

/* Rounds up, by more than the error of any sum of squares and of the filters' own comparisons. */
static inline float ibc_reach_of(const ibc_plan *plan, double squared)
{
    double reach = sqrt(squared + 0x1p-1000) * plan->frame.gain * (1 + 0x1p-16) + 0x1p-50;
    return reach < 0x1p60 ? (float)reach : INFINITY;
}

static inline float ibc_wider(float a, float b)
{
    return a > b ? a : b;
}

/* How far a point seeks another class. */
static inline float ibc_other_reach(const ibc_nearest *nearest, const ibc_block *block,
                                    int64_t position)
{
    float own = ibc_reach_load(&block->other_reaches[position]);
    float cap = ibc_reach_load(&nearest->other_cap);
    return own < cap ? own : cap;
}

ibc_status ibc_nearest_start(ibc_nearest *nearest, const ibc_plan *plan, const ibc_goal *goal);
void ibc_nearest_release(ibc_nearest *nearest);

void ibc_lists_clear(ibc_list_entry *lists, int64_t entries);

typedef struct {
    ibc_block *block;
    int64_t position;
} ibc_point;

/* Which long list is the point's, or -1. */
static inline int64_t ibc_long_place(ibc_point point)
{
    return point.block->long_places ? point.block->long_places[point.position] : -1;
}

/* Lowers the reaches of a point to what its lists allow. */
void ibc_reaches_from_lists(const ibc_nearest *nearest, ibc_point point);

/* Offers `other` to the lists of `point`. Returns whether a reach of that point may have fallen. */
bool ibc_offer_neighbor(ibc_nearest *nearest, ibc_point point, ibc_point other,
                        ibc_list_entry distance);

/* Offers two points with different labels as a closest pair and as a margin between classes. */
void ibc_offer_pair(ibc_nearest *nearest, ibc_point a, ibc_point b, ibc_list_entry distance);

/* Between these, a block's long lists may take offers in batches. Repeating either does nothing. */
ibc_status ibc_batches_start(const ibc_nearest *nearest, ibc_block *block);
void ibc_batches_finish(const ibc_nearest *nearest, ibc_block *block, int threads);

/* Brings `pairs` up to date. Not for use while other threads make offers. */
void ibc_flush_pairs(ibc_nearest *nearest);

/* Whether two points that are at least this far apart could enter no list and no margin. */
bool ibc_is_out_of_reach(const ibc_nearest *nearest, ibc_point a, ibc_point b, double squared);

/* Starts to bring a point's list into the cache. */
void ibc_fetch_list_early(const ibc_nearest *nearest, ibc_point point);

/* Makes all the offers that two points allow. */
void ibc_offer_both(ibc_nearest *nearest, ibc_point a, ibc_point b, ibc_list_entry distance);

/* Whether `other` is among the first entries of the list of `point`; if so, gives their distance.
 */
bool ibc_recall_distance(ibc_nearest *nearest, ibc_point point, ibc_point other,
                         ibc_list_entry *distance);

/* Take in what was found elsewhere. Not for use while other threads make offers. */
void ibc_merge_list(const ibc_goal *goal, ibc_list_entry *list, const ibc_list_entry *other);
/* The lists of a packet's points from `first` up to `end`, which are copies of the block's. */
void ibc_take_lists(const ibc_nearest *nearest, ibc_block *block, const ibc_block *packet,
                    int64_t first, int64_t end);
void ibc_merge_pairs(ibc_nearest *nearest, const ibc_found_pair *pairs);
void ibc_refresh_class_reaches(ibc_nearest *nearest);

/* Fills the counts of nearest->lowest afresh, from these lists alone. */
void ibc_count_others(ibc_nearest *nearest, const ibc_list_entry *lists, int64_t rows);

/* The margin so far between two labels; `widest` if either is mixed. */
static inline float ibc_label_pair_reach(const ibc_nearest *nearest, int32_t a, int32_t b,
                                         float widest)
{
    if (!nearest->goal->class_margins || a == IBC_LABEL_MIXED || b == IBC_LABEL_MIXED)
        return widest;
    return ibc_reach_load(&nearest->class_reaches[(int64_t)a * nearest->goal->classes + b]);
}

/* How far apart two points may be and still narrow a margin or, with `as_others`, enter a list of
 * another class. */
static inline float ibc_margin_reach(const ibc_nearest *nearest, ibc_point a, ibc_point b,
                                     bool as_others)
{
    int32_t first = a.block->labels[a.position], second = b.block->labels[b.position];
    float reach = ibc_reach_load(&nearest->pair_reach);
    if (nearest->goal->class_margins)
        reach = ibc_wider(reach, ibc_label_pair_reach(nearest, first, second, INFINITY));
    if (as_others && nearest->goal->other_class)
        reach = ibc_wider(reach, ibc_wider(ibc_other_reach(nearest, a.block, a.position),
                                           ibc_other_reach(nearest, b.block, b.position)));
    return ibc_labels_differ(first, second) ? reach : IBC_NO_REACH;
}

/* The widest margin so far between a point's labels and the listed classes; all classes if NULL. */
float ibc_class_reach(const ibc_nearest *nearest, ibc_point point, const int32_t *classes,
                      int32_t count);

#endif
