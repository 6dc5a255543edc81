#include "base/quantile.h"

/* Hoare's selection: puts the value of that rank in its place, with none smaller after it. */
static void select_rank(double *values, int64_t count, int64_t rank)
{
    int64_t low = 0;
    int64_t high = count - 1;
    while (low < high) {
        double pivot = values[rank];
        int64_t up = low;
        int64_t down = high;
        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                double swapped = values[up];
                values[up++] = values[down];
                values[down--] = swapped;
            }
        }
        if (down < rank)
            low = up;
        if (up > rank)
            high = down;
    }
}

double ibc_quantile(double *values, int64_t count, double fraction)
{
    double position = fraction * (double)(count - 1);
    int64_t rank = (int64_t)position;
    select_rank(values, count, rank);
    if (position == (double)rank)
        return values[rank];
    double next = values[rank + 1];
    for (int64_t i = rank + 2; i < count; i++)
        next = values[i] < next ? values[i] : next;
    return values[rank] + (position - (double)rank) * (next - values[rank]);
}
