/* Ordering points so that each leaf, bucket and aligned run of them is compact in space. */
#ifndef IBC_FRAME_ORDER_H
#define IBC_FRAME_ORDER_H

#include <stdint.h>

enum { IBC_ORDER_MAX_AXES = 32 };

typedef struct {
    float key;
    int32_t index;
} ibc_placing;

/* Orders placings[first..end), whose indices select rows of `points`, by splitting at the widest
 * axis again and again. */
void ibc_order_in_space(const float *points, int axes, ibc_placing *placings, int64_t first,
                        int64_t end, int threads);

/* Moves item placings[i].index of an array to place i. `moved` has a clear bit for each item. */
void ibc_order_apply(void *items, int64_t item_bytes, const ibc_placing *placings, int64_t count,
                     uint8_t *moved);

#endif
