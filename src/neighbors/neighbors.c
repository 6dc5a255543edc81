/* The search works on distinct points. Here the first k + 1 copies of a row each count as one: no
 * list can hold a later copy, and a later copy's own list is that of the last one that counts. */
#include "neighbors/neighbors.h"

#include "base/memory.h"
#include "base/status.h"
#include "search/checkpoint/checkpoint.h"
#include "search/queries.h"

#include <inttypes.h>
#include <stdlib.h>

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

static ibc_status claim_checkpoint(const ibc_neighbor_job *job, const ibc_points *points)
{
    if (!job->execution->checkpoint_directory)
        return IBC_OK;
    ibc_record *identity = ibc_record_create();
    ibc_record_set_text(identity, "kind", "neighbors");
    ibc_record_set_integer(identity, "k", job->k);
    return ibc_checkpoint_claim(job->team, points->execution.checkpoint_directory, points->digest,
                                identity);
}

static ibc_status find_for_rows(const ibc_neighbor_job *job, ibc_neighbor_lists *found)
{
    ibc_points *points = NULL;
    IBC_TRY(ibc_points_read(job->team, job->rows, job->execution, &points));
    found->count = points->own_rows;
    ibc_status status = claim_checkpoint(job, points);
    if (status == IBC_OK)
        status = ibc_graph_search(points, &(ibc_goal){.k = job->k}, &found->graph);
    ibc_points_free(points);
    if (status == IBC_OK)
        found->lists = found->graph->neighbors;
    return status;
}

static ibc_status find_for_queries(const ibc_neighbor_job *job, ibc_neighbor_lists *found)
{
    if (job->queries->rows == 0)
        return IBC_OK;
    ibc_query_search search;
    ibc_status status =
        ibc_query_search_start(job->team, job->rows, job->queries, job->execution, &search);
    if (status == IBC_OK)
        status = claim_checkpoint(job, search.points);
    if (status == IBC_OK)
        status = ibc_query_search_run(&search, job->k);
    *found = (ibc_neighbor_lists){search.nearest, search.count, search.graph};
    search.graph = NULL;
    ibc_query_search_release(&search);
    return status;
}

ibc_status ibc_find_neighbors(const ibc_neighbor_job *job, ibc_neighbor_lists *found)
{
    *found = (ibc_neighbor_lists){0};
    job->rows->kept_copies = job->k + 1;
    IBC_TRY(ibc_agree(job->team,
                      job->queries ? find_for_queries(job, found) : find_for_rows(job, found)));
    for (ibc_neighbor *at = found->lists; at < found->lists + found->count * job->k; at++) {
        at->distance = ibc_users_distance(job, at->distance);
        at->row = ibc_row_number(job->rows, at->row);
    }
    return IBC_OK;
}

/* One buffer serves both arrays in turn, as they can be most of a rank's memory. */
ibc_status ibc_record_neighbors(const ibc_neighbor *neighbors, int axes, const int64_t *shape,
                                ibc_record *record)
{
    int64_t count = axes == 1 ? shape[0] : shape[0] * shape[1];
    union {
        double distance;
        int64_t row;
    } *cells = ibc_allocate_bulk(count, sizeof *cells);
    if (!cells)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        cells[i].distance = neighbors[i].distance;
    ibc_record_set_array(record, "distances", IBC_VALUE_REAL, cells, axes, shape);
    for (int64_t i = 0; i < count; i++)
        cells[i].row = neighbors[i].row;
    ibc_record_set_array(record, "rows", IBC_VALUE_INTEGER, cells, axes, shape);
    free(cells);
    return ibc_record_status(record);
}
