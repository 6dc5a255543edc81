#include "measure/search.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/random.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* The margin without its 100 closest pairs is the 101st. */
enum { PAIRS_FOR_LABEL_ERRORS = 101 };

ibc_request ibc_measure_request(const ibc_measure_settings *settings, const ibc_source *source)
{
    bool neighbors = settings->keep_neighbors || isnan(settings->dimension.given);
    ibc_request request = {.k = neighbors ? ibc_largest_k(&settings->dimension) : 0};
    if (!source->labels.codes)
        return request;
    int for_margin = settings->evidence.wanted ? PAIRS_FOR_LABEL_ERRORS : 1;
    request.closest_pairs =
        (int)ibc_max(settings->evidence.closest_pairs,
                     settings->margin.method == IBC_MARGIN_EXACT ? for_margin : 0);
    request.other_class = settings->evidence.audit;
    request.class_margins =
        settings->evidence.audit && source->labels.count <= IBC_CLASS_MARGINS_MAX_CLASSES;
    return request;
}

static bool asks_nothing(const ibc_request *request)
{
    return request->k == 0 && request->closest_pairs == 0 && !request->other_class;
}

/* A uniform sample of the points, drawn alike by every rank. With NULL `points`, every row counts
 * as one. *flags is NULL where all of them are anchors. */
static ibc_status sample_anchors(const ibc_points *points, int64_t rows, int k,
                                 const ibc_dimension_settings *dimension, uint8_t **flags)
{
    int64_t left = points ? points->distinct_rows : rows;
    int64_t wanted = dimension->anchors;
    *flags = NULL;
    if (k == 0 || wanted == 0 || wanted >= left)
        return IBC_OK;
    *flags = ibc_allocate(rows, sizeof **flags);
    if (!*flags)
        return IBC_ERROR_MEMORY;
    ibc_random random = ibc_random_start(dimension->seed, "anchors", 0);
    for (int64_t row = 0; row < rows && wanted > 0; row++) {
        if (points && ibc_point_of(points, row) != row)
            continue;
        (*flags)[row] = ibc_random_below(&random, left--) < wanted;
        wanted -= (*flags)[row];
    }
    return IBC_OK;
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

ibc_status ibc_measure_search(ibc_points *points, ibc_request request,
                              const ibc_dimension_settings *dimension, ibc_graph **graph)
{
    const ibc_source *source = points->source;
    IBC_TRY(check_enough(source, points->distinct_rows, request.k));
    if (source->labels.codes && points->distinct_rows < 2)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: all the rows are equal, so there is no margin",
                        source->name);
    if (asks_nothing(&request))
        return IBC_OK;
    uint8_t *anchors = NULL;
    ibc_status status = ibc_agree(
        points->team, sample_anchors(points, source->rows, request.k, dimension, &anchors));
    request.anchors = anchors;
    if (status == IBC_OK)
        status = ibc_graph_search(points, &request, graph);
    free(anchors);
    return status;
}

ibc_status ibc_measure_forecast(const ibc_team *team, ibc_source *source,
                                const ibc_measure_settings *settings, ibc_record *plan)
{
    ibc_request request = ibc_measure_request(settings, source);
    if (asks_nothing(&request)) {
        ibc_record_set_text(plan, "search", "none");
        return IBC_OK;
    }
    IBC_TRY(check_enough(source, source->rows, request.k));
    ibc_record_set_integer(plan, "k", request.k);
    uint8_t *anchors = NULL;
    ibc_status status = ibc_agree(
        team, sample_anchors(NULL, source->rows, request.k, &settings->dimension, &anchors));
    request.anchors = anchors;
    if (status == IBC_OK)
        status = ibc_graph_forecast(team, source, &settings->execution, &request,
                                    settings->plan_ranks, plan);
    free(anchors);
    return status;
}

ibc_status ibc_measure_claim_checkpoint(const ibc_points *points, const ibc_record *identity)
{
    if (!identity)
        return IBC_OK;
    ibc_record *claim = ibc_record_copy(identity);
    ibc_record_set_text(claim, "digest", points->digest);
    ibc_status status = ibc_agree(points->team, ibc_record_status(claim));
    if (status == IBC_OK)
        status = ibc_checkpoint_claim(points->team, points->execution.checkpoint_directory, claim);
    ibc_record_free(claim);
    return status;
}
