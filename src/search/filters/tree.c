#include "search/filters/tree.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { FAN = IBC_BUCKET_LEAVES };

ibc_status ibc_tree_allocate(ibc_tree *tree, const ibc_plan *plan, int64_t capacity)
{
    int64_t nodes =
        capacity / ((int64_t)IBC_LEAF_ROWS * (FAN - 1)) + (int64_t)2 * IBC_TREE_MAX_LEVELS;
    tree->axes = plan->design.axes;
    tree->boxes = ibc_allocate(nodes * tree->axes * 2 * FAN, sizeof *tree->boxes);
    tree->labels = ibc_allocate(nodes * FAN, sizeof *tree->labels);
    return tree->boxes && tree->labels ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_tree_release(ibc_tree *tree)
{
    free(tree->boxes);
    free(tree->labels);
    *tree = (ibc_tree){0};
}

static void bound_child(ibc_tree *tree, int level, int64_t child)
{
    int count = ibc_tree_count_inside(tree, level, child);
    const float *inside = level == 0 ? ibc_tree_leaf(tree, tree->block, child)
                                     : ibc_tree_boxes(tree, level - 1, child);
    float *box = ibc_tree_boxes(tree, level, child / FAN) + child % FAN;
    for (int axis = 0; axis < tree->axes; axis++, box += (ptrdiff_t)2 * FAN) {
        const float *highs = level == 0 ? inside : inside + FAN;
        float low = INFINITY, high = -INFINITY;
#pragma omp simd reduction(min : low) reduction(max : high)
        for (int i = 0; i < count; i++) {
            low = inside[i] < low ? inside[i] : low;
            high = highs[i] > high ? highs[i] : high;
        }
        box[0] = low;
        box[FAN] = high;
        inside += level == 0 ? IBC_LEAF_ROWS : 2 * FAN;
    }
    const int32_t *labels = level == 0 ? tree->block->labels + child * IBC_LEAF_ROWS
                                       : ibc_tree_labels(tree, level - 1, child);
    int32_t label = labels[0];
    for (int i = 1; i < count; i++)
        label = labels[i] == label ? label : IBC_LABEL_MIXED;
    ibc_tree_labels(tree, level, child / FAN)[child % FAN] = label;
}

void ibc_tree_build(ibc_tree *tree, ibc_block *block)
{
    tree->block = block;
    tree->levels = 0;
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
