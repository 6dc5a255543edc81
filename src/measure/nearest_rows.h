/* The nearest other rows of the rows by which a vote of neighbours is judged. Unlike in the graph,
 * every copy of a point counts, and a row's own copies are at distance 0. */
#ifndef IBC_MEASURE_NEAREST_ROWS_H
#define IBC_MEASURE_NEAREST_ROWS_H

#include "search/graph.h"

/* Of more rows than this, only a sample is judged. */
enum { IBC_VOTERS = 32, IBC_MOST_JUDGED_WHOLE = 5000, IBC_JUDGED_SAMPLE = 2000 };

/* This rank's share of the judged rows. */
typedef struct {
    int64_t count;
    int length; /* IBC_VOTERS, unless there are fewer other rows */
    /* count x (1 + length): each judged row itself, then the others by (distance, row). */
    ibc_neighbor *lists;
} ibc_nearest_rows;

/* Collective. Has a search find the voters of a sample's points along with its own lists, which
 * spares a further search. `room` is for twice IBC_JUDGED_SAMPLE. */
ibc_status ibc_ask_for_voters(const ibc_points *points, uint64_t seed, int64_t *room,
                              ibc_goal *goal);

/* Collective. `graph` may be NULL. The caller frees the lists, even on failure. */
ibc_status ibc_find_nearest_rows(ibc_points *points, const ibc_graph *graph, uint64_t seed,
                                 ibc_nearest_rows *nearest);

#endif
