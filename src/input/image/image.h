/* The pixels of one image. All Local, and safe on any thread. The messages name no file. */
#ifndef IBC_INPUT_IMAGE_IMAGE_H
#define IBC_INPUT_IMAGE_IMAGE_H

#include "base/status.h"
#include "input/data_file/row.h"

#include <stdbool.h>
#include <stdint.h>

#define IBC_LIMIT_PIXELS (INT64_C(1) << 27)
#define IBC_LIMIT_IMAGE_FILE_BYTES (INT64_C(1) << 30)

typedef struct {
    int32_t width;
    int32_t height;
    uint8_t channels; /* 1 for grey, 3 for red, green and blue */
    uint8_t bits;     /* 8 or 16 */
    bool transparent; /* in part; the colours are given as stored, with alpha left out */
} ibc_image_shape;

typedef struct {
    ibc_image_shape shape;
    uint16_t *samples; /* height x width x channels; the owner frees them, on failure too */
} ibc_image;

/* Sets the width and height from the value of --resize. */
ibc_status ibc_image_take_size(const char *text, ibc_image_shape *shape);

/* By the filter of window.h. */
ibc_status ibc_image_resize(ibc_image *image, int32_t width, int32_t height);

/* Writes the image with as many channels and bits as `shape`, which has no fewer. */
void ibc_image_store(const ibc_image *image, const ibc_image_shape *shape, void *out);

ibc_status ibc_image_check_size(int64_t width, int64_t height);

/* The layout of rows that are such images, but for their number. `place` is for the message. */
ibc_status ibc_image_row_layout(const char *place, const ibc_image_shape *shape,
                                ibc_row_layout *layout);

static inline int64_t ibc_image_samples(const ibc_image_shape *shape)
{
    return (int64_t)shape->width * shape->height * shape->channels;
}

#endif
