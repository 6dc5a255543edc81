/* Bringing a graph up to date once near-duplicates have been joined. */
#ifndef IBC_MEASURE_MEND_H
#define IBC_MEASURE_MEND_H

#include "search/graph.h"

/* A search finds so many more of the least distances to another class than are needed, so that
 * enough are left after a join. */
enum { IBC_SPARE_OTHERS = 256 };

typedef enum { IBC_GRAPH_LISTS, IBC_GRAPH_MARGINS } ibc_graph_part;

/* Collective. Makes one part of *graph what the request would give now, and searches again only if
 * it named a point that is gone. `joined` is how many have gone since the margins were found. */
ibc_status ibc_mend_graph(ibc_points *points, const ibc_goal *goal, ibc_graph_part part,
                          int64_t joined, ibc_graph **graph);

#endif
