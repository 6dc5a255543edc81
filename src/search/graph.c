/* Runs a search, and turns its lists into the graph. */
#include "search/graph.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "kernel/blas.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"
#include "search/ring/ring_search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 20 };

static ibc_list_entry *list_of(const ibc_hunt *hunt, int64_t row)
{
    return hunt->lists + (row - hunt->points->first_row) * ibc_goal_list_length(&hunt->goal);
}

/* The next row of `rank`, from `row` on, that repeats a point of `holder`; else its shard's end. */
static int64_t next_repeat(const ibc_points *points, int64_t row, int rank, int holder)
{
    const int64_t *starts = points->shard_starts;
    for (; row < starts[rank + 1]; row++) {
        int64_t point = ibc_point_of(points, row);
        if (point != row && point >= starts[holder] && point < starts[holder + 1])
            break;
    }
    return row;
}

/* Copies lists from `holder` to the rows of `rank` that repeat its points. */
static void pass_lists(const ibc_hunt *hunt, int holder, int rank, uint8_t *batch, int64_t most)
{
    const ibc_points *points = hunt->points;
    const ibc_team *team = hunt->team;
    size_t bytes = (size_t)ibc_goal_list_length(&hunt->goal) * sizeof(ibc_list_entry);
    int64_t end = points->shard_starts[rank + 1];
    for (int64_t row = next_repeat(points, points->shard_starts[rank], rank, holder); row < end;) {
        int64_t first = row, count = 0;
        for (; row < end && count < most; row = next_repeat(points, row + 1, rank, holder), count++)
            if (team->rank == holder)
                memcpy(batch + count * bytes, list_of(hunt, ibc_point_of(points, row)), bytes);
        if (team->rank != rank)
            ibc_send(team, batch, count * (int64_t)bytes, rank, IBC_TAG_LISTS);
        if (team->rank != holder)
            ibc_receive(team, batch, count * (int64_t)bytes, holder, IBC_TAG_LISTS);
        for (int64_t i = 0; team->rank == rank && i < count; i++) {
            memcpy(list_of(hunt, first), batch + i * bytes, bytes);
            first = next_repeat(points, first + 1, rank, holder);
        }
    }
}

/* A point is its lowest row, so lists only ever go to higher ranks, and no wait is circular. */
static ibc_status fill_duplicates(const ibc_hunt *hunt)
{
    const ibc_team *team = hunt->team;
    int64_t bytes = ibc_goal_list_length(&hunt->goal) * (int64_t)sizeof(ibc_list_entry);
    if (hunt->points->distinct_rows == hunt->points->source->rows || bytes == 0)
        return IBC_OK;
    int64_t most = ibc_divide_up(BATCH_BYTES, bytes);
    uint8_t *batch = ibc_allocate(most, (size_t)bytes);
    ibc_status status = ibc_agree(team, batch ? IBC_OK : IBC_ERROR_MEMORY);
    for (int other = 0; status == IBC_OK && other < team->size; other++)
        pass_lists(hunt, (int)ibc_min(other, team->rank), (int)ibc_max(other, team->rank), batch,
                   most);
    free(batch);
    return status;
}

static ibc_status refuse_underflow(const ibc_hunt *hunt, int64_t a, int64_t b)
{
    const ibc_source *source = hunt->points->source;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: rows %" PRId64 " and %" PRId64 " differ, but by so little beside the "
                    "largest values that float64 cannot square it; round the data or remove one",
                    source->name, source->first_row + a, source->first_row + b);
}

/* Rewrites the lists in place, as they can be most of a rank's memory. */
static ibc_status take_lists(ibc_hunt *hunt, ibc_graph *graph)
{
    _Static_assert(sizeof(ibc_neighbor) == sizeof(ibc_list_entry), "a list is rewritten in place");
    const ibc_points *points = hunt->points;
    int k = hunt->goal.k, length = ibc_goal_list_length(&hunt->goal);
    for (int64_t row = 0; row < points->own_rows; row++)
        for (int i = 0; i < length; i++) {
            ibc_list_entry entry = hunt->lists[row * length + i];
            ibc_neighbor neighbor = {NAN, -1};
            if (entry.squared == 0)
                return refuse_underflow(hunt, points->first_row + row, ibc_entry_row(entry));
            if (isfinite(entry.squared))
                neighbor = (ibc_neighbor){sqrt(entry.squared) * points->shard->conversion.unit,
                                          ibc_entry_row(entry)};
            void *place = i < k ? (void *)&hunt->lists[row * k + i] : &graph->other_class[row];
            memcpy(place, &neighbor, sizeof neighbor);
        }
    graph->k = k;
    graph->neighbors = (ibc_neighbor *)hunt->lists;
    hunt->lists = NULL;
    return IBC_OK;
}

static ibc_status take_margins(ibc_hunt *hunt, ibc_graph *graph)
{
    const ibc_goal *goal = &hunt->goal;
    ibc_nearest *nearest = &hunt->nearest;
    double unit = hunt->points->shard->conversion.unit;
    for (int i = 0; i < goal->closest_pairs && nearest->pairs[i].second_row >= 0; i++) {
        ibc_found_pair pair = nearest->pairs[i];
        if (pair.first.squared == 0)
            return refuse_underflow(hunt, ibc_entry_row(pair.first), pair.second_row);
        graph->pairs[graph->pair_count++] =
            (ibc_close_pair){sqrt(pair.first.squared) * unit,
                             pair.first.squared * unit * unit,
                             {ibc_entry_row(pair.first), pair.second_row}};
    }
    if (goal->class_margins) {
        graph->class_margins = nearest->class_squares;
        nearest->class_squares = NULL;
        for (int i = 0; i < goal->classes * goal->classes; i++)
            graph->class_margins[i] = sqrt(graph->class_margins[i]) * unit;
    }
    return IBC_OK;
}

static ibc_status fill_graph(ibc_hunt *hunt, ibc_tally tally, ibc_graph *graph)
{
    graph->waited_seconds = hunt->waited_seconds;
    graph->notes = ibc_record_create();
    ibc_hunt_describe(hunt, graph->notes);
    ibc_record_set_integer(graph->notes, "pairs_scanned", tally.scanned);
    ibc_record_set_integer(graph->notes, "pairs_passed", tally.candidates);
    ibc_record_set_integer(graph->notes, "pairs_settled", tally.settled);
    if (hunt->resumed_share > 0)
        ibc_record_set_real(graph->notes, "resumed_share", hunt->resumed_share);
    graph->pairs = ibc_allocate(hunt->goal.closest_pairs, sizeof *graph->pairs);
    if (hunt->goal.other_class)
        graph->other_class = ibc_allocate(hunt->points->own_rows, sizeof *graph->other_class);
    if (!graph->pairs || (hunt->goal.other_class && !graph->other_class))
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_record_status(graph->notes));
    IBC_TRY(take_lists(hunt, graph));
    return take_margins(hunt, graph);
}

static ibc_status run(ibc_hunt *hunt, const ibc_request *request, ibc_graph *graph)
{
    const ibc_team *team = hunt->team;
    IBC_TRY(ibc_hunt_plan(hunt, request, hunt->points->distinct_rows));
    ibc_job_size size = ibc_hunt_size(hunt);
    IBC_TRY(ibc_hunt_lay_out(hunt, &size));
    IBC_TRY(ibc_agree(team, ibc_hunt_start(hunt)));
    IBC_TRY(ibc_hunt_sweep(hunt));
    IBC_TRY(ibc_hunt_share_nearest(hunt));
    IBC_TRY(fill_duplicates(hunt));
    ibc_tally tally = ibc_joiner_tally(&hunt->joiner);
    ibc_reduce_integers(team, (int64_t *)&tally, sizeof tally / sizeof(int64_t), IBC_SUM);
    return ibc_agree(team, fill_graph(hunt, tally, graph));
}

ibc_status ibc_graph_search(ibc_points *points, const ibc_request *request, ibc_graph **graph)
{
    ibc_hunt hunt = {.points = points, .team = points->team};
    ibc_graph *made = ibc_allocate(1, sizeof *made);
    int blas_threads = ibc_blas_set_threads(1);
    ibc_status status = ibc_agree(hunt.team, made ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = run(&hunt, request, made);
    ibc_blas_set_threads(blas_threads);
    ibc_hunt_release(&hunt);
    if (status != IBC_OK)
        ibc_graph_free(made);
    *graph = status == IBC_OK ? made : NULL;
    return status;
}

void ibc_graph_free(ibc_graph *graph)
{
    if (!graph)
        return;
    free(graph->neighbors);
    free(graph->other_class);
    free(graph->pairs);
    free(graph->class_margins);
    ibc_record_free(graph->notes);
    free(graph);
}
