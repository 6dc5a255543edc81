/* What a search looks for, and what it must know of every row to do so. */
#ifndef IBC_DATASET_GOAL_H
#define IBC_DATASET_GOAL_H

#include <stdbool.h>
#include <stdint.h>

enum { IBC_LABEL_MIXED = -1 }; /* of a point or a set of points that carries several labels */

/* One of the labels that a point carries, and the point's lowest row with it. */
typedef struct {
    int64_t point, row;
} ibc_membership;

typedef struct {
    int k;
    int closest_pairs;
    bool other_class;
    bool class_margins;

    /* Indexed by row. */
    const uint8_t *anchors;     /* may be NULL */
    const int64_t *repeat_gaps; /* 0 for the lowest of equal rows, which stands for them all */
    const int32_t *labels;      /* may be NULL */
    int32_t classes;

    /* For the points with several labels alone, by (point, row). */
    const ibc_membership *memberships;
    int64_t membership_count;
} ibc_goal;

/* A row's list holds its neighbours, then its nearest point of another class. */
static inline int ibc_goal_list_length(const ibc_goal *goal)
{
    return goal->k + goal->other_class;
}

static inline bool ibc_goal_wants_neighbors(const ibc_goal *goal, int64_t row)
{
    return goal->k > 0 && (!goal->anchors || goal->anchors[row]);
}

static inline bool ibc_labels_differ(int32_t a, int32_t b)
{
    return a != b || a == IBC_LABEL_MIXED;
}

/* The labels of one point. Iterate with ibc_carried_row. */
typedef struct {
    int64_t point;
    const ibc_membership *memberships; /* NULL for a point with one label */
    int64_t count;
} ibc_carried;

ibc_carried ibc_goal_carried(const ibc_goal *goal, int64_t point);

static inline int64_t ibc_carried_row(const ibc_carried *carried, int64_t index)
{
    return carried->memberships ? carried->memberships[index].row : carried->point;
}

/* A point's label, IBC_LABEL_MIXED, or 0 where the data have no labels. */
int32_t ibc_goal_label(const ibc_goal *goal, int64_t point);

#endif
