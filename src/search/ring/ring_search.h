/* Takes every block of every rank past every other. */
#ifndef IBC_SEARCH_RING_RING_SEARCH_H
#define IBC_SEARCH_RING_RING_SEARCH_H

#include "search/block/worker.h"
#include "search/ring/layout.h"

/* What one rank did. */
typedef struct {
    ibc_tally tally;
    double waited_seconds;
    double resumed_share; /* of the work, which a checkpoint had done */
} ibc_ring_report;

/* Collective. Fills the empty lists of this rank's rows, and offers `nearest` the pairs it meets.
 */
ibc_status ibc_ring_search(const ibc_points *points, const ibc_layout *layout, ibc_nearest *nearest,
                           ibc_list_entry *lists, ibc_ring_report *report);

#endif
