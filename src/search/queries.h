/* The nearest rows of one source to each row of another. */
#ifndef IBC_SEARCH_QUERIES_H
#define IBC_SEARCH_QUERIES_H

#include "dataset/interleave.h"
#include "search/graph.h"

typedef struct {
    ibc_source *both; /* interleaved */
    ibc_points *points;
    ibc_graph *graph;
    int64_t first, count; /* this rank's shard of the queries */
    /* count x k, in the graph, by their rows in the first source; {NaN, -1} where there are too few
     */
    ibc_neighbor *nearest;
} ibc_query_search;

/* Collective. Reads the points. The sources are borrowed, and must have the same width and scale.
 * Of equal rows, only the first `rows->kept_copies` can be found, or else the first alone. Release
 * the search even on failure. */
ibc_status ibc_query_search_start(const ibc_team *team, ibc_source *rows, ibc_source *queries,
                                  const ibc_execution *execution, ibc_query_search *search);

/* Collective. Finds the k nearest. */
ibc_status ibc_query_search_run(ibc_query_search *search, int k);

/* Local. */
void ibc_query_search_release(ibc_query_search *search);

#endif
