#include "input/image/image.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/image/window.h"
#include "input/limits.h"

#include <inttypes.h>
#include <stdlib.h>

static uint16_t rounded(int64_t sum, int64_t largest)
{
    return (uint16_t)ibc_min((sum + (1 << (IBC_WEIGHT_BITS - 1))) >> IBC_WEIGHT_BITS, largest);
}

/* Makes one pixel of a row, or one row of an image: `inner` samples either way. */
static void blend(const uint16_t *from, const ibc_window *source, int64_t inner, int64_t largest,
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
    ibc_window *windows = ibc_windows_create(*length, wanted);
    uint16_t *scaled = ibc_allocate_bulk(outer * wanted * inner, sizeof *scaled);
    ibc_status status = windows && scaled ? IBC_OK : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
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

ibc_status ibc_image_take_size(const char *text, ibc_image_shape *shape)
{
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' ? strtol(end + 1, NULL, 10) : width;
    if (width < 1 || height < 1 || width > IBC_LIMIT_FEATURES / height)
        return IBC_FAIL(IBC_ERROR_USAGE, "--resize %s is past the limit of %" PRId64 " features",
                        text, IBC_LIMIT_FEATURES);
    shape->width = (int32_t)width;
    shape->height = (int32_t)height;
    return IBC_OK;
}
