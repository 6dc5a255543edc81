/* The search works on distinct points. Here the first k + 1 copies of a row each count as one: no
 * list can hold a later copy, and a later copy's own list is that of the last one that counts. */
#include "neighbors/neighbors.h"

#include "base/memory.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"
#include "search/queries.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const ibc_team *team;
    ibc_source *rows;
    ibc_source *queries; /* may be NULL */
    int k;
    const ibc_execution *execution;
} neighbor_job;

ibc_status ibc_check_neighbor_sizes(const ibc_source *rows, const ibc_source *queries, int k)
{
    int64_t available = queries || rows->rows == 0 ? rows->rows : rows->rows - 1;
    if (k > available)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has %" PRId64 " rows, so k can be at most %" PRId64 ", and not %d",
                        rows->name, rows->rows, available, k);
    if (queries && queries->features != rows->features)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has %" PRId64 " features but %s has %" PRId64
                        "; they must have the same columns",
                        rows->name, rows->features, queries->name, queries->features);
    return IBC_OK;
}

static ibc_status claim_checkpoint(const neighbor_job *job, const ibc_points *points)
{
    if (!job->execution->checkpoint_directory)
        return IBC_OK;
    ibc_record *identity = ibc_record_create();
    ibc_record_set_text(identity, "kind", "neighbors");
    ibc_record_set_integer(identity, "k", job->k);
    ibc_record_set_text(identity, "digest", points->digest);
    ibc_status status = ibc_agree(job->team, ibc_record_status(identity));
    if (status == IBC_OK)
        status = ibc_checkpoint_claim(job->team, points->execution.checkpoint_directory, identity);
    ibc_record_free(identity);
    return status;
}

/* One buffer serves both arrays in turn, as they can be most of a rank's memory. */
static ibc_status write_arrays(const neighbor_job *job, const ibc_neighbor *found, int64_t count,
                               ibc_record *record)
{
    const int64_t shape[] = {count, job->k};
    union {
        double distance;
        int64_t row;
    } *cells = ibc_allocate_bulk(count * job->k, sizeof *cells);
    if (!cells)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count * job->k; i++)
        cells[i].distance = found[i].distance * job->rows->scale;
    ibc_record_set_array(record, "distances", IBC_VALUE_REAL, cells, 2, shape);
    for (int64_t i = 0; i < count * job->k; i++)
        cells[i].row = ibc_row_number(job->rows, found[i].row);
    ibc_record_set_array(record, "rows", IBC_VALUE_INTEGER, cells, 2, shape);
    free(cells);
    return ibc_record_status(record);
}

static ibc_status find_for_rows(const neighbor_job *job, ibc_record *record)
{
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    IBC_TRY(ibc_points_read(job->team, job->rows, job->execution, &points));
    int64_t count = points->own_rows;
    ibc_status status = claim_checkpoint(job, points);
    if (status == IBC_OK)
        status = ibc_graph_search(points, &(ibc_request){.k = job->k}, &graph);
    ibc_points_free(points);
    if (status == IBC_OK)
        status = write_arrays(job, graph->neighbors, count, record);
    ibc_graph_free(graph);
    return status;
}

static ibc_status find_for_queries(const neighbor_job *job, ibc_record *record)
{
    if (job->queries->rows == 0)
        return write_arrays(job, NULL, 0, record);
    ibc_query_search search;
    ibc_status status =
        ibc_query_search_start(job->team, job->rows, job->queries, job->execution, &search);
    if (status == IBC_OK)
        status = claim_checkpoint(job, search.points);
    if (status == IBC_OK)
        status = ibc_query_search_run(&search, job->k);
    if (status == IBC_OK)
        status = write_arrays(job, search.nearest, search.count, record);
    ibc_query_search_release(&search);
    return status;
}

ibc_status ibc_find_neighbors(const ibc_team *team, ibc_source *rows, ibc_source *queries, int k,
                              const ibc_execution *execution, ibc_record *record)
{
    neighbor_job job = {team, rows, queries, k, execution};
    rows->kept_copies = k + 1;
    IBC_TRY(
        ibc_agree(team, queries ? find_for_queries(&job, record) : find_for_rows(&job, record)));
    if (execution->checkpoint_directory)
        ibc_checkpoint_clear(team, execution->checkpoint_directory);
    return IBC_OK;
}
