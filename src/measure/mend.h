/* Bringing a graph up to date once near-duplicates have been joined. A join takes points away and
 * leaves the others where they are, so most of the graph is still right. */
#ifndef IBC_MEASURE_MEND_H
#define IBC_MEASURE_MEND_H

#include "search/graph.h"

/* Collective. Replaces *graph by one whose lists of neighbours are those that the goal would give
 * now. Its margins stay as they were. */
ibc_status ibc_mend_lists(ibc_points *points, const ibc_goal *goal, ibc_graph **graph);

/* Local. The goal with more closest pairs and least distances to another class than it needs, so
 * that enough are left after a join. */
ibc_goal ibc_goal_with_spares(ibc_goal goal);

/* Collective. Makes the margins those that the goal would give now. They were found with spares. */
ibc_status ibc_mend_margins(ibc_points *points, const ibc_goal *goal, ibc_graph *graph);

/* Local. Exchanges the closest pairs, the points of another class and the classes' margins. */
void ibc_swap_margins(ibc_graph *a, ibc_graph *b);

#endif
