#include "input/image/image.h"

#include "input/array/array.h"
#include "input/limits.h"

#include <inttypes.h>

ibc_status ibc_image_row_layout(const char *place, const ibc_image_shape *shape,
                                ibc_row_layout *layout)
{
    *layout = (ibc_row_layout){.features = ibc_image_samples(shape),
                               .row_axes = shape->channels == 1 ? 2 : 3,
                               .row_shape = {shape->height, shape->width, shape->channels},
                               .scale = shape->bits == 8 ? IBC_BYTE_SCALE : 1};
    if (layout->features <= IBC_LIMIT_FEATURES)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: images of %dx%d are past the limit of %" PRId64
                    " features; make them smaller with --resize",
                    place, shape->width, shape->height, IBC_LIMIT_FEATURES);
}

ibc_status ibc_image_check_size(int64_t width, int64_t height)
{
    if (width * height <= IBC_LIMIT_PIXELS)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%" PRId64 "x%" PRId64 " is past the limit of %" PRId64 " pixels", width,
                    height, IBC_LIMIT_PIXELS);
}

void ibc_image_store(const ibc_image *image, const ibc_image_shape *shape, void *out)
{
    const uint16_t *samples = image->samples;
    int64_t count = ibc_image_samples(&image->shape);
    int copies = shape->channels / image->shape.channels;
    uint8_t *narrow = out;
    uint16_t *wide = out;
    if (shape->bits == 8 && copies == 1) {
        for (int64_t i = 0; i < count; i++)
            narrow[i] = (uint8_t)samples[i];
        return;
    }
    int gain = shape->bits > image->shape.bits ? UINT16_MAX / UINT8_MAX : 1;
    for (int64_t i = 0; i < count; i++)
        for (int copy = 0; copy < copies; copy++) {
            if (shape->bits == 8)
                *narrow++ = (uint8_t)samples[i];
            else
                *wide++ = (uint16_t)(gain * samples[i]);
        }
}
