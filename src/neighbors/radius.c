/* The search finds pairs whose labels differ. Queries and rows are two classes; without queries,
 * each row is a class of its own. */
#include "neighbors/radius.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/route.h"
#include "search/queries.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int64_t place; /* of the row or query whose neighbour this is, among the points */
    ibc_neighbor neighbor;
} edge;

static int compare_edges(const void *a, const void *b)
{
    const edge *x = a, *y = b;
    if (x->place != y->place)
        return x->place < y->place ? -1 : 1;
    if (x->neighbor.distance != y->neighbor.distance)
        return x->neighbor.distance < y->neighbor.distance ? -1 : 1;
    return (x->neighbor.row > y->neighbor.row) - (x->neighbor.row < y->neighbor.row);
}

static ibc_status label_each_row(const ibc_team *team, ibc_source *rows)
{
    if (rows->rows > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_INPUT, "%s has over %" PRId32 " rows; pass some as queries",
                        rows->name, INT32_MAX);
    int64_t first = ibc_shard_start(rows, team->rank, team->size);
    int64_t count = ibc_shard_start(rows, team->rank + 1, team->size) - first;
    int32_t *codes = ibc_allocate(count, sizeof *codes);
    rows->labels = (ibc_categories){codes, (int32_t)rows->rows, .first_row = first};
    for (int64_t own = 0; codes && own < count; own++)
        codes[own] = (int32_t)(first + own);
    return codes ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status start(const ibc_neighbor_job *job, ibc_query_search *search)
{
    job->rows->kept_copies = INT32_MAX;
    if (job->queries)
        return ibc_query_search_start(job->team, job->rows, job->queries, job->execution, search);
    IBC_TRY(ibc_agree(job->team, label_each_row(job->team, job->rows)));
    IBC_TRY(ibc_points_read(job->team, job->rows, job->execution, &search->points));
    search->count = search->points->own_rows;
    return IBC_OK;
}

/* Returns how many. The radius is tested on the distance that the user will see. */
static int64_t list_edges(const ibc_neighbor_job *job, const ibc_query_search *search,
                          double radius, edge *edges)
{
    int64_t count = 0;
    for (int64_t i = 0; i < search->graph->pair_count; i++) {
        const ibc_close_pair *pair = &search->graph->pairs[i];
        double distance = ibc_users_distance(job, pair->distance);
        for (int end = 0; end < 2 && distance <= radius; end++) {
            int64_t row = pair->rows[end];
            if (job->queries && ibc_interleaved_side(search->both, row) == IBC_SIDE_QUERIES)
                continue;
            row = job->queries ? ibc_interleaved_row(search->both, row) : row;
            edges[count++] = (edge){pair->rows[!end], {distance, ibc_row_number(job->rows, row)}};
        }
    }
    return count;
}

/* The neighbours are packed into the edges' own memory. */
static ibc_status record_edges(const ibc_query_search *search, edge *edges, int64_t count,
                               ibc_record *record)
{
    int64_t first = search->points->first_row + search->points->own_rows - search->count, kept = 0;
    int64_t *starts = ibc_allocate(search->count + 1, sizeof *starts);
    if (!starts)
        return IBC_ERROR_MEMORY;
    qsort(edges, (size_t)count, sizeof *edges, compare_edges);
    edge last = {.place = -1};
    for (int64_t i = 0; i < count; i++) {
        if (compare_edges(&last, &edges[i]) == 0)
            continue;
        last = edges[i];
        starts[last.place - first + 1]++;
        memcpy((ibc_neighbor *)edges + kept++, &last.neighbor, sizeof last.neighbor);
    }
    for (int64_t own = 0; own < search->count; own++)
        starts[own + 1] += starts[own];
    ibc_record_set_array(record, "starts", IBC_VALUE_INTEGER, starts, 1,
                         (int64_t[]){search->count + 1});
    free(starts);
    return ibc_record_neighbors((ibc_neighbor *)edges, 1, &kept, record);
}

static ibc_status find(const ibc_neighbor_job *job, ibc_query_search *search, double radius,
                       ibc_record *record)
{
    ibc_goal goal = {.radius = job->is_cosine ? sqrt(2 * radius) : radius / job->rows->scale,
                     .all_pairs = true};
    IBC_TRY(ibc_graph_search(search->points, &goal, &search->graph));
    edge *edges = ibc_allocate(2 * search->graph->pair_count, sizeof *edges);
    void *own = NULL;
    int64_t count = edges ? list_edges(job, search, radius, edges) : 0;
    ibc_graph_free(search->graph);
    search->graph = NULL;
    ibc_status status = ibc_agree(job->team, edges ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_send_to_holders(job->team, search->points->shard_starts, edges, sizeof *edges,
                                     count, &own, &count);
    free(edges);
    if (status == IBC_OK)
        status = record_edges(search, own, count, record);
    free(own);
    return status;
}

ibc_status ibc_find_within_radius(const ibc_neighbor_job *job, double radius, ibc_record *record)
{
    ibc_query_search search = {0};
    ibc_status status = start(job, &search);
    if (status == IBC_OK)
        status = find(job, &search, radius, record);
    ibc_query_search_release(&search);
    return status;
}
