/* From an image file to its pixels. All Local, and safe on any thread. The messages name no file.
 */
#ifndef IBC_INPUT_IMAGE_DECODE_H
#define IBC_INPUT_IMAGE_DECODE_H

#include "input/image/image.h"

enum { IBC_IMAGE_SIGNATURE_BYTES = 18 };

/* Whether a file that starts so is an image of a type that is read. */
bool ibc_image_has_signature(const uint8_t *bytes, int64_t count);

/* With `shape_only` there are no samples, and the start of the file may be enough. */
typedef ibc_status ibc_image_decoder(const uint8_t *bytes, int64_t count, bool shape_only,
                                     ibc_image *image);

/* The first picks one of the others, which exist if the build has their library. */
ibc_image_decoder ibc_image_decode, ibc_image_decode_png, ibc_image_decode_jpeg,
    ibc_image_decode_other;

#endif
