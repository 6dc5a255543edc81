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

/* With a graph, this brings the given part up to date. The targets are read again, as they follow
 * the points. */
static ibc_status search(const ibc_measure_settings *settings, bool only_anchors,
                         ibc_graph_part part, ibc_measurement *m)
{
    ibc_goal goal = ibc_measure_goal(settings, m->data.source);
    ibc_targets targets = {0};
    uint8_t *anchors = NULL;
    ibc_status status = IBC_OK;
    if (settings->margin.by_targets && part == IBC_GRAPH_MARGINS) {
        status = ibc_targets_read(m->points, m->data.targets, settings->margin.tolerance, &targets);
        goal.targets = &targets;
        m->tolerance = targets.tolerance;
    }
    if (status == IBC_OK && m->joined.count == 0)
        status =
            ibc_measure_claim_checkpoint(m->points, goal.targets, settings->checkpoint_identity);
    if (status == IBC_OK && only_anchors && !m->graph && goal.k > 0)
        status = ibc_draw_anchors(m->points, &settings->dimension, &anchors);
    goal.anchors = anchors;
    int64_t judged[2 * IBC_JUDGED_SAMPLE];
    if (status == IBC_OK && settings->knn_error &&
        (m->data.source->labels.codes || m->data.targets))
        status = ibc_ask_for_voters(m->points, settings->values.seed, judged, &goal);
    if (status == IBC_OK)
        status = m->graph ? ibc_mend_graph(m->points, &goal, part, m->joined.count, &m->graph)
                          : ibc_measure_search(m->points, goal, ibc_wanted_k(settings), &m->graph);
    ibc_targets_release(&targets);
    free(anchors);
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
        return search(settings, false, IBC_GRAPH_LISTS, m);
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
    return search(settings, false, IBC_GRAPH_MARGINS, m);
}

ibc_status ibc_search_distinct_points(const ibc_measure_settings *settings, ibc_measurement *m)
{
    bool only_anchors =
        ibc_seeks_only_anchors(settings) && settings->dimension.anchors < m->points->distinct_rows;
    IBC_TRY(search(settings, only_anchors, IBC_GRAPH_MARGINS, m));
    for (bool goes_on = m->graph && ibc_joins_near_duplicates(settings); goes_on;) {
        ibc_chains chains;
        ibc_status status = find_and_join(settings, &chains, &only_anchors, &goes_on, m);
        ibc_chains_release(&chains);
        IBC_TRY(status);
    }
    if (m->joined.count > 0 && m->graph)
        IBC_TRY(search(settings, false, IBC_GRAPH_MARGINS, m));
    if (only_anchors || !m->graph)
        return IBC_OK;
    return ibc_keep_only_anchors(m->points, &settings->dimension, m->graph);
}
