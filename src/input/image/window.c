#include "input/image/window.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>

static double triangle(int64_t position, double centre, double reach)
{
    return fmax(0, 1 - fabs(((double)position - centre + 0.5) * (1 / reach)));
}

ibc_window *ibc_windows_create(int64_t from, int64_t to)
{
    ibc_window *windows = ibc_allocate(
        to * (int64_t)sizeof *windows + (2 * from + 4 * to) * (int64_t)sizeof(int32_t), 1);
    if (!windows)
        return NULL;
    int32_t *weights = (int32_t *)(windows + to);
    double step = (double)from / (double)to;
    double reach = fmax(step, 1);
    for (int64_t i = 0; i < to; i++) {
        double centre = ((double)i + 0.5) * step;
        int64_t first = ibc_max((int64_t)(centre - reach + 0.5), 0);
        int64_t end = ibc_min((int64_t)(centre + reach + 0.5), from);
        windows[i] = (ibc_window){first, end - first, weights};
        double total = 0;
        for (int64_t at = first; at < end; at++)
            total += triangle(at, centre, reach);
        for (int64_t at = first; at < end; at++)
            *weights++ =
                (int32_t)lround(triangle(at, centre, reach) / total * (1 << IBC_WEIGHT_BITS));
    }
    return windows;
}
