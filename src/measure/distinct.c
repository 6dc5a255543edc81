#include "measure/distinct.h"

#include "base/memory.h"
#include "base/status.h"
#include "measure/anchors.h"
#include "measure/copies/clumps.h"
#include "measure/copies/within.h"
#include "measure/mend.h"
#include "measure/nearest_rows.h"
#include "measure/regression.h"
#include "measure/search.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Where near-duplicates are more than one for so many anchors, they would fill the anchors' lists
 * unseen, and so every point is searched. */
enum { ANCHORS_FOR_A_NEAR_DUPLICATE = 20 };

/* `judged` has room for the rows that get long lists. */
static ibc_status ask_for_voters(const ibc_measure_settings *settings, const ibc_measurement *m,
                                 int64_t *judged, ibc_goal *goal)
{
    bool judges = settings->knn_error && (m->data.source->labels.codes || m->data.targets);
    return judges ? ibc_ask_for_voters(m->points, settings->values.seed, judged, goal) : IBC_OK;
}

/* The targets are read again for each search, as they follow the points. */
static ibc_status add_targets(const ibc_measure_settings *settings, ibc_measurement *m,
                              ibc_targets *targets, ibc_goal *goal)
{
    if (!settings->margin.by_targets)
        return IBC_OK;
    goal->targets = targets;
    ibc_status status =
        ibc_targets_read(m->points, m->data.targets, settings->margin.tolerance, targets);
    m->tolerance = targets->tolerance;
    return status;
}

static ibc_status search(const ibc_measure_settings *settings, bool only_anchors,
                         ibc_measurement *m)
{
    ibc_goal goal = ibc_measure_goal(settings, m->data.source);
    ibc_targets targets = {0};
    uint8_t *anchors = NULL;
    int64_t judged[2 * IBC_JUDGED_SAMPLE];
    ibc_status status = add_targets(settings, m, &targets, &goal);
    if (status == IBC_OK && m->joined.count == 0)
        status =
            ibc_measure_claim_checkpoint(m->points, goal.targets, settings->checkpoint_identity);
    if (status == IBC_OK && only_anchors && goal.k > 0)
        status = ibc_draw_anchors(m->points, &settings->dimension, &anchors);
    goal.anchors = anchors;
    if (status == IBC_OK)
        status = ask_for_voters(settings, m, judged, &goal);
    if (ibc_joins_near_duplicates(settings))
        goal = ibc_goal_with_spares(goal);
    if (status == IBC_OK)
        status = ibc_measure_search(m->points, goal, ibc_wanted_k(settings), &m->graph);
    ibc_targets_release(&targets);
    free(anchors);
    return status;
}

static ibc_status mend_lists(const ibc_measure_settings *settings, ibc_measurement *m)
{
    ibc_goal goal = ibc_measure_goal(settings, m->data.source);
    int64_t judged[2 * IBC_JUDGED_SAMPLE];
    IBC_TRY(ask_for_voters(settings, m, judged, &goal));
    return ibc_mend_lists(m->points, &goal, &m->graph);
}

/* It also drops the spare pairs. */
static ibc_status mend_margins(const ibc_measure_settings *settings, ibc_measurement *m)
{
    ibc_goal goal = ibc_measure_goal(settings, m->data.source);
    ibc_targets targets = {0};
    ibc_status status = m->joined.count > 0 ? add_targets(settings, m, &targets, &goal) : IBC_OK;
    if (status == IBC_OK && m->joined.count > 0)
        status = ibc_mend_margins(m->points, &goal, m->graph);
    m->graph->pair_count = ibc_min(m->graph->pair_count, goal.closest_pairs);
    ibc_targets_release(&targets);
    return status;
}

/* The first search's margin and dimensions are those of the data as given. */
static ibc_status note_as_given(const ibc_measure_settings *settings, ibc_measurement *m)
{
    const ibc_dimension_settings *wanted = &settings->dimension;
    if (wanted->anchors > 0 || settings->kind->grouped || settings->values.noise > 0)
        return IBC_OK;
    ibc_margin margin;
    IBC_TRY(ibc_measure_margin(m->points, m->graph, &settings->margin, &margin));
    m->as_given.margin = margin.value;
    m->as_given.dimensions = ibc_allocate(wanted->k_count, sizeof(double));
    ibc_status status = ibc_agree(m->team, m->as_given.dimensions ? IBC_OK : IBC_ERROR_MEMORY);
    for (int i = 0; status == IBC_OK && i < wanted->k_count && isnan(wanted->given); i++) {
        ibc_dimension found;
        ibc_dimension_request request = {wanted->ks[i], .is_limited = true};
        status = ibc_measure_dimension(m->points, m->graph, request, &found);
        m->as_given.dimensions[i] = found.estimate;
        ibc_dimension_free(&found);
    }
    return status;
}

static ibc_status join(const ibc_measure_settings *settings, const ibc_chains *chains,
                       ibc_measurement *m)
{
    if (m->joined.count == 0)
        IBC_TRY(note_as_given(settings, m));
    IBC_TRY(ibc_join_points(m->points, chains->lowest, &m->joined));
    int64_t left = m->points->distinct_rows;
    if (left > 1 && left > ibc_wanted_k(settings))
        return mend_lists(settings, m);
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: joining the near-duplicates leaves only %" PRId64 " point%s, too few to "
                    "measure; %s",
                    m->data.source->name, left, left == 1 ? "" : "s",
                    isnan(settings->within) ? "use a smaller -k, or --skip-rule near-duplicates"
                                            : "use a smaller --within, or a larger --similarity");
}

/* One round. It clears *goes_on if another could find nothing more. */
static ibc_status find_and_join(const ibc_measure_settings *settings, ibc_chains *chains,
                                bool *only_anchors, bool *goes_on, ibc_measurement *m)
{
    bool is_given = !isnan(settings->within);
    IBC_TRY(ibc_chains_start(m->points, chains));
    IBC_TRY(is_given ? ibc_link_within(m->points, m->graph, settings->within, chains)
                     : ibc_link_clumps(m->points, m->graph, !*only_anchors, chains));
    int64_t count = ibc_chains_count_joined(chains);
    *goes_on = count > 0 && !is_given;
    if (!*only_anchors || count * ANCHORS_FOR_A_NEAR_DUPLICATE <= settings->dimension.anchors)
        return count > 0 ? join(settings, chains, m) : IBC_OK;
    *only_anchors = false;
    ibc_graph_free(m->graph);
    m->graph = NULL;
    return search(settings, false, m);
}

ibc_status ibc_search_distinct_points(const ibc_measure_settings *settings, ibc_measurement *m)
{
    bool only_anchors =
        ibc_seeks_only_anchors(settings) && settings->dimension.anchors < m->points->distinct_rows;
    IBC_TRY(search(settings, only_anchors, m));
    for (bool goes_on = m->graph && ibc_joins_near_duplicates(settings); goes_on;) {
        ibc_chains chains;
        ibc_status status = find_and_join(settings, &chains, &only_anchors, &goes_on, m);
        ibc_chains_release(&chains);
        IBC_TRY(status);
    }
    if (m->graph)
        IBC_TRY(mend_margins(settings, m));
    if (only_anchors || !m->graph)
        return IBC_OK;
    return ibc_keep_only_anchors(m->points, &settings->dimension, m->graph);
}
