/* The plain neighbour graph, in which duplicates are neighbours at distance 0. */
#ifndef IBC_NEIGHBORS_NEIGHBORS_H
#define IBC_NEIGHBORS_NEIGHBORS_H

#include "parallel/execution.h"
#include "source/source.h"

/* Local. Refuses sources that cannot give k neighbours. `queries` may be NULL. */
ibc_status ibc_check_neighbor_sizes(const ibc_source *rows, const ibc_source *queries, int k);

/* Collective. Sets `distances` and `rows` in the record, for this rank's queries, or for its rows
 * if `queries` is NULL. The sources have passed that check, have the same scale and no labels. */
ibc_status ibc_find_neighbors(const ibc_team *team, ibc_source *rows, ibc_source *queries, int k,
                              const ibc_execution *execution, ibc_record *record);

#endif
