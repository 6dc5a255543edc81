#include "measure/quantile_margin.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "parallel/ordered.h"

#include <stdlib.h>

ibc_status ibc_quantile_margin(const ibc_points *points, const ibc_graph *graph, double fraction,
                               double *margin)
{
    double position = fraction * (double)(points->distinct_rows - 1);
    int64_t places[2] = {(int64_t)position,
                         ibc_min((int64_t)position + 1, points->distinct_rows - 1)};
    double found[2] = {0};
    double *distances = ibc_allocate(points->own_rows, sizeof *distances);
    ibc_status status = ibc_agree(points->team, distances ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        int64_t count = 0;
        for (int64_t own = 0, row = points->first_row; own < points->own_rows; own++, row++)
            if (graph->other_class[own].row >= 0 && ibc_point_of(points, row) == row)
                distances[count++] = graph->other_class[own].distance;
        ibc_sort_magnitudes(distances, count);
        status = ibc_order_statistics(points->team, distances, count, places, 2, found);
    }
    free(distances);
    *margin = found[0] + (position - (double)places[0]) * (found[1] - found[0]);
    return status;
}
