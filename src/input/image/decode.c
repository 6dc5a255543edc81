#include "input/image/decode.h"

#include "base/numbers.h"

#ifndef IBC_HAVE_PNG
#define ibc_image_decode_png NULL
#endif
#ifndef IBC_HAVE_JPEG
#define ibc_image_decode_jpeg NULL
#endif

#ifndef IBC_HAVE_LEPTONICA
#define ibc_image_decode_other NULL
#endif

#define SIGNATURE(text) (text), sizeof(text) - 1

typedef struct {
    const char *signature; /* ? is any byte */
    int64_t length;
    const char *name;
    const char *library;
    ibc_image_decoder *decode;
} image_type;

static const image_type TYPES[] = {
    {SIGNATURE("\x89PNG\r\n\x1A\n"), "PNG", "libpng", ibc_image_decode_png},
    {SIGNATURE("\xFF\xD8\xFF"), "JPEG", "libjpeg-turbo", ibc_image_decode_jpeg},
    {SIGNATURE("BM?????????????\0\0\0"), "BMP", "Leptonica", ibc_image_decode_other},
    {SIGNATURE("II*\0"), "TIFF", "Leptonica", ibc_image_decode_other},
    {SIGNATURE("MM\0*"), "TIFF", "Leptonica", ibc_image_decode_other},
    {SIGNATURE("GIF8?a"), "GIF", "Leptonica", ibc_image_decode_other},
    {SIGNATURE("RIFF????WEBP"), "WebP", "Leptonica", ibc_image_decode_other},
};

static const image_type *find_type(const uint8_t *bytes, int64_t count)
{
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        const uint8_t *wanted = (const uint8_t *)TYPES[i].signature;
        int64_t same = 0;
        while (same < ibc_min(count, TYPES[i].length) &&
               (wanted[same] == '?' || wanted[same] == bytes[same]))
            same++;
        if (same == TYPES[i].length)
            return &TYPES[i];
    }
    return NULL;
}

bool ibc_image_has_signature(const uint8_t *bytes, int64_t count)
{
    return find_type(bytes, count);
}

ibc_status ibc_image_decode(const uint8_t *bytes, int64_t count, bool shape_only, ibc_image *image)
{
    *image = (ibc_image){0};
    const image_type *type = find_type(bytes, count);
    if (!type)
        return IBC_FAIL(IBC_ERROR_INPUT, "not a PNG, JPEG, BMP, TIFF, GIF or WebP image");
    if (!type->decode)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "this build cannot read %s; install %s and build again",
                        type->name, type->library);
    return type->decode(bytes, count, shape_only, image);
}
