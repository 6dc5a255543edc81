/* Small helpers on counts and time. */
#ifndef IBC_BASE_NUMBERS_H
#define IBC_BASE_NUMBERS_H

#include <stdint.h>
#include <time.h>

#define IBC_COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static inline int64_t ibc_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t ibc_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t ibc_divide_up(int64_t count, int64_t step)
{
    return (count + step - 1) / step;
}

static inline int64_t ibc_round_up(int64_t count, int64_t step)
{
    return ibc_divide_up(count, step) * step;
}

/* Where part `part` starts when `count` things are cut into `parts` nearly equal runs. */
static inline int64_t ibc_part_start(int64_t count, int64_t part, int64_t parts)
{
    return count / parts * part + ibc_min(part, count % parts);
}

static inline double ibc_clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
