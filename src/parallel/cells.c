/* All the nodes of one level of a k-d tree are cut at once. No point moves: the ranks add up counts
 * of the points' keys, a few bits at a time, until each node's cut is known. */
#include "parallel/cells.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DIGIT_BITS = 11, LEAST_DIGIT_BITS = 4 };

typedef struct {
    int axis;
    uint64_t cut;   /* its leading bits so far; keys below it go to the first child */
    int64_t wanted; /* how many of the keys with those bits must go there too */
} node;

typedef struct {
    const ibc_team *team;
    const ibc_placed_points *points;
    int32_t *nodes_of; /* each point's */
    uint64_t *keys;
    node *nodes;
    int64_t node_count;
    double *moments; /* for each node: a count, then each axis's sum and sum of squares */
    int64_t *counts; /* for each node and digit */
} cutting;

static void choose_axes(const cutting *c)
{
    int64_t axes = c->points->axes, width = 1 + 2 * axes;
    memset(c->moments, 0, (size_t)(c->node_count * width) * sizeof *c->moments);
    for (int64_t i = 0; i < c->points->count; i++) {
        double *moments = c->moments + c->nodes_of[i] * width;
        moments[0]++;
        for (int64_t axis = 0; axis < axes; axis++) {
            double value = c->points->coordinates[i * axes + axis];
            moments[1 + axis] += value;
            moments[1 + axes + axis] += value * value;
        }
    }
    ibc_reduce_reals(c->team, c->moments, c->node_count * width, IBC_SUM);
    for (int64_t n = 0; n < c->node_count; n++) {
        const double *moments = c->moments + n * width;
        double widest = 0;
        for (int axis = 0; axis < axes; axis++) {
            double sum = moments[1 + axis],
                   spread = moments[0] * moments[1 + axes + axis] - sum * sum;
            if (spread > widest) {
                widest = spread;
                c->nodes[n].axis = axis;
            }
        }
    }
}

static uint64_t key_of(float coordinate, int64_t number)
{
    uint32_t bits = 0;
    memcpy(&bits, &coordinate, sizeof bits);
    bits = bits >> 31 ? ~bits : bits | 1U << 31;
    return (uint64_t)bits << 32 | (uint32_t)number;
}

/* Finds the `bits` bits of each cut that lie above `shift`. False when every cut is known. */
static bool refine_cuts(const cutting *c, int shift, int bits)
{
    memset(c->counts, 0, (size_t)(c->node_count << bits) * sizeof *c->counts);
    for (int64_t i = 0; i < c->points->count; i++) {
        int64_t n = c->nodes_of[i];
        uint64_t digit = (c->keys[i] ^ c->nodes[n].cut) >> shift;
        if (digit >> bits == 0)
            c->counts[(n << bits) + (int64_t)digit]++;
    }
    ibc_reduce_integers(c->team, c->counts, c->node_count << bits, IBC_SUM);
    bool is_open = false;
    for (int64_t n = 0; n < c->node_count; n++) {
        node *at = &c->nodes[n];
        const int64_t *counts = c->counts + (n << bits);
        uint64_t digit = 0;
        while (at->wanted > 0 && digit + 1 < 1U << bits && counts[digit] <= at->wanted)
            at->wanted -= counts[digit++];
        at->cut |= digit << shift;
        is_open |= at->wanted > 0;
    }
    return is_open;
}

static void cut_level(const cutting *c, int level)
{
    const ibc_placed_points *points = c->points;
    choose_axes(c);
    for (int64_t i = 0; i < points->count; i++)
        c->keys[i] = key_of(points->coordinates[i * points->axes + c->nodes[c->nodes_of[i]].axis],
                            points->numbers[i]);
    int shift = 64, bits = (int)ibc_max(LEAST_DIGIT_BITS, MOST_DIGIT_BITS - level);
    do {
        bits = (int)ibc_min(bits, shift);
        shift -= bits;
    } while (refine_cuts(c, shift, bits) && shift > 0);
    for (int64_t i = 0; i < points->count; i++)
        c->nodes_of[i] = 2 * c->nodes_of[i] + (c->keys[i] >= c->nodes[c->nodes_of[i]].cut);
}

/* Node n of a level holds the cells from n x cell_count / 2^level on. */
static void cut_levels(cutting *c, const int64_t *starts, int64_t cell_count, int levels)
{
    memset(c->nodes_of, 0, (size_t)c->points->count * sizeof *c->nodes_of);
    for (int level = 0; level < levels; level++) {
        c->node_count = (int64_t)1 << level;
        for (int64_t n = 0; n < c->node_count; n++)
            c->nodes[n] = (node){.wanted = starts[(2 * n + 1) * cell_count >> (level + 1)] -
                                           starts[n * cell_count >> level]};
        cut_level(c, level);
    }
    for (int64_t i = 0; i < c->points->count; i++)
        c->nodes_of[i] = (int32_t)(c->nodes_of[i] * cell_count >> levels);
}

ibc_status ibc_cut_into_cells(const ibc_team *team, const ibc_placed_points *points,
                              const int64_t *starts, int64_t cell_count, int32_t *cells)
{
    int levels = 0;
    while ((int64_t)1 << levels < cell_count)
        levels++;
    cutting c = {.team = team,
                 .points = points,
                 .nodes_of = cells,
                 .keys = ibc_allocate_bulk(points->count, sizeof *c.keys),
                 .nodes = ibc_allocate(cell_count, sizeof *c.nodes),
                 .moments = ibc_allocate(cell_count * (1 + 2 * points->axes), sizeof *c.moments),
                 .counts =
                     ibc_allocate(ibc_max(cell_count << LEAST_DIGIT_BITS, 1 << MOST_DIGIT_BITS),
                                  sizeof *c.counts)};
    ibc_status status =
        ibc_agree(team, c.keys && c.nodes && c.moments && c.counts ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        cut_levels(&c, starts, cell_count, levels);
    free(c.keys);
    free(c.nodes);
    free(c.moments);
    free(c.counts);
    return status;
}
