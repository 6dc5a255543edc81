/* Asking the search for what the options need, and no more. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"

#include <inttypes.h>
#include <stdlib.h>

/* The margin without its 100 closest pairs is the 101st. */
enum { PAIRS_FOR_LABEL_ERRORS = 101 };

static ibc_request make_request(const ibc_job *job, bool find_neighbors, bool find_margin)
{
    const ibc_options *options = job->options;
    ibc_request request = {.k = find_neighbors ? ibc_job_largest_k(job) : 0};
    if (!find_margin)
        return request;
    bool exact = ibc_options_is(options, "margin", "exact");
    int64_t pairs = exact ? 1 : 0;
    if (exact && job->evidence)
        pairs = PAIRS_FOR_LABEL_ERRORS;
    if (job->evidence && (exact || ibc_options_given(options, "closest-pairs")))
        pairs = ibc_max(pairs, ibc_options_integer(options, "closest-pairs"));
    request.closest_pairs = (int)pairs;
    request.other_class = ibc_options_flag(options, "audit");
    request.class_margins =
        request.other_class && job->source->labels.count <= IBC_CLASS_MARGINS_MAX_CLASSES;
    return request;
}

/* A uniform sample of the points, drawn alike by every rank. Before the survey, every row counts as
 * a point. *flags is NULL where all of them are anchors. */
static ibc_status sample_anchors(const ibc_job *job, int k, uint8_t **flags)
{
    int64_t rows = job->source->rows;
    int64_t left = job->points ? job->points->distinct_rows : rows;
    int64_t wanted = ibc_options_integer(job->options, "anchors");
    *flags = NULL;
    if (k == 0 || wanted == 0 || wanted >= left)
        return IBC_OK;
    *flags = ibc_allocate(rows, sizeof **flags);
    if (!*flags)
        return IBC_ERROR_MEMORY;
    ibc_random random = ibc_random_start(ibc_job_seed(job), "anchors", 0);
    for (int64_t row = 0; row < rows && wanted > 0; row++) {
        if (job->points && ibc_point_of(job->points, row) != row)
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

ibc_status ibc_job_claim_checkpoint(const ibc_job *job)
{
    /* Those that change the values come before the digest, so that a refusal names the cause. */
    static const char *const DECIDING[] = {"kind",  "invert",        "standardize", "noise",
                                           "seed",  "anchors",       "dimension",   "margin",
                                           "audit", "closest-pairs", "no-evidence"};
    const char *directory = job->execution.checkpoint_directory;
    if (!directory)
        return IBC_OK;
    ibc_record *options = ibc_record_create();
    ibc_record *identity = ibc_record_create();
    ibc_options_record(job->options, IBC_ROLE_POINTS | IBC_ROLE_MEASUREMENT, options);
    for (int i = 0; i < IBC_COUNT_OF(DECIDING); i++) {
        ibc_record_set_text(identity, DECIDING[i], "not given");
        ibc_record_copy_key(identity, options, DECIDING[i]);
    }
    ibc_record_set_integer(identity, "k", ibc_job_largest_k(job));
    ibc_record_set_text(identity, "digest", job->points->digest);
    ibc_status status = ibc_record_status(options);
    status = ibc_agree(job->team, status == IBC_OK ? ibc_record_status(identity) : status);
    if (status == IBC_OK)
        status = ibc_checkpoint_claim(job->team, directory, identity);
    ibc_record_free(options);
    ibc_record_free(identity);
    return status;
}

ibc_status ibc_job_search(ibc_job *job, bool find_neighbors, bool find_margin)
{
    ibc_request request = make_request(job, find_neighbors, find_margin);
    IBC_TRY(check_enough(job->source, job->points->distinct_rows, request.k));
    if (find_margin && job->points->distinct_rows < 2)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s: all the rows are equal, so there is no margin",
                        job->source->name);
    if (request.k == 0 && request.closest_pairs == 0 && !request.other_class)
        return IBC_OK;
    uint8_t *anchors = NULL;
    ibc_status status = ibc_agree(job->team, sample_anchors(job, request.k, &anchors));
    request.anchors = anchors;
    if (status == IBC_OK)
        status = ibc_graph_search(job->points, &request, &job->graph);
    free(anchors);
    return status;
}

ibc_status ibc_job_forecast(const ibc_job *job, bool find_neighbors, bool find_margin)
{
    ibc_request request = make_request(job, find_neighbors, find_margin);
    if (request.k == 0 && request.closest_pairs == 0 && !request.other_class) {
        ibc_record_set_text(job->record, "search", "none");
        return IBC_OK;
    }
    ibc_record_set_integer(job->record, "k", request.k);
    uint8_t *anchors = NULL;
    ibc_status status = ibc_agree(job->team, sample_anchors(job, request.k, &anchors));
    request.anchors = anchors;
    if (status == IBC_OK && job->source->rows <= request.k)
        status = check_enough(job->source, job->source->rows, request.k);
    if (status == IBC_OK)
        status =
            ibc_graph_forecast(job->team, job->source, &job->execution, &request,
                               (int)ibc_options_integer(job->options, "plan-ranks"), job->record);
    free(anchors);
    return status;
}
