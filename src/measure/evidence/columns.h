/* Whether one column decides the distances. A column's share of the total variance is its share of
 * the mean squared distance between two rows. */
#ifndef IBC_MEASURE_EVIDENCE_COLUMNS_H
#define IBC_MEASURE_EVIDENCE_COLUMNS_H

#include "dataset/points.h"

typedef struct {
    int64_t column;
    double share; /* of the variance; 0 if no column dominates */
} ibc_dominant_column;

/* Collective. Judges from a sample, and answers on rank 0. */
ibc_status ibc_find_dominant_column(const ibc_points *points, ibc_dominant_column *dominant);

#endif
