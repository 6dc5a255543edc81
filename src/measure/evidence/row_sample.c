#include "measure/evidence/row_sample.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

/* The sample is a few runs of rows, which are far cheaper to read than scattered ones. */
enum { SAMPLE_VALUES = 1 << 17, MAX_SAMPLE_ROWS = 4096, RUNS = 8 };

ibc_status ibc_gather_row_sample(const ibc_points *points, int64_t least, double **values,
                                 int64_t *count)
{
    const ibc_source *source = points->source;
    int64_t size = ibc_max(least, SAMPLE_VALUES / source->features);
    *count = size = ibc_min(source->rows, ibc_min(size, MAX_SAMPLE_ROWS));
    int64_t *rows = ibc_allocate(size, sizeof *rows);
    *values = ibc_allocate(points->team->rank == 0 ? size * source->features : 0, sizeof **values);
    ibc_status status = ibc_agree(points->team, rows && *values ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t i = 0; i < size; i++)
            rows[i] = i + ibc_part_start(source->rows - size, i * RUNS / size, RUNS - 1);
        status = ibc_points_gather(points, rows, size, *values);
    }
    free(rows);
    return status;
}
