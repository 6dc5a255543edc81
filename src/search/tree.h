/* A tree of boxes over a block's leaves, for data with few dimensions. */
#ifndef IBC_SEARCH_TREE_H
#define IBC_SEARCH_TREE_H

#include "search/worker.h"

enum { IBC_TREE_MAX_LEVELS = 10 };

/* A node holds the boxes and labels of eight children. Level 0's children are the leaves. */
typedef struct {
    ibc_block *block;
    int axes, levels;
    int64_t children[IBC_TREE_MAX_LEVELS]; /* on each level, in all */
    int64_t first_nodes[IBC_TREE_MAX_LEVELS];
    float *boxes;    /* [node][axis][low, high][child] */
    int32_t *labels; /* [node][child] */
} ibc_tree;

ibc_status ibc_tree_allocate(ibc_tree *tree, const ibc_plan *plan, int64_t capacity);
void ibc_tree_release(ibc_tree *tree);
void ibc_tree_build(ibc_tree *tree, ibc_block *block);

/* Finds in the tree all that the points of one cluster seek. */
void ibc_tree_serve(const ibc_tree *tree, ibc_worker *worker, ibc_block *block, int64_t cluster);

#endif
