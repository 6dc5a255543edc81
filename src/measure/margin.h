/* The margin: the closest pair that the search found, a quantile, an estimate from random pairs, or
 * as given.
 */
#ifndef IBC_MEASURE_MARGIN_H
#define IBC_MEASURE_MARGIN_H

#include "measure/settings.h"
#include "search/graph.h"

typedef struct {
    double value;        /* scaled; NaN where there are no labels to measure it by */
    double robust;       /* scaled; NaN unless it was wanted and there are labels */
    ibc_close_pair pair; /* of an exact margin, traced to the source that was opened */
} ibc_margin;

/* Collective. */
ibc_status ibc_measure_margin(const ibc_points *points, const ibc_graph *graph,
                              const ibc_margin_settings *settings, ibc_margin *margin);

#endif
