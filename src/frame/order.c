#include "frame/order.h"

#include "base/numbers.h"
#include "kernel/routines.h"

#include <string.h>

enum { SPREAD_SAMPLE = 96, MOST_TIES = 3, TASK_POINTS = 2048, MAX_ITEM_BYTES = 4096 };

typedef struct {
    const float *points;
    int axes;
    ibc_placing *placings;
} space;

typedef struct {
    int64_t first, end;
} range;

static int widest_axis(const space *s, range r)
{
    double sums[IBC_ORDER_MAX_AXES] = {0}, squares[IBC_ORDER_MAX_AXES] = {0};
    const float *origin = s->points + (int64_t)s->placings[r.first].index * s->axes;
    int64_t step = ibc_divide_up(r.end - r.first, SPREAD_SAMPLE), count = 0;
    for (int64_t i = r.first; i < r.end; i += step, count++) {
        const float *point = s->points + (int64_t)s->placings[i].index * s->axes;
        for (int axis = 0; axis < s->axes; axis++) {
            double value = point[axis] - origin[axis];
            sums[axis] += value;
            squares[axis] += value * value;
        }
    }
    int widest = 0;
    for (int axis = 0; axis < s->axes; axis++) {
        squares[axis] -= sums[axis] * sums[axis] / (double)count;
        if (squares[axis] > squares[widest])
            widest = axis;
    }
    return widest;
}

/* Moves the placings below `pivot`, or also those equal to it, to the front. It has no branch on
 * the keys, which a processor could not predict. */
static int64_t partition(ibc_placing *placings, range r, float pivot, int or_equal)
{
    int64_t below = r.first;
    for (int64_t i = r.first; i < r.end; i++) {
        ibc_placing placing = placings[i];
        placings[i] = placings[below];
        placings[below] = placing;
        below += (placing.key < pivot) | (or_equal & (placing.key == pivot));
    }
    return below;
}

/* Leaves no key before `middle` above any key from there on. If equal keys lie on both sides, it
 * returns their range, and otherwise an empty one. */
static range split_at(ibc_placing *placings, range r, int64_t middle)
{
    uint64_t draws = 1;
    while (r.first < middle && middle < r.end) {
        draws = draws * 6364136223846793005U + 1;
        float pivot =
            placings[r.first + (int64_t)((draws >> 33) % (uint64_t)(r.end - r.first))].key;
        int64_t cut = partition(placings, r, pivot, 0);
        if (cut == r.first) {
            cut = partition(placings, r, pivot, 1);
            if (cut >= middle)
                return (range){r.first, cut > middle ? cut : r.first};
        }
        if (cut <= middle)
            r.first = cut;
        else
            r.end = cut;
    }
    return (range){0, 0};
}

/* Splits at the most aligned place inside the range, and returns it; 0 if the range is one leaf. */
static int64_t split(const space *s, range r)
{
    if (r.end - r.first < 2 || r.first / IBC_LEAF_ROWS == (r.end - 1) / IBC_LEAF_ROWS)
        return 0;
    int bit = 63 - __builtin_clzll((uint64_t)(r.first ^ (r.end - 1)));
    int64_t middle = (r.end - 1) >> bit << bit;
    /* Points that tie are split on another axis, or the halves would overlap on all the rest. */
    for (int tries = 0; r.first < r.end && tries < MOST_TIES; tries++) {
        int axis = widest_axis(s, r);
        for (int64_t i = r.first; i < r.end; i++)
            s->placings[i].key = s->points[(int64_t)s->placings[i].index * s->axes + axis];
        r = split_at(s->placings, r, middle);
    }
    return middle;
}

// NOLINTNEXTLINE(misc-no-recursion): each level halves the range
static void order_range(const space *s, range r)
{
    int64_t middle = split(s, r);
    if (middle == 0)
        return;
    if (middle - r.first >= TASK_POINTS) {
#pragma omp task
        order_range(s, (range){r.first, middle});
    } else {
        order_range(s, (range){r.first, middle});
    }
    order_range(s, (range){middle, r.end});
}

void ibc_order_in_space(const float *points, int axes, ibc_placing *placings, int64_t first,
                        int64_t end, int threads)
{
    space s = {points, axes, placings};
#pragma omp parallel num_threads(threads)
#pragma omp single
    order_range(&s, (range){first, end});
}

void ibc_order_apply(void *items, int64_t item_bytes, const ibc_placing *placings, int64_t count,
                     uint8_t *moved)
{
    uint8_t *bytes = items, held[MAX_ITEM_BYTES];
    for (int64_t start = 0; start < count; start++) {
        if (moved[start / 8] >> start % 8 & 1)
            continue;
        memcpy(held, bytes + start * item_bytes, (size_t)item_bytes);
        int64_t place = start;
        for (; placings[place].index != start; place = placings[place].index) {
            memcpy(bytes + place * item_bytes, bytes + placings[place].index * item_bytes,
                   (size_t)item_bytes);
            moved[place / 8] |= (uint8_t)(1U << place % 8);
        }
        memcpy(bytes + place * item_bytes, held, (size_t)item_bytes);
        moved[place / 8] |= (uint8_t)(1U << place % 8);
    }
}
