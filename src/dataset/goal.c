#include "dataset/goal.h"

#include "base/sort.h"
#include "dataset/shard.h"

#include <stddef.h>

ibc_goal ibc_goal_for(const ibc_points *points, ibc_goal goal)
{
    const ibc_categories *labels = &points->source->labels;
    if (!(labels->codes && labels->count > 1) && !goal.targets)
        goal.closest_pairs = 0;
    goal.class_margins &= labels->codes != NULL;
    goal.radius /= points->shard->conversion.unit;
    goal.classes = labels->count;
    goal.memberships = points->shard->memberships;
    goal.membership_count = points->shard->membership_count;
    return goal;
}

int64_t ibc_place_among(const int64_t *rows, int64_t count, int64_t row)
{
    int64_t place = ibc_count_below(rows, sizeof *rows, count, row);
    return place < count && rows[place] == row ? place : -1;
}

static int64_t first_at_least(const ibc_goal *goal, int64_t point)
{
    return ibc_count_below(goal->memberships, sizeof(ibc_membership), goal->membership_count,
                           point);
}

int32_t ibc_goal_label(const ibc_goal *goal, int64_t point, int32_t row_label)
{
    int64_t first = first_at_least(goal, point);
    bool is_mixed = first < goal->membership_count && goal->memberships[first].point == point;
    return is_mixed ? IBC_LABEL_MIXED : row_label;
}

ibc_carried ibc_goal_carried(const ibc_goal *goal, int64_t point, int32_t label)
{
    if (label != IBC_LABEL_MIXED)
        return (ibc_carried){point, label, NULL, 1};
    int64_t first = first_at_least(goal, point);
    return (ibc_carried){point, label, goal->memberships + first,
                         first_at_least(goal, point + 1) - first};
}
