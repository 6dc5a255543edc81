/* A quick look at the values. */
#ifndef IBC_MEASURE_EVIDENCE_ROW_SAMPLE_H
#define IBC_MEASURE_EVIDENCE_ROW_SAMPLE_H

#include "dataset/points.h"

/* Collective. Gives rank 0 about a megabyte of rows from all over the data, but at least `least` if
 * there are so many. Free *values even on failure. */
ibc_status ibc_gather_row_sample(const ibc_points *points, int64_t least, double **values,
                                 int64_t *count);

#endif
