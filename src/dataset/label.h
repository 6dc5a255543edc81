/* What the search knows of the labels of a point or of a set of points, in 32 bits: a class's code,
 * or a negative number for a span of bins that holds a regression's targets. */
#ifndef IBC_DATASET_LABEL_H
#define IBC_DATASET_LABEL_H

#include <stdbool.h>
#include <stdint.h>

/* The span of all the bins, which also stands for several classes. */
enum { IBC_LABEL_MIXED = -1 };

enum { IBC_BIN_BITS = 15, IBC_LAST_BIN = (1 << IBC_BIN_BITS) - 1, IBC_BINS_A_TOLERANCE = 2048 };

static inline int32_t ibc_span_label(int32_t low, int32_t high)
{
    return ~(low << IBC_BIN_BITS | (IBC_LAST_BIN - high));
}

static inline int32_t ibc_span_low(int32_t label)
{
    return ~label >> IBC_BIN_BITS;
}

static inline int32_t ibc_span_high(int32_t label)
{
    return label & IBC_LAST_BIN;
}

/* False only if no two of their points can differ. One bin is allowed for rounding. */
static inline bool ibc_labels_differ(int32_t a, int32_t b)
{
    if ((a & b) >= 0)
        return a != b;
    return ibc_span_high(a) - ibc_span_low(b) >= IBC_BINS_A_TOLERANCE - 1 ||
           ibc_span_high(b) - ibc_span_low(a) >= IBC_BINS_A_TOLERANCE - 1;
}

static inline int32_t ibc_labels_together(int32_t a, int32_t b)
{
    if ((a & b) >= 0)
        return a == b ? a : IBC_LABEL_MIXED;
    return ibc_span_label(ibc_span_low(a) < ibc_span_low(b) ? ibc_span_low(a) : ibc_span_low(b),
                          ibc_span_high(a) > ibc_span_high(b) ? ibc_span_high(a)
                                                              : ibc_span_high(b));
}

#endif
