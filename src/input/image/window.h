/* The weights of a triangle filter that widens as an image shrinks, which is Pillow's BILINEAR. */
#ifndef IBC_INPUT_IMAGE_WINDOW_H
#define IBC_INPUT_IMAGE_WINDOW_H

#include <stdint.h>

/* Whole-number weights give the same pixels on every machine. */
enum { IBC_WEIGHT_BITS = 22 };

/* The old pixels that make one new pixel, along one axis. */
typedef struct {
    int64_t first;
    int64_t count;
    const int32_t *weights;
} ibc_window;

/* One for each of `to` new pixels. The caller frees the array. NULL if out of memory. */
ibc_window *ibc_windows_create(int64_t from, int64_t to);

#endif
