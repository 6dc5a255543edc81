#include "dataset/targets.h"

#include "base/numbers.h"
#include "dataset/label.h"

#include <math.h>

static int64_t first_at_least(const ibc_targets *targets, int64_t point)
{
    int64_t low = 0, high = targets->variant_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (ibc_variant_at(targets, middle)->point < point)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

int32_t ibc_targets_label(const ibc_targets *targets, int64_t point, const double *target)
{
    double bin = (target[0] - targets->center) / targets->tolerance * IBC_BINS_A_TOLERANCE +
                 IBC_LAST_BIN / 2.0;
    bool varies = first_at_least(targets, point) < first_at_least(targets, point + 1);
    if (targets->width > 1 || varies || !(bin >= 0 && bin <= IBC_LAST_BIN))
        return IBC_LABEL_MIXED;
    return ibc_span_label((int32_t)bin, (int32_t)bin);
}

/* One of a point's rows, starting with its own. */
typedef struct {
    int64_t point, row;
    const double *target;
    int64_t next_variant;
} cursor;

static bool advance(const ibc_targets *targets, cursor *at)
{
    if (at->next_variant == targets->variant_count)
        return false;
    const ibc_variant *variant = ibc_variant_at(targets, at->next_variant++);
    at->row = variant->row;
    at->target = variant->target;
    return variant->point == at->point;
}

static bool are_apart(const ibc_targets *targets, const double *a, const double *b)
{
    double square = 0;
    for (int64_t i = 0; i < targets->width; i++)
        square += (a[i] - b[i]) * (a[i] - b[i]);
    return sqrt(square) > targets->tolerance;
}

bool ibc_targets_differ(const ibc_targets *targets, const double *first, const double *second,
                        int64_t points[2])
{
    cursor starts[2] = {{points[0], points[0], first, first_at_least(targets, points[0])},
                        {points[1], points[1], second, first_at_least(targets, points[1])}};
    int lower = points[1] < points[0];
    cursor a = starts[lower];
    do {
        cursor b = starts[!lower];
        do {
            if (are_apart(targets, a.target, b.target)) {
                points[0] = ibc_min(a.row, b.row);
                points[1] = ibc_max(a.row, b.row);
                return true;
            }
        } while (advance(targets, &b));
    } while (advance(targets, &a));
    return false;
}
