#include "input/image/resize.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "input/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Weights are multiples of its inverse, as Pillow's are, so that sums of pixels are exact. */
enum { WEIGHT_STEPS = 1 << 22, MOST_CHANNELS = 4 };

/* The old pixels that make one new pixel, along one axis. */
typedef struct {
    int64_t first, end;
    const double *weights;
} window;

static double triangle(int64_t position, double centre, double reach)
{
    return fmax(0, 1 - fabs(((double)position - centre + 0.5) * (1 / reach)));
}

/* One for each of `to` new pixels. The weights follow them in the same allocation. */
static window *create_windows(int64_t from, int64_t to)
{
    window *windows = ibc_allocate(
        to * (int64_t)sizeof *windows + (2 * from + 4 * to) * (int64_t)sizeof(double), 1);
    if (!windows)
        return NULL;
    double *weights = (double *)(windows + to);
    double step = (double)from / (double)to;
    double reach = fmax(step, 1);
    for (int64_t i = 0; i < to; i++) {
        double centre = ((double)i + 0.5) * step;
        int64_t first = ibc_max((int64_t)(centre - reach + 0.5), 0);
        int64_t end = ibc_min((int64_t)(centre + reach + 0.5), from);
        windows[i] = (window){first, end, weights};
        double total = 0;
        for (int64_t at = first; at < end; at++)
            total += triangle(at, centre, reach);
        for (int64_t at = first; at < end; at++)
            *weights++ = round(triangle(at, centre, reach) / total * WEIGHT_STEPS) / WEIGHT_STEPS;
    }
    return windows;
}

/* Pillow rounds whole pixels after each of its two passes. */
static void round_pixels(ibc_element element, double *values, int64_t count)
{
    int32_t white = element == IBC_UINT8 ? UINT8_MAX : UINT16_MAX;
    for (int64_t i = 0; (element == IBC_UINT8 || element == IBC_UINT16) && i < count; i++) {
        int32_t whole = (int32_t)(values[i] + 0.5);
        values[i] = whole < white ? whole : white;
    }
}

/* It sums four channels whatever the depth, which is faster than a loop over the depth. So both
 * lines need three values to spare. */
static void scale_line(const ibc_resizing *job, const window *across, const double *from,
                       double *to)
{
    for (const window *w = across; w < across + job->new_width; w++, to += job->depth) {
        double sums[MOST_CHANNELS] = {0};
        for (int64_t x = w->first; x < w->end; x++)
            for (int channel = 0; channel < MOST_CHANNELS; channel++)
                sums[channel] += w->weights[x - w->first] * from[x * job->depth + channel];
        memcpy(to, sums, sizeof sums);
    }
}

/* Each old line is scaled across, and then added to the new lines in whose windows it lies. */
static void scale_plane(const ibc_resizing *job, const window *across, const window *down,
                        ibc_element element, const char *values, double *sums)
{
    int64_t old_count = job->width * job->depth, count = job->new_width * job->depth;
    double *scaled = sums + job->new_height * count, *line = scaled + count + MOST_CHANNELS;
    memset(sums, 0, (size_t)(job->new_height * count) * sizeof *sums);
    for (int64_t y = 0, first = 0; y < job->height; y++) {
        ibc_element_to_doubles(element, values + y * old_count * ibc_element_bytes(element),
                               old_count, line);
        scale_line(job, across, line, scaled);
        round_pixels(element, scaled, count);
        while (first < job->new_height && down[first].end <= y)
            first++;
        for (int64_t to = first; to < job->new_height && down[to].first <= y; to++) {
            double weight = down[to].weights[y - down[to].first];
            for (int64_t i = 0; i < count; i++)
                sums[to * count + i] += weight * scaled[i];
        }
    }
    round_pixels(element, sums, job->new_height * count);
}

ibc_element ibc_resized_element(ibc_element element)
{
    bool stays = element == IBC_UINT8 || element == IBC_UINT16 || element == IBC_FLOAT32;
    return stays ? element : IBC_FLOAT64;
}

ibc_status ibc_resize(const ibc_resizing *job, ibc_element element, const void *values, void *out)
{
    ibc_element resized = ibc_resized_element(element);
    int64_t old_count = job->height * job->width * job->depth;
    int64_t count = job->depth * job->new_height * job->new_width;
    window *across = create_windows(job->width, job->new_width);
    window *down = create_windows(job->height, job->new_height);
    double *sums = ibc_allocate(
        count + (job->new_width + job->width) * job->depth + 2 * MOST_CHANNELS, sizeof *sums);
    ibc_status status = across && down && sums ? IBC_OK : IBC_ERROR_MEMORY;
    for (int64_t plane = 0; status == IBC_OK && plane < job->planes; plane++) {
        scale_plane(job, across, down, element,
                    (const char *)values + plane * old_count * ibc_element_bytes(element), sums);
        ibc_element_convert(IBC_FLOAT64, sums, count, resized,
                            (char *)out + plane * count * ibc_element_bytes(resized));
    }
    free(sums);
    free(down);
    free(across);
    return status;
}

static ibc_status refuse_size(const char *text)
{
    return IBC_FAIL(IBC_ERROR_USAGE, "--resize %s is past the limit of %" PRId64 " features", text,
                    IBC_LIMIT_FEATURES);
}

ibc_status ibc_resize_parse(const char *text, int32_t *width, int32_t *height)
{
    char *end = NULL;
    *width = (int32_t)strtol(text, &end, 10);
    *height = *end == 'x' ? (int32_t)strtol(end + 1, NULL, 10) : *width;
    bool fits = *width > 0 && *height > 0 && *width <= IBC_LIMIT_FEATURES / *height;
    return fits ? IBC_OK : refuse_size(text);
}

bool ibc_rows_are_images(const ibc_row_layout *layout)
{
    bool has_channels = layout->row_axes == 3 &&
                        ibc_min(layout->row_shape[0], layout->row_shape[2]) <= MOST_CHANNELS;
    return (layout->row_axes == 2 || has_channels) && layout->features > 0;
}

ibc_status ibc_resize_rows(const char *text, ibc_row_layout *layout, ibc_resizing *job)
{
    bool planar = layout->row_axes == 3 && layout->row_shape[2] > MOST_CHANNELS;
    int64_t *sides = layout->row_shape + planar;
    int64_t channels = layout->features / (sides[0] * sides[1]);
    *job = (ibc_resizing){planar ? channels : 1, sides[0], sides[1], planar ? 1 : channels, 0, 0};
    IBC_TRY(ibc_resize_parse(text, &job->new_width, &job->new_height));
    if (job->new_height == job->height && job->new_width == job->width) {
        *job = (ibc_resizing){0};
        return IBC_OK;
    }
    sides[0] = job->new_height;
    sides[1] = job->new_width;
    layout->features = channels * sides[0] * sides[1];
    layout->feature_names = NULL;
    return layout->features <= IBC_LIMIT_FEATURES ? IBC_OK : refuse_size(text);
}
