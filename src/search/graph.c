/* Runs a search, and turns its lists into the graph. */
#include "search/graph.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "kernel/blas.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"
#include "search/planning.h"
#include "search/ring/closest.h"
#include "search/ring/ring_search.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 20 };

typedef struct {
    const ibc_team *team;
    const ibc_points *points;
    ibc_goal goal;
    ibc_plan plan;
    ibc_layout layout;
    ibc_list_entry *lists; /* of this rank's rows */
    ibc_nearest nearest;
} search;

static ibc_list_entry *list_of(const search *s, int64_t row)
{
    return s->lists + (row - s->points->first_row) * ibc_goal_list_length(&s->goal);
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
static void pass_lists(const search *s, int holder, int rank, uint8_t *batch, int64_t most)
{
    const ibc_points *points = s->points;
    const ibc_team *team = s->team;
    size_t bytes = (size_t)ibc_goal_list_length(&s->goal) * sizeof(ibc_list_entry);
    int64_t end = points->shard_starts[rank + 1];
    for (int64_t row = next_repeat(points, points->shard_starts[rank], rank, holder); row < end;) {
        int64_t first = row, count = 0;
        for (; row < end && count < most; row = next_repeat(points, row + 1, rank, holder), count++)
            if (team->rank == holder)
                memcpy(batch + count * bytes, list_of(s, ibc_point_of(points, row)), bytes);
        if (team->rank != rank)
            ibc_send(team, batch, count * (int64_t)bytes, rank, IBC_TAG_LISTS);
        if (team->rank != holder)
            ibc_receive(team, batch, count * (int64_t)bytes, holder, IBC_TAG_LISTS);
        for (int64_t i = 0; team->rank == rank && i < count; i++) {
            memcpy(list_of(s, first), batch + i * bytes, bytes);
            first = next_repeat(points, first + 1, rank, holder);
        }
    }
}

/* A point is its lowest row, so lists only ever go to higher ranks, and no wait is circular. */
static ibc_status fill_duplicates(const search *s)
{
    const ibc_team *team = s->team;
    int64_t bytes = ibc_goal_list_length(&s->goal) * (int64_t)sizeof(ibc_list_entry);
    if (s->points->distinct_rows == s->points->source->rows || bytes == 0)
        return IBC_OK;
    int64_t most = ibc_divide_up(BATCH_BYTES, bytes);
    uint8_t *batch = ibc_allocate(most, (size_t)bytes);
    ibc_status status = ibc_agree(team, batch ? IBC_OK : IBC_ERROR_MEMORY);
    for (int other = 0; status == IBC_OK && other < team->size; other++)
        pass_lists(s, (int)ibc_min(other, team->rank), (int)ibc_max(other, team->rank), batch,
                   most);
    free(batch);
    return status;
}

static ibc_status refuse_underflow(const search *s, int64_t a, int64_t b)
{
    const ibc_source *source = s->points->source;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: rows %" PRId64 " and %" PRId64 " differ, but by so little beside the "
                    "largest values that float64 cannot square it; round the data or remove one",
                    source->name, source->first_row + a, source->first_row + b);
}

/* Rewrites the lists in place, as they can be most of a rank's memory. */
static ibc_status take_lists(search *s, ibc_graph *graph)
{
    _Static_assert(sizeof(ibc_neighbor) == sizeof(ibc_list_entry), "a list is rewritten in place");
    const ibc_points *points = s->points;
    int k = s->goal.k, length = ibc_goal_list_length(&s->goal);
    for (int64_t row = 0; row < points->own_rows; row++)
        for (int i = 0; i < length; i++) {
            ibc_list_entry entry = s->lists[row * length + i];
            ibc_neighbor neighbor = {NAN, -1};
            if (entry.squared == 0)
                return refuse_underflow(s, points->first_row + row, ibc_entry_row(entry));
            if (isfinite(entry.squared))
                neighbor = (ibc_neighbor){sqrt(entry.squared) * points->shard->conversion.unit,
                                          ibc_entry_row(entry)};
            void *place = i < k ? (void *)&s->lists[row * k + i] : &graph->other_class[row];
            memcpy(place, &neighbor, sizeof neighbor);
        }
    graph->k = k;
    graph->neighbors = (ibc_neighbor *)s->lists;
    s->lists = NULL;
    return IBC_OK;
}

static ibc_status take_margins(search *s, ibc_graph *graph)
{
    const ibc_goal *goal = &s->goal;
    ibc_nearest *nearest = &s->nearest;
    double unit = s->points->shard->conversion.unit;
    for (int i = 0; i < goal->closest_pairs && nearest->pairs[i].second_row >= 0; i++) {
        ibc_found_pair pair = nearest->pairs[i];
        if (pair.first.squared == 0)
            return refuse_underflow(s, ibc_entry_row(pair.first), pair.second_row);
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

static ibc_status fill_graph(search *s, const ibc_ring_report *report, ibc_graph *graph)
{
    graph->waited_seconds = report->waited_seconds;
    graph->notes = ibc_record_create();
    ibc_describe_search(&s->plan, &s->layout, s->points->execution.threads, graph->notes);
    ibc_record_set_integer(graph->notes, "pairs_scanned", report->tally.scanned);
    ibc_record_set_integer(graph->notes, "pairs_passed", report->tally.candidates);
    ibc_record_set_integer(graph->notes, "pairs_settled", report->tally.settled);
    if (report->resumed_share > 0)
        ibc_record_set_real(graph->notes, "resumed_share", report->resumed_share);
    graph->pairs = ibc_allocate(s->goal.closest_pairs, sizeof *graph->pairs);
    if (s->goal.other_class)
        graph->other_class = ibc_allocate(s->points->own_rows, sizeof *graph->other_class);
    if (!graph->pairs || (s->goal.other_class && !graph->other_class))
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_record_status(graph->notes));
    IBC_TRY(take_lists(s, graph));
    return take_margins(s, graph);
}

/* Lets go of rows that are to be streamed, then starts the lists, empty. */
static ibc_status start(search *s)
{
    ibc_shard *shard = s->points->shard;
    if (s->layout.value_slots < s->layout.blocks) {
        free(shard->resident);
        shard->resident = NULL;
    }
    int64_t entries = s->points->own_rows * ibc_goal_list_length(&s->goal);
    s->lists = ibc_allocate_bulk(entries, sizeof *s->lists);
    if (!s->lists)
        return IBC_ERROR_MEMORY;
    ibc_lists_clear(s->lists, entries);
    return ibc_nearest_start(&s->nearest, &s->plan, &s->goal);
}

static ibc_status run(search *s, ibc_graph *graph)
{
    const ibc_team *team = s->team;
    ibc_ring_report report = {0};
    IBC_TRY(ibc_plan_together(s->points, s->goal.k, s->points->distinct_rows, &s->plan));
    ibc_job_size size = ibc_job_size_of(s->points);
    IBC_TRY(ibc_lay_out_together(s->points, &s->plan, &s->goal, &size, &s->layout));
    IBC_TRY(ibc_agree(team, start(s)));
    IBC_TRY(ibc_ring_search(s->points, &s->layout, &s->nearest, s->lists, &report));
    IBC_TRY(ibc_share_closest(team, &s->nearest));
    IBC_TRY(fill_duplicates(s));
    graph->own_settled = report.tally.settled;
    ibc_reduce_integers(team, (int64_t *)&report.tally, sizeof report.tally / sizeof(int64_t),
                        IBC_SUM);
    return ibc_agree(team, fill_graph(s, &report, graph));
}

ibc_status ibc_graph_search(ibc_points *points, const ibc_request *request, ibc_graph **graph)
{
    search s = {points->team, points, .goal = ibc_goal_of(points, request)};
    ibc_graph *made = ibc_allocate(1, sizeof *made);
    int blas_threads = ibc_blas_set_threads(1);
    ibc_status status = ibc_agree(s.team, made ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = run(&s, made);
    ibc_blas_set_threads(blas_threads);
    ibc_nearest_release(&s.nearest);
    ibc_plan_release(&s.plan);
    free(s.lists);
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
