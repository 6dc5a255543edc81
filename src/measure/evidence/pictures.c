#include "measure/evidence/pictures.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PAIRS = 50, MIN_SIDE = 4, MAX_SIDE = 128, BATCH_VALUES = 1 << 20 };

typedef struct {
    int64_t height;
    int64_t width;
    int64_t channels; /* those shown: 1 or 3 */
    int64_t pixel_stride;
    int64_t channel_stride;
    int64_t shrink; /* a thumbnail's pixel is the mean of a square with this side */
} image_layout;

/* Height x width, with a channel axis last or first, or none. A fourth channel is not shown. */
static bool find_layout(const ibc_source *source, image_layout *layout)
{
    const int64_t *shape = source->row_shape;
    bool three_axes = source->row_axes == 3;
    if (source->row_axes == 2)
        *layout = (image_layout){shape[0], shape[1], 1, 1, 0, 1};
    else if (three_axes && (shape[2] == 1 || shape[2] == 3 || shape[2] == 4))
        *layout = (image_layout){shape[0], shape[1], ibc_min(shape[2], 3), shape[2], 1, 1};
    else if (three_axes && (shape[0] == 1 || shape[0] == 3))
        *layout = (image_layout){shape[1], shape[2], shape[0], 1, shape[1] * shape[2], 1};
    else
        return false;
    layout->shrink = ibc_divide_up(ibc_max(layout->height, layout->width), MAX_SIDE);
    return ibc_min(layout->height, layout->width) >= MIN_SIDE;
}

static double mean_of_square(const image_layout *layout, const double *plane, int64_t top,
                             int64_t left)
{
    int64_t bottom = ibc_min(top + layout->shrink, layout->height);
    int64_t right = ibc_min(left + layout->shrink, layout->width);
    double total = 0;
    for (int64_t y = top; y < bottom; y++)
        for (int64_t x = left; x < right; x++)
            total += plane[(y * layout->width + x) * layout->pixel_stride];
    return total / (double)((bottom - top) * (right - left));
}

/* A pair's two images share one grey scale, from their least value to their greatest. Bytes are
 * shown as they are, unless they are too dark to see. Returns the end of what it wrote. */
static uint8_t *draw_pair(const ibc_source *source, const image_layout *layout,
                          const double *values, uint8_t *out)
{
    double black = values[0];
    double white = values[0];
    for (int64_t i = 0; i < 2 * source->features; i++) {
        black = values[i] < black ? values[i] : black;
        white = values[i] > white ? values[i] : white;
    }
    if (source->element == IBC_UINT8 && white >= 64) {
        black = 0;
        white = UINT8_MAX;
    }
    for (int64_t side = 0; side < 2; side++)
        for (int64_t top = 0; top < layout->height; top += layout->shrink)
            for (int64_t left = 0; left < layout->width; left += layout->shrink)
                for (int64_t channel = 0; channel < layout->channels; channel++) {
                    const double *plane =
                        values + side * source->features + channel * layout->channel_stride;
                    double level =
                        (mean_of_square(layout, plane, top, left) - black) / (white - black);
                    *out++ = (uint8_t)lround(UINT8_MAX * fmin(1, fmax(0, level)));
                }
    return out;
}

static ibc_status draw_batches(const ibc_points *points, const ibc_close_pair *listed,
                               const image_layout *layout, int64_t count, int64_t batch,
                               double *values, uint8_t *out)
{
    for (int64_t first = 0; first < count; first += batch) {
        int64_t rows[2 * MAX_PAIRS];
        int64_t pairs = ibc_min(batch, count - first);
        for (int64_t i = 0; i < 2 * pairs; i++)
            rows[i] = listed[first + i / 2].rows[i % 2];
        IBC_TRY(ibc_points_gather(points, rows, 2 * pairs, values));
        for (int64_t i = 0; points->team->rank == 0 && i < pairs; i++)
            out = draw_pair(points->source, layout, values + 2 * i * points->source->features, out);
    }
    return IBC_OK;
}

ibc_status ibc_draw_pairs(const ibc_points *points, const ibc_close_pair *pairs, int64_t count,
                          ibc_pictures *pictures)
{
    image_layout layout;
    count = ibc_min(count, MAX_PAIRS);
    if (count == 0 || !find_layout(points->source, &layout))
        return IBC_OK;
    int64_t shape[] = {count, 2, ibc_divide_up(layout.height, layout.shrink),
                       ibc_divide_up(layout.width, layout.shrink), layout.channels};
    int64_t pair_values = 2 * points->source->features;
    int64_t batch = ibc_min(count, ibc_max(1, BATCH_VALUES / pair_values));
    bool drawing = points->team->rank == 0;
    double *values = ibc_allocate(drawing ? batch * pair_values : 0, sizeof *values);
    uint8_t *pixels = ibc_allocate(drawing ? count * 2 * shape[2] * shape[3] * shape[4] : 0, 1);
    ibc_status status = ibc_agree(points->team, values && pixels ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = draw_batches(points, pairs, &layout, count, batch, values, pixels);
    memcpy(pictures->shape, shape, sizeof shape);
    pictures->pixels = pixels;
    free(values);
    return status;
}
