#include "harness.h"

#include "input/image/decode.h"

#include <stdlib.h>

enum { MOST_SAMPLES = 1 << 16, WIDTH = 7, HEIGHT = 5 };

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    ibc_image header;
    if (ibc_image_decode(bytes, (int64_t)count, true, &header) != IBC_OK ||
        ibc_image_samples(&header.shape) > MOST_SAMPLES)
        return 0;
    ibc_image image;
    if (ibc_image_decode(bytes, (int64_t)count, false, &image) == IBC_OK) {
        FUZZ_REQUIRE(ibc_image_samples(&image.shape) == ibc_image_samples(&header.shape));
        FUZZ_REQUIRE(ibc_image_resize(&image, WIDTH, HEIGHT) == IBC_OK);
        uint16_t pixels[HEIGHT][WIDTH][3];
        ibc_image_store(&image, &(ibc_image_shape){WIDTH, HEIGHT, 3, 16, false}, pixels);
    }
    free(image.samples);
    return 0;
}
