/* The distributed search, and what it finds. Units and row numbers are those of points.h. */
#ifndef IBC_SEARCH_GRAPH_H
#define IBC_SEARCH_GRAPH_H

#include "dataset/goal.h"
#include "dataset/points.h"

typedef struct {
    double distance;
    int64_t row;
} ibc_neighbor;

typedef struct {
    double distance;
    double squared;  /* as summed, so exact for integer data */
    int64_t rows[2]; /* ascending: the lowest rows of the two points whose labels differ */
} ibc_close_pair;

typedef struct {
    /* This rank's rows. A duplicate has its point's entries; an entry not sought is {NaN, -1}. */
    int k;
    ibc_neighbor *neighbors; /* own_rows x k, by (distance, row) */
    /* own_rows x as many as were asked for, or NULL. A conflict counts as another label to all. */
    ibc_neighbor *other_class;
    int64_t own_settled;   /* the pairs whose exact distance this rank needed */
    double waited_seconds; /* spent waiting for other ranks */

    /* The closest, by (distance, rows) and the same on every rank; fewer than asked for if there
     * are no more. Or all within the radius, and a few just beyond it, that this rank met: in no
     * order, and some perhaps twice. */
    ibc_close_pair *pairs;
    int64_t pair_count;

    /* The same on every rank. */
    double *class_margins; /* classes x classes, or NULL; infinite where there is no pair */
    int long_k;
    int64_t long_count, *long_rows; /* as they were asked for */
    ibc_neighbor *long_neighbors;   /* long_count x long_k */
    ibc_record *notes; /* how it ran: kernel, search, blas_core, threads, blocks and so on */
} ibc_graph;

/* Collective. IBC_STOPPED if it was asked to stop and has saved a checkpoint. */
ibc_status ibc_graph_search(ibc_points *points, const ibc_goal *goal, ibc_graph **graph);

/* Local. A point's long list, or NULL if it has none. */
const ibc_neighbor *ibc_graph_long_list(const ibc_graph *graph, int64_t row);

/* Local. Accepts NULL. */
void ibc_graph_free(ibc_graph *graph);

typedef struct {
    int ranks; /* 0 for those of the team */
    double link_bytes_per_second;
    /* With a test set: its rows, the searches between it and the data, and the pairs of rows in
     * the transport problem. */
    int64_t test_rows, test_searches, transport_pairs;
} ibc_planned_job;

/* Collective. Adds to `plan` how the search would run in that job, and its time as estimated from a
 * sample. Reads only that sample. */
ibc_status ibc_graph_forecast(const ibc_team *team, ibc_source *source,
                              const ibc_execution *execution, const ibc_goal *goal,
                              ibc_planned_job job, ibc_record *plan);

#endif
