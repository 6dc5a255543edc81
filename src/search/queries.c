#include "search/queries.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/sparse_rows.h"

#include <stdlib.h>
#include <string.h>

ibc_status ibc_query_search_start(const ibc_team *team, ibc_source *rows, ibc_source *queries,
                                  const ibc_execution *execution, ibc_query_search *search)
{
    *search = (ibc_query_search){.first = ibc_shard_start(queries, team->rank, team->size)};
    search->count = ibc_shard_start(queries, team->rank + 1, team->size) - search->first;
    IBC_TRY(ibc_agree(team, ibc_interleave(team, rows, queries, &search->both)));
    search->both->kept_copies = rows->kept_copies;
    ibc_status status = ibc_points_read(team, search->both, execution, &search->points);
    if (status != IBC_ERROR_INPUT)
        return status;
    /* Finds the fault again in its own source, under its own row number. */
    IBC_TRY(ibc_check_rows(team, rows));
    IBC_TRY(ibc_check_rows(team, queries));
    return status;
}

ibc_status ibc_query_search_run(ibc_query_search *search, int k)
{
    ibc_points *points = search->points;
    int64_t seam = points->own_rows - search->count;
    uint8_t *is_query = ibc_allocate(points->own_rows, sizeof *is_query);
    ibc_status status = ibc_agree(points->team, is_query ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        memset(is_query + seam, 1, (size_t)search->count);
        ibc_goal goal = {.other_class = k, .anchors = is_query};
        status = ibc_graph_search(points, &goal, &search->graph);
    }
    free(is_query);
    IBC_TRY(status);
    search->nearest = search->graph->other_class + seam * k;
    for (int64_t i = 0; i < search->count * k; i++)
        if (search->nearest[i].row >= 0)
            search->nearest[i].row = ibc_interleaved_row(search->both, search->nearest[i].row);
    return IBC_OK;
}

void ibc_query_search_release(ibc_query_search *search)
{
    ibc_graph_free(search->graph);
    ibc_points_free(search->points);
    ibc_source_close(search->both);
}
