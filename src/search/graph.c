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
#include "search/ranks/closest.h"
#include "search/ranks/division.h"
#include "search/ranks/run.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A search within a radius is planned as one for so many neighbours. */
enum { USUAL_PAIRS_A_POINT = 10 };

typedef struct {
    const ibc_team *team;
    const ibc_points *points;
    ibc_goal goal;
    ibc_plan plan;
    ibc_layout layout;
    ibc_partition partition;
    ibc_snapshots snapshots;
    ibc_list_entry *lists; /* of this rank's slots, and in the end of its own rows */
    ibc_nearest nearest;
} search;

static ibc_status refuse_underflow(const search *s, int64_t a, int64_t b)
{
    const ibc_source *source = s->points->source;
    char other[32] = "its neighbour";
    if (!source->parent.rows || !source->shard_starts)
        snprintf(other, sizeof other, "%" PRId64, ibc_row_number(source, b));
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: rows %" PRId64 " and %s differ, but by so little beside the largest "
                    "values that float64 cannot square it; round the data or remove one",
                    source->name, ibc_row_number(source, a), other);
}

static ibc_neighbor neighbor_of(const search *s, ibc_list_entry entry)
{
    return isfinite(entry.squared)
               ? (ibc_neighbor){sqrt(entry.squared) * s->points->shard->conversion.unit,
                                ibc_entry_row(entry)}
               : (ibc_neighbor){NAN, -1};
}

/* Rewrites the lists in place, as they can be most of a rank's memory. */
static ibc_status take_lists(search *s, ibc_graph *graph)
{
    _Static_assert(sizeof(ibc_neighbor) == sizeof(ibc_list_entry), "a list is rewritten in place");
    const ibc_points *points = s->points;
    bool keeps_equal_rows = points->source->kept_copies > 1 || points->source->splits_by_label;
    int k = s->goal.k, length = ibc_goal_list_length(&s->goal);
    for (int64_t row = 0; row < points->own_rows; row++)
        for (int i = 0; i < length; i++) {
            ibc_list_entry entry = s->lists[row * length + i];
            ibc_neighbor neighbor = neighbor_of(s, entry);
            if (entry.squared == 0 && !keeps_equal_rows)
                return refuse_underflow(s, points->first_row + row, ibc_entry_row(entry));
            void *place = i < k ? (void *)&s->lists[row * k + i]
                                : &graph->other_class[row * (length - k) + i - k];
            memcpy(place, &neighbor, sizeof neighbor);
        }
    graph->k = k;
    graph->neighbors = (ibc_neighbor *)s->lists;
    s->lists = NULL;
    return IBC_OK;
}

static ibc_status take_long_lists(const search *s, ibc_graph *graph)
{
    const ibc_goal *goal = &s->goal;
    graph->long_k = goal->long_k;
    graph->long_rows = ibc_allocate(goal->long_count, sizeof *graph->long_rows);
    graph->long_neighbors = ibc_allocate(goal->long_count * goal->long_k, sizeof(ibc_neighbor));
    if (!graph->long_rows || !graph->long_neighbors)
        return IBC_ERROR_MEMORY;
    for (; graph->long_count < goal->long_count; graph->long_count++)
        graph->long_rows[graph->long_count] = goal->long_rows[graph->long_count];
    for (int64_t i = 0; i < goal->long_count * goal->long_k; i++)
        graph->long_neighbors[i] = neighbor_of(s, s->nearest.long_lists[i]);
    return IBC_OK;
}

static ibc_status take_margins(search *s, ibc_graph *graph)
{
    const ibc_goal *goal = &s->goal;
    ibc_nearest *nearest = &s->nearest;
    double unit = s->points->shard->conversion.unit;
    int64_t count = goal->closest_pairs + nearest->pair_count;
    if (nearest->pair_count > nearest->pair_room)
        return IBC_FAIL(IBC_ERROR_MEMORY,
                        "%s: not enough memory for the %" PRId64 " pairs within the radius; use a "
                        "smaller one, or more ranks",
                        s->points->source->name, count);
    graph->pairs = ibc_allocate(count, sizeof *graph->pairs);
    if (!graph->pairs)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count && nearest->pairs[i].second_row >= 0; i++) {
        ibc_found_pair pair = nearest->pairs[i];
        if (pair.first.squared == 0 && !goal->all_pairs)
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

static ibc_status fill_graph(search *s, const ibc_run_report *report, int64_t bytes_sent,
                             ibc_graph *graph)
{
    graph->waited_seconds = report->waited_seconds;
    graph->notes = ibc_record_create();
    ibc_describe_search(&s->plan, &s->layout, s->points->execution.threads, graph->notes);
    ibc_record_set_integer(graph->notes, "pairs_scanned", report->tally.scanned);
    ibc_record_set_integer(graph->notes, "pairs_passed", report->tally.candidates);
    ibc_record_set_integer(graph->notes, "pairs_settled", report->tally.settled);
    ibc_record_set_integer(graph->notes, "bytes_sent", bytes_sent);
    if (s->snapshots.resumed_share > 0)
        ibc_record_set_real(graph->notes, "resumed_share", s->snapshots.resumed_share);
    if (s->goal.other_class)
        graph->other_class =
            ibc_allocate(s->points->own_rows * s->goal.other_class, sizeof *graph->other_class);
    if (s->goal.other_class && !graph->other_class)
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_record_status(graph->notes));
    IBC_TRY(take_lists(s, graph));
    IBC_TRY(take_long_lists(s, graph));
    return take_margins(s, graph);
}

/* Moved points keep the order that a snapshot gave them. Otherwise space is divided afresh. */
static ibc_status share_out_points(search *s)
{
    if (s->layout.value_slots < s->layout.blocks)
        ibc_shard_let_go(s->points->shard);
    if (s->layout.cells == 0) {
        s->partition = ibc_partition_keep(s->points, s->goal.anchors);
        return IBC_OK;
    }
    int64_t *rows = NULL;
    ibc_status status =
        ibc_divide_points(s->points, &s->plan, &s->layout, s->snapshots.found_sections,
                          s->snapshots.found.header.sections, &rows);
    if (status == IBC_OK)
        return ibc_partition_move(s->points, s->goal.anchors, rows, &s->partition);
    free(rows);
    return status;
}

/* They start as a snapshot left them, or else empty. */
static ibc_status start_lists(search *s)
{
    IBC_TRY(ibc_agree(s->team, ibc_nearest_start(&s->nearest, &s->plan, &s->goal)));
    IBC_TRY(ibc_snapshots_resume(&s->snapshots, &s->partition, &s->layout, &s->nearest, &s->lists));
    if (s->lists)
        return IBC_OK;
    int64_t entries = s->partition.own.count * ibc_goal_list_length(&s->goal);
    s->lists = ibc_allocate_bulk(entries, sizeof *s->lists);
    if (s->lists)
        ibc_lists_clear(s->lists, entries);
    return ibc_agree(s->team, s->lists ? IBC_OK : IBC_ERROR_MEMORY);
}

/* A point that is no anchor, but has a long list, has filled its short one on the way. */
static ibc_status give_rows_their_lists(search *s)
{
    int64_t bytes = ibc_goal_list_length(&s->goal) * (int64_t)sizeof *s->lists;
    IBC_TRY(ibc_partition_bring_home(&s->partition, (void **)&s->lists, bytes));
    for (int64_t i = 0; s->goal.anchors && i < s->goal.long_count; i++) {
        int64_t own = s->goal.long_rows[i] - s->points->first_row;
        if (own >= 0 && own < s->points->own_rows && !s->goal.anchors[own])
            ibc_lists_clear(s->lists + own * ibc_goal_list_length(&s->goal), s->goal.k);
    }
    return ibc_copy_to_repeats(s->points, s->lists, bytes);
}

/* The points that must meet all the others. */
static int64_t count_seekers(const search *s)
{
    const ibc_goal *goal = &s->goal;
    int64_t count = 0;
    if (!goal->anchors || !ibc_goal_pairs_only_anchors(goal))
        return s->points->distinct_rows;
    for (int64_t own = 0; own < s->points->own_rows; own++)
        count += goal->anchors[own] != 0;
    return ibc_reduce_integer(s->team, count, IBC_SUM) + goal->long_count;
}

static ibc_status run(search *s, ibc_graph *graph)
{
    const ibc_team *team = s->team;
    ibc_run_report report = {0};
    int64_t sent_before = ibc_bytes_sent();
    int sought = s->goal.k > 0 || s->goal.other_class < 2 ? s->goal.k : s->goal.other_class;
    if (s->goal.all_pairs)
        sought = USUAL_PAIRS_A_POINT;
    IBC_TRY(
        ibc_plan_together(s->points, sought, s->points->distinct_rows, count_seekers(s), &s->plan));
    ibc_job job = ibc_job_of(s->points, &s->plan, &s->goal);
    IBC_TRY(ibc_lay_out_together(team, &job, &s->layout));
    IBC_TRY(ibc_snapshots_open(s->points, &s->goal, &s->snapshots));
    IBC_TRY(share_out_points(s));
    IBC_TRY(ibc_partition_add_targets(&s->partition, s->goal.targets));
    IBC_TRY(start_lists(s));
    IBC_TRY(
        ibc_run_search(&s->partition, &s->layout, &s->nearest, s->lists, &s->snapshots, &report));
    IBC_TRY(ibc_share_closest(team, &s->nearest));
    IBC_TRY(give_rows_their_lists(s));
    graph->own_settled = report.tally.settled;
    ibc_reduce_integers(team, (int64_t *)&report.tally, sizeof report.tally / sizeof(int64_t),
                        IBC_SUM);
    int64_t sent = ibc_reduce_integer(team, ibc_bytes_sent() - sent_before, IBC_SUM);
    return ibc_agree(team, fill_graph(s, &report, sent, graph));
}

ibc_status ibc_graph_search(ibc_points *points, const ibc_goal *goal, ibc_graph **graph)
{
    search s = {points->team, points, .goal = ibc_goal_for(points, *goal)};
    ibc_graph *made = ibc_allocate(1, sizeof *made);
    int blas_threads = ibc_blas_set_threads(1);
    ibc_status status = ibc_agree(s.team, made ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = run(&s, made);
    ibc_blas_set_threads(blas_threads);
    ibc_snapshots_release(&s.snapshots);
    ibc_partition_release(&s.partition);
    ibc_nearest_release(&s.nearest);
    ibc_plan_release(&s.plan);
    free(s.lists);
    if (status != IBC_OK)
        ibc_graph_free(made);
    *graph = status == IBC_OK ? made : NULL;
    return status;
}

const ibc_neighbor *ibc_graph_long_list(const ibc_graph *graph, int64_t row)
{
    int64_t place = ibc_place_among(graph->long_rows, graph->long_count, row);
    return place < 0 ? NULL : graph->long_neighbors + place * graph->long_k;
}

void ibc_graph_free(ibc_graph *graph)
{
    if (!graph)
        return;
    free(graph->neighbors);
    free(graph->other_class);
    free(graph->pairs);
    free(graph->long_rows);
    free(graph->long_neighbors);
    free(graph->class_margins);
    ibc_record_free(graph->notes);
    free(graph);
}
