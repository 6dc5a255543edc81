#include "measure/evidence/columns.h"

#include "measure/evidence/row_sample.h"

#include <stdlib.h>

enum { MIN_SAMPLE_ROWS = 32 };
enum { MAX_COLUMNS = 1 << 15, MAX_BYTE_COLUMNS = 255 };

static const double DOMINANT_SHARE = 0.8;
static const double DOMINANT_OVER_AVERAGE = 20;

static double squared_spread(const double *column, int64_t count, int64_t stride)
{
    double mean = 0;
    for (int64_t i = 0; i < count; i++)
        mean += column[i * stride];
    mean /= (double)count;
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += (column[i * stride] - mean) * (column[i * stride] - mean);
    return total;
}

static ibc_dominant_column find_dominant(const double *sample, int64_t count, int64_t features)
{
    int64_t widest = 0;
    double greatest = 0;
    double total = 0;
    for (int64_t column = 0; column < features; column++) {
        double spread = squared_spread(sample + column, count, features);
        total += spread;
        if (spread > greatest) {
            greatest = spread;
            widest = column;
        }
    }
    double others_average = (total - greatest) / (double)(features - 1);
    bool dominates =
        greatest > DOMINANT_SHARE * total && greatest > DOMINANT_OVER_AVERAGE * others_average;
    return (ibc_dominant_column){widest, dominates ? greatest / total : 0};
}

/* The pixels of an image share one unit. */
static bool could_mix_units(const ibc_source *source)
{
    int64_t limit = ibc_element_bytes(source->element) == 1 ? MAX_BYTE_COLUMNS : MAX_COLUMNS;
    return source->features > 1 && source->features <= limit && source->row_axes < 2;
}

ibc_status ibc_find_dominant_column(const ibc_points *points, ibc_dominant_column *dominant)
{
    const ibc_source *source = points->source;
    if (!could_mix_units(source))
        return IBC_OK;
    double *sample = NULL;
    int64_t count = 0;
    ibc_status status = ibc_gather_row_sample(points, MIN_SAMPLE_ROWS, &sample, &count);
    if (status == IBC_OK && points->team->rank == 0)
        *dominant = find_dominant(sample, count, source->features);
    free(sample);
    return status;
}
