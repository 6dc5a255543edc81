#include "measure/search.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "measure/copies/closed_sets.h"
#include "measure/nearest_rows.h"
#include "measure/neighbor_lists.h"
#include "measure/quantile_margin.h"
#include "parallel/gather.h"
#include "parallel/reduce.h"
#include "search/checkpoint/checkpoint.h"
#include "wasserstein/sample.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The margin without its 100 closest pairs is the 101st. */
enum { PAIRS_FOR_LABEL_ERRORS = 101 };
enum { MOST_LONG_LISTS = 5000 };

bool ibc_has_all_voters(const ibc_measure_settings *settings, const ibc_source *source)
{
    if (source->labels.codes && settings->per_row_path)
        return true;
    bool has_answers = source->labels.codes || settings->kind->predicts == IBC_PREDICTS_TARGETS;
    return settings->knn_error && has_answers && source->rows <= IBC_MOST_JUDGED_WHOLE &&
           !ibc_seeks_only_anchors(settings);
}

/* Lists may be longer than the dimension needs, where that spares a further search. */
static int list_length(const ibc_measure_settings *settings, const ibc_source *source)
{
    int k = ibc_wanted_k(settings);
    if (ibc_joins_near_duplicates(settings))
        k = (int)ibc_max(k, IBC_CLUMP_NEIGHBORS);
    if (k > 0 && (ibc_has_all_voters(settings, source) ||
                  (source->labels.codes && ibc_wants_row_table(settings))))
        k = (int)ibc_max(k, IBC_VOTERS);
    return k;
}

ibc_goal ibc_measure_goal(const ibc_measure_settings *settings, const ibc_source *source)
{
    const ibc_margin_settings *margin = &settings->margin;
    ibc_goal goal = {.k = list_length(settings, source), .closest_pairs = margin->by_targets};
    if (!source->labels.codes)
        return goal;
    int for_margin = settings->evidence.wanted ? PAIRS_FOR_LABEL_ERRORS : 1;
    goal.closest_pairs = (int)ibc_max(settings->evidence.closest_pairs,
                                      margin->method == IBC_MARGIN_EXACT ? for_margin : 0);
    bool quantiles = margin->robust || margin->method == IBC_MARGIN_QUANTILE;
    goal.other_class = quantiles || settings->evidence.audit;
    if (quantiles && !settings->evidence.audit)
        goal.lowest_others =
            ibc_quantile_depth(source->rows, fmax(margin->quantile, IBC_ROBUST_QUANTILE));
    goal.class_margins =
        settings->evidence.audit && source->labels.count <= IBC_CLASS_MARGINS_MAX_CLASSES;
    return goal;
}

static bool asks_nothing(const ibc_goal *goal)
{
    return goal->k == 0 && goal->closest_pairs == 0 && !goal->other_class;
}

static ibc_status check_enough(const ibc_source *source, int64_t distinct_rows, int k)
{
    if (distinct_rows > k)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s has %" PRId64 " distinct row%s, and -k %d needs at least %d; %s",
                    source->name, distinct_rows, distinct_rows == 1 ? "" : "s", k, k + 1,
                    distinct_rows > 2 ? "use a smaller -k" : "there is too little to measure");
}

ibc_status ibc_measure_search(ibc_points *points, ibc_goal goal, int least_k, ibc_graph **graph)
{
    const ibc_source *source = points->source;
    IBC_TRY(check_enough(source, points->distinct_rows, least_k));
    if (source->labels.codes && points->distinct_rows < 2)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: all the rows are equal, so there is no margin",
                        source->name);
    goal.k = (int)ibc_min(goal.k, points->distinct_rows - 1);
    return asks_nothing(&goal) ? IBC_OK : ibc_graph_search(points, &goal, graph);
}

ibc_status ibc_search_quietly(const ibc_points *points, ibc_goal goal, ibc_graph **graph)
{
    ibc_team quiet = ibc_quiet_team(points->team);
    ibc_points same = *points;
    same.team = &quiet;
    return ibc_measure_search(&same, goal, 0, graph);
}

/* An own row's list of at least this length, or NULL if the graph has none. */
static const ibc_neighbor *list_in(const ibc_points *points, const ibc_graph *graph, int64_t own,
                                   int length)
{
    if (graph && graph->k >= length && ibc_anchor_neighbors(points, graph, own))
        return graph->neighbors + own * graph->k;
    return graph && graph->long_k >= length ? ibc_graph_long_list(graph, points->first_row + own)
                                            : NULL;
}

/* A few points get long lists, which spares every other row the room for one. */
static ibc_status search_further(const ibc_points *points, const uint8_t *flags,
                                 const ibc_long_lists *lists, ibc_graph **graph)
{
    ibc_goal goal = {.k = lists->length, .anchors = flags};
    int64_t *rows = NULL;
    if (lists->length > 1 &&
        ibc_reduce_integer(points->team, lists->count, IBC_SUM) <= MOST_LONG_LISTS) {
        IBC_TRY(ibc_team_gather_items(points->team, lists->rows, lists->count, sizeof *rows,
                                      (void **)&rows, &goal.long_count));
        goal.k = 1;
        goal.long_k = lists->length;
        goal.long_rows = rows;
    }
    ibc_status status = ibc_search_quietly(points, goal, graph);
    free(rows);
    return status;
}

ibc_status ibc_find_long_lists(ibc_points *points, const ibc_graph *graph, const uint8_t *flags,
                               int length, ibc_long_lists *lists)
{
    *lists = (ibc_long_lists){.length = (int)ibc_min(length, points->distinct_rows - 1)};
    int64_t count = 0, lacking = 0;
    for (int64_t own = 0; own < points->own_rows; own++) {
        count += flags[own];
        lacking += flags[own] && lists->length > 0 && !list_in(points, graph, own, lists->length);
    }
    lists->rows = ibc_allocate(count, sizeof *lists->rows);
    lists->neighbors = ibc_allocate(count * lists->length, sizeof *lists->neighbors);
    IBC_TRY(ibc_agree(points->team, lists->rows && lists->neighbors ? IBC_OK : IBC_ERROR_MEMORY));
    ibc_graph *further = NULL;
    for (int64_t own = 0; own < points->own_rows; own++)
        if (flags[own])
            lists->rows[lists->count++] = points->first_row + own;
    if (ibc_reduce_integer(points->team, lacking, IBC_SUM) > 0) {
        IBC_TRY(search_further(points, flags, lists, &further));
        graph = further;
    }
    for (int64_t i = 0; graph && lists->length > 0 && i < count; i++)
        memcpy(lists->neighbors + i * lists->length,
               list_in(points, graph, lists->rows[i] - points->first_row, lists->length),
               (size_t)lists->length * sizeof(ibc_neighbor));
    ibc_graph_free(further);
    return IBC_OK;
}

void ibc_long_lists_free(ibc_long_lists *lists)
{
    free(lists->rows);
    free(lists->neighbors);
}

ibc_status ibc_measure_forecast(const ibc_team *team, ibc_source *source, const ibc_source *test,
                                const ibc_measure_settings *settings, ibc_record *plan)
{
    ibc_goal goal = ibc_measure_goal(settings, source);
    if (asks_nothing(&goal)) {
        ibc_record_set_text(plan, "search", "none");
        return IBC_OK;
    }
    IBC_TRY(check_enough(source, source->rows, ibc_wanted_k(settings)));
    ibc_record_set_integer(plan, "k", ibc_wanted_k(settings));
    goal.k = (int)ibc_min(goal.k, source->rows - 1);
    ibc_planned_job job = {settings->plan_ranks,
                           .link_bytes_per_second = settings->plan_link_bytes};
    if (test) {
        int64_t used[2];
        ibc_transport_sample_sizes((int64_t[]){source->rows, test->rows},
                                   settings->transport.most_pairs, used);
        job.test_rows = test->rows;
        job.test_searches = 1 + (settings->evidence.wanted || settings->per_test_row_path);
        job.transport_pairs = used[0] * used[1];
        ibc_record_set_integer(plan, "test_rows", test->rows);
    }
    return ibc_graph_forecast(team, source, &settings->execution, &goal, job, plan);
}

ibc_status ibc_measure_claim_checkpoint(const ibc_points *points, const ibc_targets *targets,
                                        const ibc_record *identity)
{
    if (!identity)
        return IBC_OK;
    ibc_record *claim = ibc_record_copy(identity);
    if (targets) {
        ibc_record_set_integer(claim, "digest of the targets", (int64_t)(targets->digest >> 1));
        ibc_record_set_real(claim, "tolerance", targets->tolerance);
    }
    return ibc_checkpoint_claim(points->team, points->execution.checkpoint_directory,
                                points->digest, claim);
}
