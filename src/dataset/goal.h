/* What a search looks for, and the labels that its points carry. */
#ifndef IBC_DATASET_GOAL_H
#define IBC_DATASET_GOAL_H

#include "dataset/label.h"
#include "dataset/points.h"
#include "dataset/targets.h"

#include <stdbool.h>
#include <stdint.h>

/* One of the labels that a point carries, and the point's lowest row with it. */
typedef struct {
    int64_t point, row, label;
} ibc_membership;

enum { IBC_CLASS_MARGINS_MAX_CLASSES = 4096 };

/* What to find. One pass serves all of it. The closest pairs, the points of another class and
 * the classes' margins need labels. Where k is 0, the anchors are those that seek another class. */
typedef struct {
    int k;                  /* neighbours of each point, below distinct_rows; may be 0 */
    const uint8_t *anchors; /* NULL, or a flag for each own row: only those get neighbours */
    int closest_pairs;      /* how many of the closest pairs of points with different labels */
    int other_class;        /* how many of each point's nearest points with another label */
    bool class_margins;     /* the least distance between each two classes */

    /* Pairs that have no anchor in them may be passed over, whatever is sought. This needs k. */
    bool only_with_anchors;
    /* If not 0, only so many of the least distances to another class need be right. The others
     * may be too large, or missing. */
    int64_t lowest_others;
    const ibc_targets *targets; /* NULL, or what stands in for labels in the closest pairs */

    /* If not 0, no closest pair or point of another class is sought beyond this distance. With
     * `all_pairs`, which goes with nothing else, every pair within it is found whose labels differ.
     */
    double radius;
    bool all_pairs;

    /* A few thousand points at most that get `long_k` neighbours as well, whether anchors or not.
     * They ascend, and are the same on every rank. This needs 0 < k < long_k < distinct_rows. */
    const int64_t *long_rows;
    int64_t long_count;
    int long_k;

    /* ibc_goal_for sets these. The memberships are those of the points with several labels, by
     * (point, row). */
    int32_t classes;
    const ibc_membership *memberships;
    int64_t membership_count;
} ibc_goal;

/* Local. The goal as a search of these points needs it: with their labels, without what those
 * cannot give, and with its radius in the unit of their stored rows. */
ibc_goal ibc_goal_for(const ibc_points *points, ibc_goal goal);

/* A row's list holds its neighbours, then its nearest points of another class. */
static inline int ibc_goal_list_length(const ibc_goal *goal)
{
    return goal->k + goal->other_class;
}

/* Whether a pair matters only if it has an anchor in it. */
static inline bool ibc_goal_pairs_only_anchors(const ibc_goal *goal)
{
    return goal->only_with_anchors || !(goal->closest_pairs || goal->all_pairs ||
                                        goal->class_margins || (goal->other_class && goal->k > 0));
}

static inline int64_t ibc_goal_target_width(const ibc_goal *goal)
{
    return goal->targets ? goal->targets->width : 0;
}

static inline int64_t ibc_goal_class_cells(const ibc_goal *goal)
{
    return goal->class_margins ? (int64_t)goal->classes * goal->classes : 0;
}

/* Which of some ascending rows this one is, or -1. */
int64_t ibc_place_among(const int64_t *rows, int64_t count, int64_t row);

/* The labels of one point. Iterate with ibc_carried_row and ibc_carried_label. */
typedef struct {
    int64_t point;
    int32_t label;
    const ibc_membership *memberships; /* NULL for a point with one label */
    int64_t count;
} ibc_carried;

/* A point's label for the search: that of its own row, or IBC_LABEL_MIXED. */
int32_t ibc_goal_label(const ibc_goal *goal, int64_t point, int32_t row_label);

/* `label` is from ibc_goal_label. */
ibc_carried ibc_goal_carried(const ibc_goal *goal, int64_t point, int32_t label);

static inline int64_t ibc_carried_row(const ibc_carried *carried, int64_t index)
{
    return carried->memberships ? carried->memberships[index].row : carried->point;
}

static inline int32_t ibc_carried_label(const ibc_carried *carried, int64_t index)
{
    return carried->memberships ? (int32_t)carried->memberships[index].label : carried->label;
}

#endif
