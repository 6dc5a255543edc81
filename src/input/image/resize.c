#include "input/image/image.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <math.h>
#include <stdlib.h>

/* Whole-number weights give the same pixels on every machine. */
enum { WEIGHT_BITS = 22 };

/* The source pixels that make one new pixel, along one axis. */
typedef struct {
    int64_t first;
    int64_t count;
    const int32_t *weights;
} window;

static double triangle(int64_t position, double centre, double reach)
{
    return fmax(0, 1 - fabs(((double)position - centre + 0.5) * (1 / reach)));
}

static void fill_windows(int64_t from, int64_t to, window *windows, int32_t *weights)
{
    double step = (double)from / (double)to;
    double reach = fmax(step, 1);
    for (int64_t i = 0; i < to; i++) {
        double centre = ((double)i + 0.5) * step;
        int64_t first = ibc_max((int64_t)(centre - reach + 0.5), 0);
        int64_t end = ibc_min((int64_t)(centre + reach + 0.5), from);
        windows[i] = (window){first, end - first, weights};
        double total = 0;
        for (int64_t at = first; at < end; at++)
            total += triangle(at, centre, reach);
        for (int64_t at = first; at < end; at++)
            *weights++ = (int32_t)lround(triangle(at, centre, reach) / total * (1 << WEIGHT_BITS));
    }
}

static uint16_t rounded(int64_t sum, int64_t largest)
{
    return (uint16_t)ibc_min((sum + (1 << (WEIGHT_BITS - 1))) >> WEIGHT_BITS, largest);
}

/* Makes one pixel of a row, or one row of an image: `inner` samples either way. */
static void blend(const uint16_t *from, const window *source, int64_t inner, int64_t largest,
                  uint16_t *to)
{
    from += source->first * inner;
    for (int64_t i = 0; i < inner; i++) {
        int64_t sum = 0;
        for (int64_t at = 0; at < source->count; at++)
            sum += (int64_t)source->weights[at] * from[at * inner + i];
        to[i] = rounded(sum, largest);
    }
}

/* Scales the middle axis of samples that are outer x `*length` x inner. */
static ibc_status scale_axis(ibc_image *image, int64_t outer, int32_t *length, int64_t inner,
                             int32_t wanted)
{
    if (*length == wanted)
        return IBC_OK;
    window *windows = ibc_allocate(wanted, sizeof *windows);
    int32_t *weights = ibc_allocate(2 * (int64_t)*length + 4 * (int64_t)wanted, sizeof *weights);
    uint16_t *scaled = ibc_allocate_bulk(outer * wanted * inner, sizeof *scaled);
    ibc_status status = windows && weights && scaled ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        fill_windows(*length, wanted, windows, weights);
        for (int64_t line = 0; line < outer; line++)
            for (int64_t i = 0; i < wanted; i++)
                blend(image->samples + line * *length * inner, &windows[i], inner,
                      (1 << image->shape.bits) - 1, scaled + (line * wanted + i) * inner);
        uint16_t *old = image->samples;
        image->samples = scaled;
        scaled = old;
        *length = wanted;
    }
    free(scaled);
    free(weights);
    free(windows);
    return status;
}

ibc_status ibc_image_resize(ibc_image *image, int32_t width, int32_t height)
{
    ibc_image_shape *shape = &image->shape;
    /* Rows come first, as in Pillow, unless widening a tall, thin image would take much memory. */
    if ((int64_t)width * shape->height > IBC_LIMIT_PIXELS)
        IBC_TRY(
            scale_axis(image, 1, &shape->height, (int64_t)shape->width * shape->channels, height));
    IBC_TRY(scale_axis(image, shape->height, &shape->width, shape->channels, width));
    return scale_axis(image, 1, &shape->height, (int64_t)width * shape->channels, height);
}
