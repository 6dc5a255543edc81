/* How much the classes overlap: the nearest-neighbour error, and the audit. All Collective. */
#ifndef IBC_MEASURE_EVIDENCE_CLASSES_H
#define IBC_MEASURE_EVIDENCE_CLASSES_H

#include "search/graph.h"

/* The share of the anchors' rows whose nearest other row has another label. */
ibc_status ibc_nearest_neighbor_error(const ibc_points *points, const ibc_graph *graph,
                                      double *error);

enum { IBC_AUDIT_QUANTILES = 11 };

/* Scaled. */
typedef struct {
    const double *shares;                  /* NULL except on rank 0 */
    double distances[IBC_AUDIT_QUANTILES]; /* to another class, at those quantiles */
    double
        *class_margins; /* classes x classes, or NULL if there are too many; the caller frees it */
} ibc_audit;

/* Takes the graph's matrix of class margins, as it may be large. */
ibc_status ibc_audit_classes(const ibc_points *points, ibc_graph *graph, ibc_audit *audit);

#endif
