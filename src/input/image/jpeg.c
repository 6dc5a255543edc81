#include "input/image/decode.h"

#ifdef IBC_HAVE_JPEG

#include "base/memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

#include <jerror.h>

/* Real progressive files have about ten. Each costs a pass over the whole image. */
enum { MOST_SCANS = 200 };

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    uint8_t *stored; /* one row as libjpeg gives it */
} decoder;

static void on_error(j_common_ptr jpeg)
{
    char message[JMSG_LENGTH_MAX];
    jpeg->err->format_message(jpeg, message);
    ibc_set_message("a damaged or unsupported JPEG (%s)", message);
    longjmp(((decoder *)jpeg->client_data)->escape, 1);
}

/* After most warnings libjpeg would make up pixels. These few leave them whole. */
static void on_message(j_common_ptr jpeg, int level)
{
    int code = jpeg->err->msg_code;
    if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR &&
        code != JWRN_ADOBE_XFORM && code != JWRN_NOT_SEQUENTIAL)
        on_error(jpeg);
}

static void on_progress(j_common_ptr jpeg)
{
    decoder *state = jpeg->client_data;
    if (state->jpeg.input_scan_number > MOST_SCANS) {
        ibc_set_message("a JPEG with more than the limit of %d scans", MOST_SCANS);
        longjmp(state->escape, 1);
    }
}

/* Inks are stored inverted, as Adobe's programs write them, so that 255 is none. */
static void inks_to_light(const uint8_t *inks, int64_t width, uint16_t *out)
{
    for (int64_t x = 0; x < width; x++, inks += 4)
        for (int c = 0; c < 3; c++)
            *out++ = (uint16_t)((inks[c] * inks[3] + UINT8_MAX / 2) / UINT8_MAX);
}

static ibc_status read_pixels(decoder *state, ibc_image *image)
{
    struct jpeg_decompress_struct *jpeg = &state->jpeg;
    jpeg_start_decompress(jpeg);
    int64_t row_samples = (int64_t)image->shape.width * image->shape.channels;
    state->stored = ibc_allocate(image->shape.width, (size_t)jpeg->output_components);
    image->samples = ibc_allocate_bulk(ibc_image_samples(&image->shape), sizeof *image->samples);
    if (!state->stored || !image->samples)
        return IBC_ERROR_MEMORY;
    const uint8_t *stored = state->stored;
    for (int64_t row = 0; row < image->shape.height; row++) {
        uint16_t *out = image->samples + row * row_samples;
        jpeg_read_scanlines(jpeg, &state->stored, 1);
        if (jpeg->out_color_space == JCS_CMYK)
            inks_to_light(stored, image->shape.width, out);
        else
            for (int64_t i = 0; i < row_samples; i++)
                out[i] = stored[i];
    }
    return IBC_OK;
}

static ibc_status decode(decoder *state, const uint8_t *bytes, int64_t count, bool shape_only,
                         ibc_image *image)
{
    if (setjmp(state->escape))
        return state->errors.msg_code == JERR_OUT_OF_MEMORY
                   ? IBC_FAIL(IBC_ERROR_MEMORY, "out of memory in libjpeg")
                   : IBC_ERROR_INPUT;
    struct jpeg_decompress_struct *jpeg = &state->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &state->progress;
    jpeg_mem_src(jpeg, bytes, (unsigned long)count);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return IBC_FAIL(IBC_ERROR_INPUT, "a JPEG of %d channels, neither grey nor colour",
                        jpeg->num_components);
    image->shape = (ibc_image_shape){.width = (int32_t)jpeg->image_width,
                                     .height = (int32_t)jpeg->image_height,
                                     .channels = jpeg->out_color_space == JCS_GRAYSCALE ? 1 : 3,
                                     .bits = 8};
    IBC_TRY(ibc_image_check_size(image->shape.width, image->shape.height));
    return shape_only ? IBC_OK : read_pixels(state, image);
}

ibc_status ibc_image_decode_jpeg(const uint8_t *bytes, int64_t count, bool shape_only,
                                 ibc_image *image)
{
    decoder state = {.progress.progress_monitor = on_progress};
    state.jpeg.err = jpeg_std_error(&state.errors);
    state.jpeg.client_data = &state;
    state.errors.error_exit = on_error;
    state.errors.emit_message = on_message;
    ibc_status status = decode(&state, bytes, count, shape_only, image);
    jpeg_destroy_decompress(&state.jpeg);
    free(state.stored);
    return status;
}

#endif
