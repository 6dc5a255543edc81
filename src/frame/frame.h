/* A frame takes stored rows to coordinates: it centres them, scales them and projects them on some
 * axes. None of that lengthens a difference by more than the gain, however well the frame fits. */
#ifndef IBC_FRAME_FRAME_H
#define IBC_FRAME_FRAME_H

#include "dataset/row_type.h"

#include <stddef.h>

enum { IBC_MAX_FITTED_AXES = 1024, IBC_MAX_AXES = 8192 };

typedef struct {
    int lines, width, channels; /* all 0 if the rows are not images */
    bool interleaved; /* a pixel's channels are side by side, and not in planes of their own */
} ibc_image_layout;

typedef struct {
    /* Its shape: plain values, which one rank can send to another. */
    double gain;            /* the frame's lengths are the data's times this */
    int axes;               /* 0 if rows are not projected */
    double shrink;          /* a fitted basis times this lengthens no vector */
    ibc_image_layout image; /* if it is set, the axes are coefficients of a cosine transform */
    bool keeps_columns;     /* the axes are the centred columns themselves */

    const ibc_storage *storage;
    const ibc_routines *routines;
    double *center;  /* one a feature */
    float *basis;    /* fitted axes: axes x features */
    uint16_t *order; /* cosines: the coefficient that each axis is */
} ibc_frame;

enum { IBC_FRAME_SHAPE_BYTES = offsetof(ibc_frame, storage) };

static inline int64_t ibc_frame_basis_bytes(const ibc_frame *frame)
{
    return frame->image.lines || frame->keeps_columns
               ? 0
               : frame->axes * frame->storage->features * (int64_t)sizeof *frame->basis;
}

/* Centres and scales `count` features from `first` on, and returns the sum of their squares. */
static inline double ibc_frame_center(const ibc_frame *frame, const uint8_t *row, int64_t first,
                                      int count, float *out)
{
    return ibc_stored_center(frame->storage, frame->routines, row, frame->center, frame->gain,
                             first, count, out);
}

#endif
