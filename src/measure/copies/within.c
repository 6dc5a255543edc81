/* A near pair that is in neither point's list has two crowded points: ones whose lists lie wholly
 * within the distance. So those points seek the nearest crowded point of another chain, again and
 * again. Each search at least halves the chains that can still grow (Boruvka's method), and a point
 * that finds none near enough never will. */
#include "measure/copies/within.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "measure/neighbor_lists.h"
#include "measure/search.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"
#include "source/view.h"

#include <stdlib.h>

enum { MOST_LINKS_A_POINT = 8 };

typedef struct {
    ibc_chains *chains;
    double distance;
    int64_t *rows; /* this rank's crowded points, ascending */
    int64_t count;
    int64_t *found;  /* for each of those, the one that it found */
    int64_t *starts; /* of each rank's, among all the crowded points; ranks + 1 entries */
} crowd;

static bool is_near(const crowd *c, const ibc_neighbor *neighbor)
{
    return neighbor->row >= 0 &&
           neighbor->distance * c->chains->points->source->scale <= c->distance;
}

static void link_lists(crowd *c, const ibc_graph *graph)
{
    const ibc_points *points = c->chains->points;
    int length = (int)ibc_min(graph->k, MOST_LINKS_A_POINT);
    for (int64_t own = 0; own < points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_anchor_neighbors(points, graph, own);
        int near = 0;
        while (neighbors && near < length && is_near(c, &neighbors[near]))
            near++;
        ibc_chains_link(c->chains, points->first_row + own, neighbors, near);
        if (near == length)
            c->rows[c->count++] = points->first_row + own;
    }
}

static int64_t chain_of(const crowd *c, int64_t index)
{
    return c->chains->lowest[c->rows[index] - c->chains->points->first_row];
}

static bool has_several_chains(const crowd *c)
{
    int64_t extremes[2] = {INT64_MIN, INT64_MIN}; /* the greatest, and the least negated */
    for (int64_t i = 0; i < c->count; i++) {
        extremes[0] = ibc_max(extremes[0], chain_of(c, i));
        extremes[1] = ibc_max(extremes[1], -chain_of(c, i));
    }
    ibc_reduce_integers(c->chains->points->team, extremes, 2, IBC_GREATEST);
    return extremes[0] >= 0 && extremes[0] != -extremes[1];
}

/* The crowded points alone, each labelled by its chain. */
static ibc_status open_crowd(const crowd *c, ibc_source **view)
{
    const ibc_points *points = c->chains->points;
    const ibc_team *team = points->team;
    int64_t first = c->count;
    ibc_count_before(team, &first, 1);
    ibc_team_gather_all(team, &first, sizeof first, c->starts);
    c->starts[team->size] = ibc_reduce_integer(team, c->count, IBC_SUM);
    IBC_TRY(
        ibc_view_select_shard(points->source, c->rows, c->starts, team->rank, team->size, view));
    int32_t *codes = ibc_allocate(c->count, sizeof *codes);
    (*view)->labels = (ibc_categories){codes, (int32_t)points->source->rows, .first_row = first};
    for (int64_t i = 0; codes && i < c->count; i++)
        codes[i] = (int32_t)chain_of(c, i);
    return codes ? IBC_OK : IBC_ERROR_MEMORY;
}

/* Links each point to the one that it found, and keeps it in the crowd only if it found one. */
static ibc_status link_found(crowd *c, const ibc_points *crowded, const ibc_neighbor *nearest)
{
    int64_t *places = c->found + c->count, kept = 0;
    for (int64_t i = 0; i < c->count; i++)
        places[i] = is_near(c, &nearest[i]) ? nearest[i].row : crowded->first_row + i;
    IBC_TRY(ibc_look_up_rows(crowded, c->rows, sizeof *c->rows, places, c->count, c->found));
    for (int64_t i = 0; i < c->count; i++)
        if (c->found[i] != c->rows[i]) {
            ibc_chains_link(c->chains, c->rows[i], &(ibc_neighbor){.row = c->found[i]}, 1);
            c->rows[kept++] = c->rows[i];
        }
    c->count = kept;
    return IBC_OK;
}

static ibc_status search_crowd(crowd *c)
{
    const ibc_points *points = c->chains->points;
    ibc_team quiet = ibc_quiet_team(points->team);
    ibc_source *view = NULL;
    ibc_points *crowded = NULL;
    ibc_graph *graph = NULL;
    ibc_goal goal = {.other_class = 1, .radius = c->distance / points->source->scale};
    ibc_status status = ibc_agree(&quiet, open_crowd(c, &view));
    if (status == IBC_OK)
        status = ibc_points_read(&quiet, view, &points->execution, &crowded);
    if (status == IBC_OK)
        status = ibc_graph_search(crowded, &goal, &graph);
    if (status == IBC_OK)
        status = link_found(c, crowded, graph->other_class);
    ibc_graph_free(graph);
    ibc_points_free(crowded);
    ibc_source_close(view);
    return status;
}

static ibc_status link_all(crowd *c, const ibc_graph *graph)
{
    link_lists(c, graph);
    IBC_TRY(ibc_chains_close(c->chains));
    while (has_several_chains(c)) {
        IBC_TRY(search_crowd(c));
        IBC_TRY(ibc_chains_close(c->chains));
    }
    return IBC_OK;
}

ibc_status ibc_link_within(const ibc_points *points, const ibc_graph *graph, double distance,
                           ibc_chains *chains)
{
    crowd c = {chains, distance, .rows = ibc_allocate(points->own_rows, sizeof(int64_t)),
               .found = ibc_allocate(2 * points->own_rows, sizeof(int64_t)),
               .starts = ibc_allocate(points->team->size + 1, sizeof(int64_t))};
    ibc_status status =
        ibc_agree(points->team, c.rows && c.found && c.starts ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = link_all(&c, graph);
    free(c.rows);
    free(c.found);
    free(c.starts);
    return status;
}
