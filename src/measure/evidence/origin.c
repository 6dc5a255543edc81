#include "measure/evidence/origin.h"

#include "base/status.h"
#include "measure/center.h"
#include "measure/evidence/row_sample.h"

#include <stdlib.h>

enum { MIN_SAMPLE_ROWS = 8, MAX_TABLE_BYTE_COLUMNS = 255 };

/* An image is at its natural zero if its darkest value is no further above 0 than this share of its
 * brightest. */
static const double DARKEST_SHARE = 0.1;

static bool holds_images(const ibc_source *source)
{
    return source->row_axes >= 2 ||
           (source->element == IBC_UINT8 &&
            (source->scale == 1.0 / UINT8_MAX || source->features > MAX_TABLE_BYTE_COLUMNS));
}

static bool starts_at_zero(const double *values, int64_t count)
{
    double least = values[0], greatest = values[0];
    for (int64_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    return least >= 0 && least <= DARKEST_SHARE * greatest;
}

/* In units of `radius`. The sample is left centred. */
static double centered_share(double *sample, int64_t rows, int64_t features, double radius)
{
    for (int64_t column = 0; column < features; column++) {
        double total = 0;
        for (int64_t row = 0; row < rows; row++)
            total += sample[row * features + column] /= radius;
        for (int64_t row = 0; row < rows; row++)
            sample[row * features + column] -= total / (double)rows;
    }
    double greatest = 0;
    for (int64_t row = 0; row < rows; row++) {
        double square = 0;
        for (int64_t i = row * features; i < (row + 1) * features; i++)
            square += sample[i] * sample[i];
        greatest = fmax(greatest, square);
    }
    return sqrt(greatest);
}

ibc_status ibc_examine_origin(const ibc_points *points, double dimension, double *centered_radius)
{
    ibc_source *source = points->source;
    double *sample = NULL;
    int64_t rows = 0;
    bool may_matter = false;
    ibc_status status = ibc_gather_row_sample(points, MIN_SAMPLE_ROWS, &sample, &rows);
    if (status == IBC_OK && points->team->rank == 0 &&
        !(holds_images(source) && starts_at_zero(sample, rows * source->features)))
        may_matter = ibc_origin_may_matter(
            1, centered_share(sample, rows, source->features, points->radius), dimension);
    free(sample);
    IBC_TRY(status);
    ibc_team_broadcast(points->team, &may_matter, sizeof may_matter, 0);
    if (may_matter)
        IBC_TRY(ibc_find_centered_radius(points->team, source, points->radius, centered_radius));
    *centered_radius *= source->scale;
    return IBC_OK;
}
