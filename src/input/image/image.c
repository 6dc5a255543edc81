#include "input/image/image.h"

#include <inttypes.h>
#include <string.h>

static bool is_png(const uint8_t *bytes, int64_t count)
{
    return count >= 8 && memcmp(bytes, "\x89PNG\r\n\x1A\n", 8) == 0;
}

bool ibc_image_has_signature(const uint8_t *bytes, int64_t count)
{
    return is_png(bytes, count) || (count >= 3 && memcmp(bytes, "\xFF\xD8\xFF", 3) == 0);
}

ibc_status ibc_image_decode(const uint8_t *bytes, int64_t count, bool shape_only, ibc_image *image)
{
    *image = (ibc_image){0};
    if (!ibc_image_has_signature(bytes, count))
        return IBC_FAIL(IBC_ERROR_INPUT, "neither a PNG nor a JPEG image");
    return is_png(bytes, count) ? ibc_image_decode_png(bytes, count, shape_only, image)
                                : ibc_image_decode_jpeg(bytes, count, shape_only, image);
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
