/* A tree of boxes over a block's leaves, for data with few dimensions. */
#ifndef IBC_SEARCH_INDEXED_TREE_H
#define IBC_SEARCH_INDEXED_TREE_H

#include "frame/projection.h"
#include "search/core/filter.h"
#include "search/ranks/layout.h"

enum { IBC_TREE_MAX_AXES = 32, IBC_TREE_MAX_LEVELS = 10 };

/* A node holds the boxes and labels of eight children. Level 0's children are the leaves. */
typedef struct {
    ibc_block *block;
    int axes, levels;
    int64_t children[IBC_TREE_MAX_LEVELS]; /* on each level, in all */
    int64_t first_nodes[IBC_TREE_MAX_LEVELS];
    float *boxes;    /* [node][axis][low, high][child] */
    int32_t *labels; /* [node][child] */
} ibc_tree;

/* The index is a tree, and after it its arrays. */
int64_t ibc_tree_bytes(const ibc_plan *plan, int64_t capacity);
void ibc_tree_build(const ibc_plan *plan, ibc_block *block, void *index);

static inline float *ibc_tree_boxes(const ibc_tree *tree, int level, int64_t node)
{
    return tree->boxes + (tree->first_nodes[level] + node) * tree->axes * 2 * IBC_BUCKET_LEAVES;
}

static inline int32_t *ibc_tree_labels(const ibc_tree *tree, int level, int64_t node)
{
    return tree->labels + (tree->first_nodes[level] + node) * IBC_BUCKET_LEAVES;
}

/* A filter that is searched by a tree keeps its coordinates as its array 0. */
static inline const float *ibc_leaf_coordinates(const ibc_block *block, int64_t leaf)
{
    return ibc_block_item(block, 0, leaf * IBC_LEAF_ROWS);
}

/* Where the axes are the columns, a coordinate is off only by its own rounding to float. That, and
 * the rounding of any coordinate near it, is covered by moving it this far. So a column of huge
 * values blurs no other. */
static inline float ibc_column_error(const ibc_plan *plan, float coordinate)
{
    return plan->frame.keeps_columns ? fabsf(coordinate) * 0x1p-21F + 0x1p-100F : 0;
}

/* The slack of all a point's coordinates together, for each unit of its centred length. */
static inline double ibc_tree_error(const ibc_plan *plan)
{
    return plan->frame.keeps_columns ? 0 : ibc_projection_error(&plan->frame, plan->frame.axes);
}

/* A filter's bound_bucket. */
void ibc_tree_bound_bucket(const ibc_plan *plan, const ibc_block *block, int64_t first, int count,
                           ibc_bounds *bounds);

/* How many points or boxes lie inside a child. */
static inline int ibc_tree_count_inside(const ibc_tree *tree, int level, int64_t child)
{
    if (level == 0)
        return (int)ibc_min(IBC_LEAF_ROWS, tree->block->header->count - child * IBC_LEAF_ROWS);
    return (int)ibc_min(IBC_BUCKET_LEAVES, tree->children[level - 1] - child * IBC_BUCKET_LEAVES);
}

/* The indexed driver's layout, in sizing.c. */
ibc_layout ibc_indexed_lay_out(const ibc_job *job);

/* Finds in the tree all that the points of one bucket seek. */
void ibc_tree_search(const void *index, ibc_worker *worker, ibc_block *block, int64_t bucket);

#endif
