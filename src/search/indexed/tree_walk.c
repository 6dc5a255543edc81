/* The points of a leaf walk the tree together, so that each box and leaf is fetched once for all.
 */
#include "search/indexed/tree.h"

enum { FAN = IBC_BUCKET_LEAVES };

typedef struct {
    const ibc_tree *tree;
    const ibc_routines *routines;
    ibc_worker *worker;
    ibc_block *block;
    int64_t first; /* position in the block */
    int count;
    int64_t own_leaf; /* in the tree, or -1 */

    const float *leaf;
    bool are_boxes; /* each of the points is given as a small box around it */
    float points[IBC_LEAF_ROWS][2 * IBC_TREE_MAX_AXES];
    float box[IBC_TREE_MAX_AXES][2];
    float stretch, slacks[IBC_LEAF_ROWS];
    /* Squared distances between coordinates: for a point's own label, for another, and the widest,
     * which also covers the margins between classes. */
    float own_limits[IBC_LEAF_ROWS], cross_limits[IBC_LEAF_ROWS], limits[IBC_LEAF_ROWS];
    float class_reaches[IBC_LEAF_ROWS]; /* the widest of each point's margins */
    uint32_t label_bound;               /* the points whose limit depends on the other's label */
} walk;

static uint32_t first_bits(int count)
{
    return (uint32_t)(((uint64_t)1 << count) - 1);
}

/* A point within reach is barely longer than this one, so its slack is barely larger. */
static float limit_of(const walk *p, int member, float reach)
{
    float limit = reach * p->stretch + 2 * p->slacks[member];
    return reach < 0 ? IBC_NO_REACH : limit * limit * (1 + 0x1p-16F);
}

static void read_limits(walk *p, int member)
{
    const ibc_nearest *nearest = p->worker->nearest;
    int64_t position = p->first + member;
    float own = ibc_reach_load(&p->block->reaches[position]);
    float cross = ibc_wider(own, ibc_reach_load(&nearest->pair_reach));
    if (p->block->other_reaches)
        cross = ibc_wider(cross, ibc_other_reach(nearest, p->block, position));
    float widest = ibc_wider(cross, p->class_reaches[member]);
    p->own_limits[member] = limit_of(p, member, own);
    p->cross_limits[member] = limit_of(p, member, cross);
    p->limits[member] = limit_of(p, member, widest);
    p->label_bound = (p->label_bound & ~(1U << member)) | (uint32_t)(widest > own) << member;
}

static float limit_for_label(const walk *p, int member, int32_t label)
{
    int32_t own = p->block->labels[p->first + member];
    if (!ibc_labels_differ(own, label))
        return p->own_limits[member];
    float reach = ibc_label_pair_reach(p->worker->nearest, own, label, p->class_reaches[member]);
    return ibc_wider(p->cross_limits[member], limit_of(p, member, reach));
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

static void settle(walk *p, int member, ibc_point other)
{
    const ibc_plan *plan = p->worker->plan;
    ibc_point point = {p->block, p->first + member};
    ibc_row_pair rows = ibc_lone_pair(ibc_block_values(point.block, point.position),
                                      ibc_block_values(other.block, other.position));
    ibc_list_entry distance = ibc_stored_distance(&plan->storage, p->routines, &rows);
    p->worker->tally.settled++;
    ibc_offer_neighbor(p->worker->nearest, point, other, distance);
    if (ibc_labels_differ(point.block->labels[point.position], other.block->labels[other.position]))
        ibc_offer_pair(p->worker->nearest, point, other, distance);
    read_limits(p, member);
}

static void settle_nearest_first(walk *p, int member, int64_t leaf, const float *squares,
                                 uint32_t flags)
{
    ibc_block *block = p->tree->block;
    while (flags) {
        int nearest = take_nearest(squares, &flags);
        if (squares[nearest] > p->limits[member])
            break;
        ibc_point other = {block, leaf * IBC_LEAF_ROWS + nearest};
        p->worker->tally.candidates++;
        if (squares[nearest] <= limit_for_label(p, member, block->labels[other.position]))
            settle(p, member, other);
    }
}

static void search_leaf(walk *p, int64_t leaf, uint32_t members)
{
    const ibc_tree *tree = p->tree;
    const float *coordinates = ibc_leaf_coordinates(tree->block, leaf);
    uint32_t present = first_bits(ibc_tree_count_inside(tree, 0, leaf));
    for (; members; members &= members - 1) {
        int member = __builtin_ctz(members);
        float squares[IBC_LEAF_ROWS];
        uint32_t flags =
            present & (p->are_boxes ? p->routines->leaf_gaps : p->routines->leaf_distances)(
                          p->points[member], coordinates, tree->axes, p->limits[member], squares);
        p->worker->tally.scanned += IBC_LEAF_ROWS;
        if (leaf == p->own_leaf)
            flags &= ~(1U << member);
        if (flags)
            settle_nearest_first(p, member, leaf, squares, flags);
    }
}

/* The members that may find something in a child whose points all have `label`, or are mixed. */
static uint32_t members_near(const walk *p, const float *child, int32_t label)
{
    if (label == IBC_LABEL_MIXED || !p->label_bound)
        return p->routines->leaf_near_child(p->leaf, child, p->tree->axes, p->limits);
    float limits[IBC_LEAF_ROWS];
    for (int member = 0; member < IBC_LEAF_ROWS; member++)
        limits[member] =
            p->label_bound >> member & 1 ? limit_for_label(p, member, label) : p->limits[member];
    return p->routines->leaf_near_child(p->leaf, child, p->tree->axes, limits);
}

static float widest_limit(const walk *p)
{
    float widest = IBC_NO_REACH;
#pragma omp simd reduction(max : widest)
    for (int member = 0; member < IBC_LEAF_ROWS; member++)
        widest = ibc_wider(widest, p->limits[member]);
    return widest;
}

// NOLINTNEXTLINE(misc-no-recursion): it goes down one of at most ten levels each time
static void search_node(walk *p, int level, int64_t node)
{
    const ibc_tree *tree = p->tree;
    const float *boxes = ibc_tree_boxes(tree, level, node);
    float gaps[FAN];
    uint32_t flags = p->routines->node_gaps(p->box[0], boxes, tree->axes, widest_limit(p), gaps);
    flags &= first_bits(ibc_tree_count_inside(tree, level + 1, node));
    while (flags) {
        int nearest = take_nearest(gaps, &flags);
        int64_t child = node * FAN + nearest;
        uint32_t members =
            members_near(p, boxes + nearest, ibc_tree_labels(tree, level, node)[nearest]);
        if (members && level > 0)
            search_node(p, level - 1, child);
        else if (members && child != p->own_leaf)
            search_leaf(p, child, members);
    }
}

static void take_leaf(walk *p)
{
    const ibc_plan *plan = p->worker->plan;
    const ibc_nearest *nearest = p->worker->nearest;
    double error = ibc_tree_error(plan);
    p->label_bound = 0;
    p->are_boxes = plan->frame.keeps_columns;
    p->stretch = (float)(1 + 0x1p-20 + 2 * error);
    for (int axis = 0; axis < p->tree->axes; axis++) {
        float *box = p->box[axis];
        box[0] = INFINITY;
        box[1] = -INFINITY;
        for (int member = 0; member < p->count; member++) {
            float value = p->leaf[axis * IBC_LEAF_ROWS + member];
            float *own = &p->points[member][axis << p->are_boxes];
            own[p->are_boxes] = value + ibc_column_error(plan, value);
            own[0] = value - ibc_column_error(plan, value);
            box[0] = value < box[0] ? value : box[0];
            box[1] = value > box[1] ? value : box[1];
        }
    }
    for (int member = 0; member < IBC_LEAF_ROWS; member++)
        p->own_limits[member] = p->limits[member] = IBC_NO_REACH;
    for (int member = 0; member < p->count; member++) {
        const uint8_t *values = ibc_block_values(p->block, p->first + member);
        p->slacks[member] = (float)(error * ibc_centered_length(&plan->frame, values));
        p->class_reaches[member] =
            nearest->goal->class_margins
                ? ibc_class_reach(nearest, (ibc_point){p->block, p->first + member}, NULL, 0)
                : IBC_NO_REACH;
        read_limits(p, member);
    }
}

void ibc_tree_search(const void *index, ibc_worker *worker, ibc_block *block, int64_t bucket)
{
    const ibc_tree *tree = index;
    walk p = {
        .tree = tree, .routines = worker->plan->kernel->routines, .worker = worker, .block = block};
    int64_t end = ibc_min((bucket + 1) * IBC_BUCKET_ROWS, block->header->count);
    for (p.first = bucket * IBC_BUCKET_ROWS; p.first < end; p.first += IBC_LEAF_ROWS) {
        p.count = (int)ibc_min(IBC_LEAF_ROWS, end - p.first);
        p.leaf = ibc_leaf_coordinates(block, p.first / IBC_LEAF_ROWS);
        p.own_leaf = block == tree->block ? p.first / IBC_LEAF_ROWS : -1;
        take_leaf(&p);
        if (p.own_leaf >= 0)
            search_leaf(&p, p.own_leaf, first_bits(p.count));
        search_node(&p, tree->levels - 1, 0);
    }
}
