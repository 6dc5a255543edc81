/* BMP, TIFF, GIF and WebP, by Leptonica. Of several frames or pages, the first is the image. */
#include "input/image/decode.h"

#ifdef IBC_HAVE_LEPTONICA

#include "base/memory.h"

#include <leptonica/allheaders.h>
#include <pthread.h>
#include <stdlib.h>

/* Places in a BMP's header. */
enum {
    BMP_START = 10,
    BMP_WIDTH = 18,
    BMP_HEIGHT = 22,
    BMP_BITS = 28,
    BMP_PACKING = 30,
    BMP_MASKS = 54
};
enum { BMP_MASKED = 3, TIFF_TAG_BYTES = 12, TIFF_COLOUR_TAG = 262, TIFF_RGB = 2 };

static void say_nothing(const char *message)
{
    (void)message;
}

static void silence(void)
{
    leptSetStderrHandler(say_nothing);
}

static ibc_status damaged(void)
{
    return IBC_FAIL(IBC_ERROR_INPUT, "a damaged image, or of a kind that Leptonica cannot read");
}

/* Only a TIFF that starts with M is big-endian. */
static uint32_t number_at(const uint8_t *bytes, int64_t offset, int length)
{
    uint32_t number = 0;
    for (int i = 0; i < length; i++)
        number = number << 8 | bytes[offset + (bytes[0] == 'M' ? i : length - 1 - i)];
    return number;
}

/* Leptonica does not tell, and of several bands of grey would give only the first. */
static bool is_grey_tiff(const uint8_t *bytes, int64_t count)
{
    for (int64_t tag = (int64_t)number_at(bytes, 4, 4) + 2; tag + TIFF_TAG_BYTES <= count;
         tag += TIFF_TAG_BYTES)
        if (number_at(bytes, tag, 2) == TIFF_COLOUR_TAG)
            return number_at(bytes, tag + 8, 2) < TIFF_RGB;
    return false;
}

static bool is_tiff(const uint8_t *bytes)
{
    return bytes[0] == 'I' || bytes[0] == 'M';
}

static ibc_status refuse_bands(void)
{
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "a TIFF with bands that are not colours, or with transparency, which cannot be "
                    "read exactly; save such images together as one array");
}

/* Leptonica would round 16-bit colours to 8 bits, and take 32-bit greys for colours. */
static ibc_status check_header(const uint8_t *bytes, int64_t count, bool *grey_with_alpha)
{
    int format = 0, width = 0, height = 0, bits = 0, samples = 0;
    if (bytes[0] == 'G') /* for a GIF it would decode the whole */
        return ibc_image_check_size(bytes[6] | bytes[7] << 8, bytes[8] | bytes[9] << 8);
    if (bytes[0] == 'B') /* likewise, but a BMP is as large as its pixels */
        return IBC_OK;
    if (pixReadHeaderMem(bytes, (size_t)count, &format, &width, &height, &bits, &samples, NULL))
        return damaged();
    *grey_with_alpha = samples == 2;
    if (samples > 2 && is_tiff(bytes) && is_grey_tiff(bytes, count))
        return refuse_bands();
    if (bits > (samples == 1 ? 16 : 8))
        return IBC_FAIL(
            IBC_ERROR_INPUT,
            "a TIFF of %d bits in each of %d channels, which is too deep to be read exactly", bits,
            samples);
    return ibc_image_check_size(width, height);
}

/* Some releases of Leptonica swap red and blue in these. They are bare rows of blue, green, red and
 * a spare byte, from the bottom up unless the height is negative. */
static PIX *read_bmp_of_32_bits(const uint8_t *bytes, int64_t count)
{
    int64_t start = number_at(bytes, BMP_START, 4);
    int64_t width = number_at(bytes, BMP_WIDTH, 4);
    int64_t upwards = (int32_t)number_at(bytes, BMP_HEIGHT, 4);
    int64_t height = llabs(upwards);
    uint32_t packing = number_at(bytes, BMP_PACKING, 4);
    bool bare = packing == 0 || (packing == BMP_MASKED && count >= BMP_MASKS + 8 &&
                                 number_at(bytes, BMP_MASKS, 4) == 0xFF0000 &&
                                 number_at(bytes, BMP_MASKS + 4, 4) == 0xFF00);
    if (!bare || width == 0 || height > (count - start) / 4 / width)
        return NULL;
    PIX *pixels = pixCreate((int)width, (int)height, 32);
    for (int64_t y = 0; pixels && y < height; y++) {
        l_uint32 *line = pixGetData(pixels) + (upwards > 0 ? height - 1 - y : y) * width;
        for (int64_t x = 0; x < width; x++)
            line[x] = number_at(bytes, start + 4 * (y * width + x), 4) << L_BLUE_SHIFT;
    }
    return pixels;
}

/* Gives greys of 8 or 16 bits, or colours of 32. */
static PIX *expand(PIX *stored)
{
    if (pixGetColormap(stored)) {
        int has_colour = 0;
        pixcmapHasColor(pixGetColormap(stored), &has_colour);
        PIX *colours = pixRemoveColormap(stored, REMOVE_CMAP_TO_FULL_COLOR);
        PIX *pixels = has_colour ? pixClone(colours) : pixGetRGBComponent(colours, COLOR_RED);
        pixDestroy(&colours);
        return pixels;
    }
    return pixGetDepth(stored) < 8 ? pixConvertTo8(stored, 0) : pixClone(stored);
}

static ibc_status take_pixels(PIX *pixels, bool grey_with_alpha, bool shape_only, ibc_image *image)
{
    int depth = pixGetDepth(pixels);
    ibc_image_shape *shape = &image->shape;
    *shape = (ibc_image_shape){.width = pixGetWidth(pixels),
                               .height = pixGetHeight(pixels),
                               .channels = depth == 32 && !grey_with_alpha ? 3 : 1,
                               .bits = depth == 16 ? 16 : 8};
    IBC_TRY(ibc_image_check_size(shape->width, shape->height));
    if (shape_only)
        return IBC_OK;
    uint16_t *out = image->samples = ibc_allocate_bulk(ibc_image_samples(shape), sizeof *out);
    if (!out)
        return IBC_ERROR_MEMORY;
    bool has_alpha = pixGetSpp(pixels) == 4;
    for (int64_t y = 0; y < shape->height; y++) {
        l_uint32 *line = pixGetData(pixels) + y * pixGetWpl(pixels);
        for (int x = 0; depth < 32 && x < shape->width; x++)
            *out++ = depth == 8 ? GET_DATA_BYTE(line, x) : GET_DATA_TWO_BYTES(line, x);
        for (int x = 0; depth == 32 && x < shape->width; x++) {
            for (int channel = 0; channel < shape->channels; channel++)
                *out++ = (uint8_t)(line[x] >> (L_RED_SHIFT - 8 * channel));
            shape->transparent |= has_alpha && (uint8_t)(line[x] >> L_ALPHA_SHIFT) != UINT8_MAX;
        }
    }
    return IBC_OK;
}

ibc_status ibc_image_decode_other(const uint8_t *bytes, int64_t count, bool shape_only,
                                  ibc_image *image)
{
    static pthread_once_t silenced = PTHREAD_ONCE_INIT;
    pthread_once(&silenced, silence);
    bool grey_with_alpha = false;
    IBC_TRY(count < IBC_IMAGE_SIGNATURE_BYTES ? damaged()
                                              : check_header(bytes, count, &grey_with_alpha));
    PIX *stored = bytes[0] == 'B' && count > BMP_MASKS && bytes[BMP_BITS] == 32
                      ? read_bmp_of_32_bits(bytes, count)
                      : pixReadMem(bytes, (size_t)count);
    PIX *pixels = stored ? expand(stored) : NULL;
    ibc_status status =
        pixels ? take_pixels(pixels, grey_with_alpha, shape_only, image) : damaged();
    pixDestroy(&pixels);
    pixDestroy(&stored);
    /* The colours would have been multiplied by the last band. */
    return status == IBC_OK && image->shape.transparent && is_tiff(bytes) ? refuse_bands() : status;
}

#endif
