#include "dataset/goal.h"

#include <stddef.h>

static int64_t first_at_least(const ibc_goal *goal, int64_t point)
{
    int64_t low = 0, high = goal->membership_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (goal->memberships[middle].point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

ibc_carried ibc_goal_carried(const ibc_goal *goal, int64_t point)
{
    int64_t first = first_at_least(goal, point);
    if (first == goal->membership_count || goal->memberships[first].point != point)
        return (ibc_carried){point, NULL, 1};
    return (ibc_carried){point, goal->memberships + first, first_at_least(goal, point + 1) - first};
}

int32_t ibc_goal_label(const ibc_goal *goal, int64_t point)
{
    if (!goal->labels)
        return 0;
    return ibc_goal_carried(goal, point).memberships ? IBC_LABEL_MIXED : goal->labels[point];
}
