/* The rows that a frame is fitted to: distinct points from all over the data. */
#ifndef IBC_FRAME_SAMPLE_H
#define IBC_FRAME_SAMPLE_H

#include "dataset/points.h"

/* Stored rows for the ranks to work on together. Rank 0 has them all, and each other rank only its
 * own: a run that follows those of the lower ranks. */
typedef struct {
    const ibc_team *team;
    int threads;
    const uint8_t **rows; /* among the copies, or among the rows that this rank holds */
    int count, own_first, own_end;
    uint8_t *copies;
} ibc_sample;

/* Local. About how many rows all the ranks' samples have together. */
int64_t ibc_sample_rows(const ibc_points *points);

/* Collective. Release the sample even after a failure. */
ibc_status ibc_sample_gather(const ibc_points *points, ibc_sample *sample);
void ibc_sample_release(ibc_sample *sample);

#endif
