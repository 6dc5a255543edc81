/* The network simplex method on a complete bipartite graph, in integers.
 *
 * A basis is a spanning tree, rooted at a column. Most rows are its leaves, so rows store neither
 * potential nor depth and leaves are kept out of the lists of children: a pivot then costs
 * O(columns) however many rows there are. Supplies are perturbed so that no flow in a tree is ever
 * 0. Every pivot therefore lowers the cost, and ties cannot make the method cycle. */
#include "estimate/transport.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { NONE = -1, MAX_NODES = 1 << 30 };

typedef struct {
    int64_t flow; /* on the arc to the parent */
    int32_t parent;
    int32_t first_child;
    int32_t next_sibling;
    int32_t previous_sibling;
    int32_t depth; /* of columns only */
    bool listed;   /* among its parent's children */
} tree_node;

/* Nodes are numbered columns first, then rows. */
typedef struct {
    const ibc_cost *costs;
    int64_t row_step; /* only every so many rows of the costs are in use */
    int32_t rows;
    int32_t columns;
    int32_t root;
    int64_t grain; /* the flow that stands for mass 1 / (rows x columns) */
    tree_node *nodes;
    int64_t *potentials; /* of the columns */
    int64_t *room;       /* what each column has yet to receive, while the first tree is made */
} basis;

typedef struct {
    int32_t row;
    int32_t column;
    int64_t reduced_cost;
} priced_arc;

static bool is_row(const basis *tree, int32_t node)
{
    return node >= tree->columns;
}

static const ibc_cost *costs_from(const basis *tree, int32_t row)
{
    return tree->costs + (row - tree->columns) * tree->row_step * tree->columns;
}

static int64_t row_potential(const basis *tree, int32_t row)
{
    int32_t column = tree->nodes[row].parent;
    return costs_from(tree, row)[column].whole - tree->potentials[column];
}

static int32_t depth_of(const basis *tree, int32_t node)
{
    const tree_node *nodes = tree->nodes;
    return is_row(tree, node) ? nodes[nodes[node].parent].depth + 1 : nodes[node].depth;
}

static void enlist(basis *tree, int32_t node)
{
    tree_node *self = &tree->nodes[node];
    if (self->listed || self->parent == NONE || (is_row(tree, node) && self->first_child == NONE))
        return;
    tree_node *parent = &tree->nodes[self->parent];
    self->previous_sibling = NONE;
    self->next_sibling = parent->first_child;
    if (parent->first_child != NONE)
        tree->nodes[parent->first_child].previous_sibling = node;
    parent->first_child = node;
    self->listed = true;
}

static void unlist(basis *tree, int32_t node)
{
    tree_node *self = &tree->nodes[node];
    if (!self->listed)
        return;
    if (self->previous_sibling != NONE)
        tree->nodes[self->previous_sibling].next_sibling = self->next_sibling;
    else
        tree->nodes[self->parent].first_child = self->next_sibling;
    if (self->next_sibling != NONE)
        tree->nodes[self->next_sibling].previous_sibling = self->previous_sibling;
    self->listed = false;
}

static void set_parent(basis *tree, int32_t node, int32_t parent, int64_t flow)
{
    int32_t former = tree->nodes[node].parent;
    unlist(tree, node);
    if (is_row(tree, former) && tree->nodes[former].first_child == NONE)
        unlist(tree, former);
    tree->nodes[node].parent = parent;
    tree->nodes[node].flow = flow;
    enlist(tree, node);
    enlist(tree, parent);
}

/* The listed node after `node` in a walk, parents first, of the subtree under `top`. */
static int32_t next_under(const basis *tree, int32_t top, int32_t node)
{
    const tree_node *nodes = tree->nodes;
    if (nodes[node].first_child != NONE)
        return nodes[node].first_child;
    while (node != top && nodes[node].next_sibling == NONE)
        node = nodes[node].parent;
    return node == top ? NONE : nodes[node].next_sibling;
}

static void shift_subtree(basis *tree, int32_t top, int64_t shift)
{
    for (int32_t node = top; node != NONE; node = next_under(tree, top, node)) {
        if (is_row(tree, node))
            continue;
        tree->potentials[node] += shift;
        tree->nodes[node].depth = depth_of(tree, tree->nodes[node].parent) + 1;
    }
}

/* Ships one row's supply to the columns with room that the potentials make cheapest. Each shipment
 * uses up either the row or the column, which becomes the other's child. */
static void ship_greedily(basis *tree, int32_t row)
{
    int64_t *room = tree->room;
    const ibc_cost *costs = costs_from(tree, row);
    int64_t supply = tree->grain * tree->columns + 1;
    for (;;) {
        int32_t best = 0;
        int64_t least = INT64_MAX;
        for (int32_t column = 0; column < tree->columns; column++) {
            int64_t cost = costs[column].whole - tree->potentials[column];
            if (cost < least && room[column] > 0) {
                least = cost;
                best = column;
            }
        }
        if (supply <= room[best]) {
            set_parent(tree, row, best, supply);
            room[best] -= supply;
            tree->root = best;
            return;
        }
        set_parent(tree, best, row, room[best]);
        supply -= room[best];
        room[best] = 0;
    }
}

static void start_basis(basis *tree)
{
    for (int32_t node = 0; node < tree->rows + tree->columns; node++)
        tree->nodes[node] = (tree_node){.parent = NONE, .first_child = NONE};

    /* Each row supplies one unit too many, and column 0 takes them all. */
    tree->grain = 2 * (int64_t)tree->rows + 1;
    for (int32_t column = 0; column < tree->columns; column++)
        tree->room[column] = tree->grain * tree->rows + (column == 0 ? tree->rows : 0);
    for (int32_t row = 0; row < tree->rows; row++)
        ship_greedily(tree, tree->columns + row);

    tree->potentials[tree->root] = 0;
    for (int32_t node = tree->root; node != NONE; node = next_under(tree, tree->root, node)) {
        if (is_row(tree, node) || node == tree->root)
            continue;
        int32_t row = tree->nodes[node].parent;
        tree->potentials[node] = costs_from(tree, row)[node].whole - row_potential(tree, row);
        tree->nodes[node].depth = depth_of(tree, row) + 1;
    }
}

/* Replaces `best` if the row has an arc of lower reduced cost. */
static void price_row(const basis *tree, int32_t row, priced_arc *best)
{
    const ibc_cost *costs = costs_from(tree, row);
    const int64_t *potentials = tree->potentials;
    int64_t potential = row_potential(tree, row);
    int64_t least = best->reduced_cost + potential;
    for (int32_t column = 0, columns = tree->columns; column < columns; column++) {
        if (__builtin_expect(costs[column].whole - potentials[column] < least, 0)) {
            least = costs[column].whole - potentials[column];
            *best = (priced_arc){row, column, least - potential};
        }
    }
}

/* The cycle that an arc closes: two paths up the tree, from its row and from its column. */
typedef struct {
    int32_t apex;
    int32_t leaving; /* the node whose arc to its parent empties first */
    bool leaves_above_row;
} cycle;

static cycle find_cycle(const basis *tree, priced_arc entering)
{
    const tree_node *nodes = tree->nodes;
    int32_t ends[2] = {entering.column, entering.row};
    int32_t depths[2] = {depth_of(tree, ends[0]), depth_of(tree, ends[1])};
    cycle found = {.leaving = entering.row, .leaves_above_row = true};
    int64_t least = INT64_MAX;
    while (ends[0] != ends[1]) {
        bool above_row = depths[1] > depths[0];
        int32_t node = ends[above_row];
        if (is_row(tree, node) == above_row && nodes[node].flow < least) {
            least = nodes[node].flow;
            found.leaving = node;
            found.leaves_above_row = above_row;
        }
        ends[above_row] = nodes[node].parent;
        depths[above_row]--;
    }
    found.apex = ends[0];
    return found;
}

static void pivot(basis *tree, priced_arc entering)
{
    tree_node *nodes = tree->nodes;
    cycle found = find_cycle(tree, entering);
    int64_t flow = nodes[found.leaving].flow;
    for (int32_t node = entering.row; node != found.apex; node = nodes[node].parent)
        nodes[node].flow += is_row(tree, node) ? -flow : flow;
    for (int32_t node = entering.column; node != found.apex; node = nodes[node].parent)
        nodes[node].flow += is_row(tree, node) ? flow : -flow;

    /* The part cut off hangs from the new arc, so the path up to the cut turns over. */
    int32_t top = found.leaves_above_row ? entering.row : entering.column;
    int32_t parent = found.leaves_above_row ? entering.column : entering.row;
    for (int32_t node = top; parent != found.leaving;) {
        tree_node before = nodes[node];
        set_parent(tree, node, parent, flow);
        parent = node;
        node = before.parent;
        flow = before.flow;
    }
    shift_subtree(tree, top,
                  found.leaves_above_row ? -entering.reduced_cost : entering.reduced_cost);
}

/* Takes the best arc of each few rows in turn, until a whole round finds none. */
static void improve_basis(basis *tree)
{
    enum { ROWS_PER_PIVOT = 3 };
    const ibc_stop *stop = ibc_stop_flag();
    int32_t row = 0;
    for (int64_t rows_since_pivot = 0; rows_since_pivot < tree->rows && !*stop;) {
        priced_arc best = {NONE, NONE, 0};
        for (int i = 0; i < ROWS_PER_PIVOT; i++) {
            price_row(tree, tree->columns + row, &best);
            row = row + 1 < tree->rows ? row + 1 : 0;
        }
        rows_since_pivot += ROWS_PER_PIVOT;
        if (best.row != NONE) {
            pivot(tree, best);
            rows_since_pivot = 0;
        }
    }
}

/* Where rows far outnumber columns, the potentials of a solution on a fraction of the rows give
 * a first tree that is nearly optimal. */
static void solve_coarse_to_fine(basis *tree, int64_t rows)
{
    enum { THINNING = 3, LEAST_ROWS_PER_COLUMN = 2 };
    tree->row_step = 1;
    while (rows / (tree->row_step * THINNING) >= LEAST_ROWS_PER_COLUMN * (int64_t)tree->columns)
        tree->row_step *= THINNING;
    for (;; tree->row_step /= THINNING) {
        tree->rows = (int32_t)ibc_divide_up(rows, tree->row_step);
        start_basis(tree);
        improve_basis(tree);
        if (tree->row_step == 1)
            return;
    }
}

/* The perturbation is under half a grain on every arc, so rounding takes it out again. */
static double mean_whole_cost(const basis *tree)
{
    __extension__ __int128 total = 0;
    for (int32_t node = 0; node < tree->rows + tree->columns; node++) {
        if (node == tree->root)
            continue;
        int32_t parent = tree->nodes[node].parent;
        ibc_cost cost =
            is_row(tree, node) ? costs_from(tree, node)[parent] : costs_from(tree, parent)[node];
        int64_t grains = (tree->nodes[node].flow + tree->rows) / tree->grain;
        total += __extension__(__int128) grains * cost.whole;
    }
    return (double)total / ((double)tree->rows * tree->columns);
}

/* Multiplies by the largest power of two at which no sum along a path of the tree can overflow. */
static ibc_status make_costs_whole(ibc_cost *costs, int64_t rows, int64_t columns, int *exponent)
{
    double largest = 0;
    for (int64_t i = 0; i < rows * columns; i++) {
        if (!isfinite(costs[i].real))
            return IBC_FAIL(IBC_ERROR_INPUT, "a distance between two points is too large for a "
                                             "double; divide the data by a constant");
        largest = costs[i].real > largest ? costs[i].real : largest;
    }
    int cost_bits = 0;
    int path_bits = 0;
    (void)frexp(largest, &cost_bits);
    (void)frexp((double)columns, &path_bits);
    *exponent = 60 - path_bits - cost_bits;
    /* In two factors, as tiny costs need a power beyond a double. */
    double first = ldexp(1, *exponent / 2);
    double second = ldexp(1, *exponent - *exponent / 2);
    for (int64_t i = 0; i < rows * columns; i++)
        costs[i].whole = (int64_t)(costs[i].real * first * second);
    return IBC_OK;
}

ibc_status ibc_transport_solve(ibc_cost *costs, int64_t rows, int64_t columns, double *mean_cost)
{
    if (rows < 1 || columns < 1 || rows + columns > MAX_NODES)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "transport needs two sets that are not empty, of at most %d points in all",
                        MAX_NODES);
    int exponent = 0;
    IBC_TRY(make_costs_whole(costs, rows, columns, &exponent));

    basis tree = {.costs = costs,
                  .columns = (int32_t)columns,
                  .nodes = ibc_allocate(rows + columns, sizeof(tree_node)),
                  .potentials = ibc_allocate(columns, sizeof(int64_t)),
                  .room = ibc_allocate(columns, sizeof(int64_t))};
    ibc_status status = tree.nodes && tree.potentials && tree.room ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        solve_coarse_to_fine(&tree, rows);
        *mean_cost = ldexp(mean_whole_cost(&tree), -exponent);
        status = ibc_check_stop();
    }
    free(tree.nodes);
    free(tree.potentials);
    free(tree.room);
    return status;
}
