#include "input/image/decode.h"

#ifdef IBC_HAVE_PNG

#include "base/memory.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

enum { DEFLATE_BEST_RATIO = 1032 };

typedef struct {
    const uint8_t *next;
    int64_t left;
    png_structp png;
    png_infop info;
    uint8_t *stored; /* rows as libpng gives them */
    bool out_of_memory;
} decoder;

static void read_bytes(png_structp png, png_bytep out, size_t count)
{
    decoder *state = png_get_io_ptr(png);
    if (count > (size_t)state->left)
        png_error(png, "it is truncated");
    memcpy(out, state->next, count);
    state->next += count;
    state->left -= (int64_t)count;
}

static void on_error(png_structp png, png_const_charp message)
{
    const decoder *state = png_get_error_ptr(png);
    if (!state->out_of_memory)
        ibc_set_message("a damaged PNG (%s)", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static png_voidp allocate(png_structp png, png_alloc_size_t bytes)
{
    decoder *state = png_get_mem_ptr(png);
    void *memory = ibc_reallocate(NULL, (int64_t)bytes, 1);
    state->out_of_memory = state->out_of_memory || !memory;
    return memory;
}

static bool is_grey(const decoder *state)
{
    int type = png_get_color_type(state->png, state->info);
    if (type != PNG_COLOR_TYPE_PALETTE)
        return !(type & PNG_COLOR_MASK_COLOR);
    png_colorp palette = NULL;
    int count = 0;
    png_get_PLTE(state->png, state->info, &palette, &count);
    for (int i = 0; i < count; i++)
        if (palette[i].red != palette[i].green || palette[i].red != palette[i].blue)
            return false;
    return true;
}

/* `stored` has `step` channels, of which the last is alpha if they are even. */
static void take_row(const uint8_t *stored, int step, int64_t row, ibc_image *image)
{
    const ibc_image_shape shape = image->shape;
    uint16_t *out = image->samples + row * shape.width * shape.channels;
    int64_t bytes = shape.bits / 8;
    if (bytes == 1 && step == shape.channels) {
        for (int64_t i = 0; i < (int64_t)shape.width * step; i++)
            out[i] = stored[i];
        return;
    }
    for (int64_t x = 0; x < shape.width; x++, stored += step * bytes) {
        for (int64_t c = 0; c < shape.channels; c++)
            *out++ = bytes == 1 ? stored[c] : (uint16_t)(stored[2 * c] << 8 | stored[2 * c + 1]);
        if (step % 2 == 0 && stored[(step - 1) * bytes] != UINT8_MAX)
            image->shape.transparent = true;
    }
}

static ibc_status read_pixels(decoder *state, ibc_image *image)
{
    int64_t height = image->shape.height;
    int64_t least_bytes = ((int64_t)png_get_rowbytes(state->png, state->info) - 1) * height;
    if (least_bytes / DEFLATE_BEST_RATIO > state->left)
        png_error(state->png, "it is too short for the size that it states");
    png_set_expand(state->png);
    int passes = png_set_interlace_handling(state->png);
    png_read_update_info(state->png, state->info);
    int64_t row_bytes = (int64_t)png_get_rowbytes(state->png, state->info);
    state->stored = ibc_allocate(passes > 1 ? height : 1, (size_t)row_bytes);
    image->samples = ibc_allocate_bulk(ibc_image_samples(&image->shape), sizeof *image->samples);
    if (!state->stored || !image->samples)
        return IBC_ERROR_MEMORY;
    for (int pass = 1; pass <= passes; pass++)
        for (int64_t row = 0; row < height; row++) {
            uint8_t *stored = state->stored + (passes > 1 ? row * row_bytes : 0);
            png_read_row(state->png, stored, NULL);
            if (pass == passes)
                take_row(stored, png_get_channels(state->png, state->info), row, image);
        }
    return IBC_OK;
}

static ibc_status decode(decoder *state, bool shape_only, ibc_image *image)
{
    if (setjmp(png_jmpbuf(state->png)))
        return state->out_of_memory ? IBC_ERROR_MEMORY : IBC_ERROR_INPUT;
    png_set_read_fn(state->png, state, read_bytes);
    /* Text, gamma and profiles are passed over: the samples are wanted as stored. */
    png_set_keep_unknown_chunks(state->png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_read_info(state->png, state->info);
    image->shape =
        (ibc_image_shape){.width = (int32_t)png_get_image_width(state->png, state->info),
                          .height = (int32_t)png_get_image_height(state->png, state->info),
                          .channels = is_grey(state) ? 1 : 3,
                          .bits = png_get_bit_depth(state->png, state->info) == 16 ? 16 : 8};
    IBC_TRY(ibc_image_check_size(image->shape.width, image->shape.height));
    return shape_only ? IBC_OK : read_pixels(state, image);
}

ibc_status ibc_image_decode_png(const uint8_t *bytes, int64_t count, bool shape_only,
                                ibc_image *image)
{
    decoder state = {.next = bytes, .left = count};
    state.png = png_create_read_struct_2(PNG_LIBPNG_VER_STRING, &state, on_error, on_warning,
                                         &state, allocate, NULL);
    state.info = png_create_info_struct(state.png);
    ibc_status status = state.info ? decode(&state, shape_only, image)
                                   : IBC_FAIL(IBC_ERROR_MEMORY, "out of memory in libpng");
    png_destroy_read_struct(&state.png, &state.info, NULL);
    free(state.stored);
    return status;
}

#endif
