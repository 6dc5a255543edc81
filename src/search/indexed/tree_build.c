#include "search/indexed/tree.h"

enum { FAN = IBC_BUCKET_LEAVES, HEAD_BYTES = (sizeof(ibc_tree) + 63) / 64 * 64 };

static int64_t most_nodes(int64_t points)
{
    return points / ((int64_t)IBC_LEAF_ROWS * (FAN - 1)) + (int64_t)2 * IBC_TREE_MAX_LEVELS;
}

int64_t ibc_tree_bytes(const ibc_plan *plan, int64_t capacity)
{
    return HEAD_BYTES + most_nodes(capacity) * FAN *
                            (int64_t)(sizeof(float) * 2 * plan->frame.axes + sizeof(int32_t));
}

/* Widens `ends` to hold `count` values, or the boxes whose ends those are. */
static void take_in(const float *lows, const float *highs, int count, float *ends)
{
    float low = ends[0], high = ends[1];
#pragma omp simd reduction(min : low) reduction(max : high)
    for (int i = 0; i < count; i++) {
        low = lows[i] < low ? lows[i] : low;
        high = highs[i] > high ? highs[i] : high;
    }
    ends[0] = low;
    ends[1] = high;
}

static void allow_for_rounding(const ibc_plan *plan, float *ends)
{
    ends[0] -= ibc_column_error(plan, ends[0]);
    ends[1] += ibc_column_error(plan, ends[1]);
}

void ibc_tree_bound_bucket(const ibc_plan *plan, const ibc_block *block, int64_t first, int count,
                           ibc_bounds *bounds)
{
    bounds->axes = plan->frame.axes;
    for (int64_t axis = 0; axis < bounds->axes; axis++) {
        float *ends = bounds->ends[axis];
        ends[0] = INFINITY;
        ends[1] = -INFINITY;
        for (int64_t start = first; start < first + count; start += IBC_LEAF_ROWS) {
            const float *values =
                ibc_leaf_coordinates(block, start / IBC_LEAF_ROWS) + axis * IBC_LEAF_ROWS;
            take_in(values, values, IBC_LEAF_ROWS, ends);
        }
        allow_for_rounding(plan, ends);
    }
    double longest = 0;
    for (int64_t at = first; at < first + count; at++)
        longest = fmax(longest, ibc_centered_length(&plan->frame, ibc_block_values(block, at)));
    bounds->slack = (float)(longest * ibc_tree_error(plan));
}

static void bound_child(ibc_tree *tree, int level, int64_t child)
{
    int count = ibc_tree_count_inside(tree, level, child);
    const float *inside = level == 0 ? ibc_leaf_coordinates(tree->block, child)
                                     : ibc_tree_boxes(tree, level - 1, child);
    float *box = ibc_tree_boxes(tree, level, child / FAN) + child % FAN;
    for (int axis = 0; axis < tree->axes; axis++, box += (ptrdiff_t)2 * FAN) {
        float ends[2] = {INFINITY, -INFINITY};
        take_in(inside, level == 0 ? inside : inside + FAN, count, ends);
        if (level == 0)
            allow_for_rounding(tree->block->format->plan, ends);
        box[0] = ends[0];
        box[FAN] = ends[1];
        inside += level == 0 ? IBC_LEAF_ROWS : 2 * FAN;
    }
    const int32_t *labels = level == 0 ? tree->block->labels + child * IBC_LEAF_ROWS
                                       : ibc_tree_labels(tree, level - 1, child);
    int32_t label = labels[0];
    for (int i = 1; i < count; i++)
        label = ibc_labels_together(label, labels[i]);
    ibc_tree_labels(tree, level, child / FAN)[child % FAN] = label;
}

void ibc_tree_build(const ibc_plan *plan, ibc_block *block, void *index)
{
    ibc_tree *tree = index;
    *tree = (ibc_tree){.block = block, .axes = plan->frame.axes};
    tree->boxes = (float *)((char *)index + HEAD_BYTES);
    tree->labels =
        (int32_t *)(tree->boxes + most_nodes(block->header->count) * tree->axes * 2 * FAN);
    int64_t children = ibc_divide_up(block->header->count, IBC_LEAF_ROWS), nodes = 0;
    do {
        int level = tree->levels++;
        tree->children[level] = children;
        tree->first_nodes[level] = nodes;
        for (int64_t child = 0; child < children; child++)
            bound_child(tree, level, child);
        children = ibc_divide_up(children, FAN);
        nodes += children;
    } while (children > 1);
}
