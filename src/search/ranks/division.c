/* Space is cut into a few cells for each rank, which the ranks take in turn. So each has a part of
 * every large region, dense or sparse, and about the same work. A plan without axes has no space,
 * and its cells are runs of points. */
#include "search/ranks/division.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/partition.h"
#include "dataset/shard.h"
#include "frame/projection.h"
#include "parallel/cells.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"
#include "search/core/filter.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_AXES = 12 };

typedef struct {
    const ibc_points *points;
    const int32_t *order; /* if it is given, its numbers are the cells, which then stay in turn */
    int64_t rank_cells, cell_count;
    int64_t count; /* of the points among this rank's own rows, each of which has: */
    int64_t *rows, *positions;
    float *coordinates;
    int32_t *cells;
    int64_t *starts, *before; /* for each cell, and one more */
} division;

static ibc_status place_points(const division *d, ibc_frame leading)
{
    const ibc_points *points = d->points;
    int64_t axes = leading.axes;
    ibc_projection *projections = ibc_projections_create(&leading, points->execution.threads);
    if (!projections)
        return IBC_ERROR_MEMORY;
    int step = projections->capacity;
#pragma omp parallel for schedule(dynamic) num_threads(points->execution.threads)
    for (int64_t first = 0; first < d->count; first += step) {
        ibc_projection *projection = &projections[omp_get_thread_num()];
        const uint8_t *rows[IBC_PROJECT_ROWS] = {0};
        int count = (int)ibc_min(step, d->count - first);
        for (int i = 0; i < count; i++)
            rows[i] = points->shard->resident +
                      (d->rows[first + i] - points->first_row) * leading.storage->row_bytes;
        ibc_project_rows(&leading, rows, count, projection);
        memcpy(d->coordinates + first * axes, projection->coordinates,
               (size_t)(count * axes) * sizeof *d->coordinates);
    }
    free(projections);
    return IBC_OK;
}

/* Cell c goes to rank c mod ranks. This is its place when the cells are listed rank by rank. */
static int64_t place_of(const division *d, int64_t cell)
{
    int ranks = d->points->team->size;
    return d->order ? cell : cell % ranks * d->rank_cells + cell / ranks;
}

static void size_cells(const division *d)
{
    int ranks = d->points->team->size;
    for (int64_t cell = 0; cell < d->cell_count; cell++) {
        int rank = (int)(cell % ranks);
        int64_t share = ibc_moved_start(d->points, rank + 1) - ibc_moved_start(d->points, rank);
        d->starts[cell + 1] = d->starts[cell] +
                              ibc_part_start(share, cell / ranks + 1, d->rank_cells) -
                              ibc_part_start(share, cell / ranks, d->rank_cells);
    }
}

/* Within a cell, points keep the order of their rows. */
static void give_positions(const division *d)
{
    const ibc_team *team = d->points->team;
    for (int64_t i = 0; i < d->count; i++)
        d->before[place_of(d, d->cells[i])]++;
    memcpy(d->starts + 1, d->before, (size_t)d->cell_count * sizeof *d->starts);
    ibc_reduce_integers(team, d->starts + 1, d->cell_count, IBC_SUM);
    ibc_count_before(team, d->before, d->cell_count);
    for (int64_t place = 0; place < d->cell_count; place++) {
        d->starts[place + 1] += d->starts[place];
        d->before[place] += d->starts[place];
    }
    for (int64_t i = 0; i < d->count; i++)
        d->positions[i] = d->before[place_of(d, d->cells[i])]++;
}

static ibc_status find_cells(const division *d, const ibc_frame *leading)
{
    const ibc_team *team = d->points->team;
    int axes = leading->axes;
    for (int64_t i = 0; d->order && i < d->count; i++)
        d->cells[i] = d->order[d->rows[i] - d->points->first_row];
    if (d->order)
        return IBC_OK;
    IBC_TRY(ibc_agree(team, axes > 0 ? place_points(d, *leading) : IBC_OK));
    size_cells(d);
    ibc_placed_points placed = {d->count, (int)ibc_max(axes, 1), d->coordinates, d->rows};
    return ibc_cut_into_cells(team, &placed, d->starts, d->cell_count, d->cells);
}

static ibc_status divide(division *d, const ibc_frame *leading, int64_t *rows)
{
    const ibc_points *points = d->points;
    const ibc_team *team = points->team;
    for (int64_t row = points->first_row; row < points->first_row + points->own_rows; row++)
        if (ibc_point_of(points, row) == row)
            d->rows[d->count++] = row;
    IBC_TRY(find_cells(d, leading));
    give_positions(d);
    for (int rank = 0; rank <= team->size; rank++)
        d->starts[rank] = ibc_moved_start(points, rank);
    ibc_route route;
    ibc_status status = ibc_route_to_entries(team, d->starts, d->positions, d->count, &route);
    if (status == IBC_OK)
        status = ibc_route_send(&route, d->rows, sizeof *rows, rows);
    ibc_route_release(&route);
    return status;
}

ibc_status ibc_divide_points(const ibc_points *points, const ibc_plan *plan,
                             const ibc_layout *layout, const int32_t *order, int64_t order_count,
                             int64_t **rows)
{
    const ibc_team *team = points->team;
    ibc_frame leading = plan->frame;
    leading.axes = plan->filter->bound_bucket ? (int)ibc_min(plan->frame.axes, MOST_AXES) : 0;
    int64_t most = points->own_rows, cell_count = order ? order_count : layout->cells * team->size;
    division d = {.points = points,
                  .order = order,
                  .rank_cells = layout->cells,
                  .cell_count = cell_count,
                  .rows = ibc_allocate_bulk(most, sizeof *d.rows),
                  .positions = ibc_allocate_bulk(most, sizeof *d.positions),
                  .coordinates = ibc_allocate(most * ibc_max(leading.axes, 1), sizeof(float)),
                  .cells = ibc_allocate_bulk(most, sizeof *d.cells),
                  .starts = ibc_allocate(ibc_max(cell_count, team->size) + 1, sizeof *d.starts),
                  .before = ibc_allocate(cell_count + 1, sizeof *d.before)};
    *rows = ibc_allocate_bulk(ibc_moved_start(points, 1), sizeof **rows);
    bool allocated =
        d.rows && d.positions && d.coordinates && d.cells && d.starts && d.before && *rows;
    ibc_status status = ibc_agree(team, allocated ? ibc_shard_hold(points) : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = divide(&d, &leading, *rows);
    free(d.rows);
    free(d.positions);
    free(d.coordinates);
    free(d.cells);
    free(d.starts);
    free(d.before);
    return status;
}
