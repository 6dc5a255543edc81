/* A fixed basis for images: sums of square patches, then the orthonormal cosine transform along the
 * channels, the lines and the columns. Only the lower frequencies are computed. */
#ifndef IBC_FRAME_DCT_H
#define IBC_FRAME_DCT_H

#include "frame/frame.h"

enum { IBC_DCT_MAX_SIDE = 8192, IBC_DCT_MAX_CHANNELS = 4 };

/* One thread's tables and space. */
typedef struct ibc_dct ibc_dct;

/* How many coefficients an image has. The frame's `order` picks its axes among them. */
int ibc_dct_size(const ibc_image_layout *image);

/* A bound on the length of all the coefficients' rounding errors, for a centred row of length 1. */
double ibc_dct_error(const ibc_image_layout *image);

int64_t ibc_dct_bytes(const ibc_frame *frame);

/* Sets a transform up in that many zeroed bytes. */
ibc_dct *ibc_dct_start(const ibc_frame *frame, void *memory);

/* Returns the centred row's coefficients, which last until the next call, and its squared length.
 */
const float *ibc_dct_transform(ibc_dct *dct, const uint8_t *row, double *squares);

#endif
