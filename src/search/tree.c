#include "search/tree.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "search/encode.h"

#include <math.h>
#include <stdlib.h>

enum { FAN = IBC_CLUSTER_LEAVES };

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

static float *node_boxes(const ibc_tree *tree, int level, int64_t node)
{
    return tree->boxes + (tree->first_nodes[level] + node) * tree->axes * 2 * FAN;
}

static int32_t *node_labels(const ibc_tree *tree, int level, int64_t node)
{
    return tree->labels + (tree->first_nodes[level] + node) * FAN;
}

static const float *leaf_coordinates(const ibc_block *block, int axes, int64_t leaf)
{
    return block->coordinates + leaf * IBC_LEAF_ROWS * axes;
}

/* How many points or boxes lie inside a child. */
static int count_inside(const ibc_tree *tree, int level, int64_t child)
{
    if (level == 0)
        return (int)ibc_min(IBC_LEAF_ROWS, tree->block->header->count - child * IBC_LEAF_ROWS);
    return (int)ibc_min(FAN, tree->children[level - 1] - child * FAN);
}

static void bound_child(ibc_tree *tree, int level, int64_t child)
{
    int count = count_inside(tree, level, child);
    const float *inside = level == 0 ? leaf_coordinates(tree->block, tree->axes, child)
                                     : node_boxes(tree, level - 1, child);
    float *box = node_boxes(tree, level, child / FAN) + child % FAN;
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
                                       : node_labels(tree, level - 1, child);
    int32_t label = labels[0];
    for (int i = 1; i < count; i++)
        label = labels[i] == label ? label : IBC_LABEL_MIXED;
    node_labels(tree, level, child / FAN)[child % FAN] = label;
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

typedef struct {
    const ibc_tree *tree;
    ibc_worker *worker;
    ibc_point point;
    int32_t label;
    float coordinates[IBC_TREE_MAX_AXES];
    float stretch, slack;
    /* Squared distances between coordinates: for the point's own label, and for any. */
    float own_limit, limit;
    int64_t own_leaf; /* already searched, or -1 */
} query;

/* A point within reach is barely longer than this one, so its slack is barely larger. */
static float limit_of(const query *q, float reach)
{
    float limit = reach * q->stretch + 2 * q->slack;
    return reach < 0 ? IBC_NO_REACH : limit * limit * (1 + 0x1p-16F);
}

static void read_limits(query *q)
{
    const ibc_findings *findings = q->worker->findings;
    const ibc_block *block = q->point.block;
    float reach = ibc_reach_load(&block->reaches[q->point.position]);
    q->own_limit = limit_of(q, reach);
    reach = ibc_wider(reach, ibc_reach_load(&findings->pair_reach));
    if (block->other_reaches)
        reach = ibc_wider(reach, ibc_reach_load(&block->other_reaches[q->point.position]));
    if (findings->goal->class_margins)
        reach = ibc_wider(reach, ibc_class_reach(findings, q->point, NULL, 0));
    q->limit = limit_of(q, reach);
}

static bool may_matter(const query *q, float squared, const int32_t *label)
{
    return squared <= q->own_limit || (squared <= q->limit && ibc_labels_differ(q->label, *label));
}

/* The nearest of the flagged values, whose flag it clears. */
static int take_nearest(const float *squares, uint32_t *flags)
{
    int nearest = __builtin_ctz(*flags);
    for (uint32_t rest = *flags & (*flags - 1); rest; rest &= rest - 1) {
        int next = __builtin_ctz(rest);
        nearest = squares[next] < squares[nearest] ? next : nearest;
    }
    *flags ^= 1U << nearest;
    return nearest;
}

static void settle(query *q, ibc_point other)
{
    const ibc_plan *plan = q->worker->plan;
    ibc_entry distance =
        ibc_stored_distance(&plan->storage, plan->kernel->routines,
                            ibc_block_values(q->point.block, plan, q->point.position),
                            ibc_block_values(other.block, plan, other.position));
    q->worker->tally.settled++;
    ibc_offer_neighbor(q->worker->findings, q->point, other, distance);
    if (ibc_labels_differ(q->label, other.block->labels[other.position]))
        ibc_offer_pair(q->worker->findings, q->point, other, distance);
    read_limits(q);
}

static void search_leaf(query *q, int64_t leaf)
{
    const ibc_tree *tree = q->tree;
    float squares[IBC_LEAF_ROWS];
    uint32_t flags = q->worker->plan->kernel->routines->leaf_distances(
        q->coordinates, leaf_coordinates(tree->block, tree->axes, leaf), tree->axes, q->limit,
        squares);
    q->worker->tally.scanned += IBC_LEAF_ROWS;
    flags &= UINT32_MAX >> (IBC_LEAF_ROWS - count_inside(tree, 0, leaf));
    if (leaf == q->own_leaf)
        flags &= ~(1U << q->point.position % IBC_LEAF_ROWS);
    while (flags) {
        int nearest = take_nearest(squares, &flags);
        int64_t position = leaf * IBC_LEAF_ROWS + nearest;
        if (squares[nearest] > q->limit)
            break;
        q->worker->tally.candidates++;
        if (may_matter(q, squares[nearest], &tree->block->labels[position]))
            settle(q, (ibc_point){tree->block, position});
    }
}

// NOLINTNEXTLINE(misc-no-recursion): it goes down one of at most ten levels each time
static void search_node(query *q, int level, int64_t node)
{
    const ibc_tree *tree = q->tree;
    float gaps[FAN];
    uint32_t flags = q->worker->plan->kernel->routines->node_gaps(
        q->coordinates, node_boxes(tree, level, node), tree->axes, q->limit, gaps);
    flags &= (1U << count_inside(tree, level + 1, node)) - 1;
    while (flags) {
        int nearest = take_nearest(gaps, &flags);
        int64_t child = node * FAN + nearest;
        if (!may_matter(q, gaps[nearest], &node_labels(tree, level, node)[nearest]))
            continue;
        if (level > 0)
            search_node(q, level - 1, child);
        else if (child != q->own_leaf)
            search_leaf(q, child);
    }
}

void ibc_tree_serve(const ibc_tree *tree, ibc_worker *worker, ibc_block *block, int64_t cluster)
{
    query q = {.tree = tree, .worker = worker};
    q.stretch = (float)(1 + 0x1p-20 + 2 * ibc_projection_error(worker->plan, tree->axes));
    int64_t first = cluster * IBC_CLUSTER_ROWS;
    for (int64_t at = first; at < ibc_min(first + IBC_CLUSTER_ROWS, block->header->count); at++) {
        const float *leaf = leaf_coordinates(block, tree->axes, at / IBC_LEAF_ROWS);
        for (int64_t axis = 0; axis < tree->axes; axis++)
            q.coordinates[axis] = leaf[axis * IBC_LEAF_ROWS + at % IBC_LEAF_ROWS];
        q.point = (ibc_point){block, at};
        q.label = block->labels[at];
        q.slack = block->slacks[at];
        q.own_leaf = block == tree->block ? at / IBC_LEAF_ROWS : -1;
        read_limits(&q);
        if (q.own_leaf >= 0)
            search_leaf(&q, q.own_leaf);
        search_node(&q, tree->levels - 1, 0);
    }
}
