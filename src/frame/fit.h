/* Fitting a frame to a sample of stored rows. The calls that take an ibc_sample are Collective:
 * every rank must have the frame's shape and centre, and rank 0 gets the outcome. */
#ifndef IBC_FRAME_FIT_H
#define IBC_FRAME_FIT_H

#include "frame/frame.h"
#include "frame/sample.h"

/* Sets the centre, and a gain that brings a typical row's length to between 1 and 2, both unmoved
 * by far outliers. */
void ibc_frame_fit_center(ibc_frame *frame, const uint8_t *const *rows, int count);

/* Sets the centre to the medians of a few of the rows. */
void ibc_frame_center_on_medians(const ibc_frame *frame, const uint8_t *const *rows, int count);

/* A quantile of the rows' largest centred values. */
double ibc_frame_extreme(const ibc_frame *frame, const uint8_t *const *rows, int count,
                         double quantile);

/* Sets the centre to each feature's commoner value. Returns a row's mean number of set bits. */
double ibc_frame_fit_background(ibc_frame *frame, const uint8_t *const *rows, int count);

/* Sets the basis to `axes` leading principal components, roughly, and proves its shrink. */
ibc_status ibc_frame_fit_basis(ibc_frame *frame, const ibc_sample *sample, int axes);

/* Needs the centre. */
ibc_image_layout ibc_frame_find_image(const ibc_frame *frame, const uint8_t *const *rows,
                                      int count);

/* Takes as axes the image's widest cosine coefficients, `axes` of them at most. */
ibc_status ibc_frame_fit_order(ibc_frame *frame, const ibc_sample *sample, int axes);

#endif
