/* Thumbnails of the closest pairs, where the rows are images. */
#ifndef IBC_MEASURE_EVIDENCE_PICTURES_H
#define IBC_MEASURE_EVIDENCE_PICTURES_H

#include "search/graph.h"

enum { IBC_PICTURE_AXES = 5 };

typedef struct {
    int64_t
        shape[IBC_PICTURE_AXES]; /* pairs, 2, height, width, channels; zeros if there are none */
    uint8_t *pixels;             /* drawn on rank 0; the caller frees them, even on failure */
} ibc_pictures;

/* Collective. Draws the first of the pairs, or nothing unless the rows are images. */
ibc_status ibc_draw_pairs(const ibc_points *points, const ibc_close_pair *pairs, int64_t count,
                          ibc_pictures *pictures);

#endif
