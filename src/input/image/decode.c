#include "input/image/decode.h"

#include "base/numbers.h"

#include <string.h>

#ifndef IBC_HAVE_PNG
#define ibc_image_decode_png NULL
#endif
#ifndef IBC_HAVE_JPEG
#define ibc_image_decode_jpeg NULL
#endif

typedef struct {
    const char *signature;
    const char *name;
    const char *library;
    ibc_image_decoder *decode;
} image_type;

static const image_type TYPES[] = {
    {"\x89PNG\r\n\x1A\n", "PNG", "libpng", ibc_image_decode_png},
    {"\xFF\xD8\xFF", "JPEG", "libjpeg-turbo", ibc_image_decode_jpeg},
};

static const image_type *find_type(const uint8_t *bytes, int64_t count)
{
    for (int i = 0; i < IBC_COUNT_OF(TYPES); i++) {
        size_t length = strlen(TYPES[i].signature);
        if (count >= (int64_t)length && memcmp(bytes, TYPES[i].signature, length) == 0)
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
        return IBC_FAIL(IBC_ERROR_INPUT, "neither a PNG nor a JPEG image");
    if (!type->decode)
        return IBC_FAIL(IBC_ERROR_SYSTEM, "this build cannot read %s; install %s and build again",
                        type->name, type->library);
    return type->decode(bytes, count, shape_only, image);
}
