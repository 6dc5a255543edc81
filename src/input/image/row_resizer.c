#include "input/image/row_resizer.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "input/array/convert.h"
#include "input/image/image.h"
#include "input/image/window.h"
#include "input/limits.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Scales the middle axis of values that are outer x from x inner. */
typedef struct {
    int64_t outer, from, to, inner;
    ibc_window *windows;
} pass;

struct ibc_row_resizer {
    pass across, down;
    double *values, *half_done;
};

static bool counts_channels(int64_t length)
{
    return length == 1 || length == 3 || length == 4;
}

/* -1 if the rows are no images. */
static int height_axis(const ibc_row_layout *layout)
{
    if (layout->row_axes == 2 || (layout->row_axes == 3 && counts_channels(layout->row_shape[2])))
        return 0;
    return layout->row_axes == 3 && counts_channels(layout->row_shape[0]) ? 1 : -1;
}

bool ibc_rows_are_images(const ibc_row_layout *layout)
{
    return height_axis(layout) >= 0 && layout->features > 0;
}

ibc_status ibc_row_resizer_create(const char *size, ibc_row_layout *layout,
                                  ibc_row_resizer **resizer)
{
    ibc_image_shape wanted = {0};
    *resizer = NULL;
    IBC_TRY(ibc_image_take_size(size, &wanted));
    int64_t *sides = layout->row_shape + height_axis(layout), height = sides[0], width = sides[1];
    if (height == wanted.height && width == wanted.width)
        return IBC_OK;
    int64_t channels = layout->features / (height * width);
    int64_t planes = sides == layout->row_shape ? 1 : channels, depth = channels / planes;
    int64_t features = channels * wanted.height * wanted.width;
    if (ibc_max(features, channels * height * wanted.width) > IBC_LIMIT_FEATURES)
        return IBC_FAIL(IBC_ERROR_USAGE, "--resize %s is past the limit of %" PRId64 " features",
                        size, IBC_LIMIT_FEATURES);
    ibc_row_resizer *made = *resizer = ibc_allocate(1, sizeof *made);
    if (!made)
        return IBC_ERROR_MEMORY;
    *made = (ibc_row_resizer){
        {planes * height, width, wanted.width, depth, ibc_windows_create(width, wanted.width)},
        {planes, height, wanted.height, wanted.width * depth,
         ibc_windows_create(height, wanted.height)},
        ibc_allocate(ibc_max(features, layout->features), sizeof(double)),
        ibc_allocate(channels * height * wanted.width, sizeof(double))};
    sides[0] = wanted.height;
    sides[1] = wanted.width;
    layout->features = features;
    layout->feature_names = NULL;
    layout->indicators = NULL;
    bool allocated = made->across.windows && made->down.windows && made->values && made->half_done;
    return allocated ? IBC_OK : IBC_ERROR_MEMORY;
}

/* Values are rounded to whole ones up to `largest`, unless that is 0. */
static void scale_axis(const pass *p, const double *from, double largest, double *to)
{
    for (int64_t line = 0; line < p->outer; line++)
        for (const ibc_window *window = p->windows; window < p->windows + p->to; window++) {
            const double *first = from + (line * p->from + window->first) * p->inner;
            for (int64_t i = 0; i < p->inner; i++) {
                double sum = 0;
                for (int64_t at = 0; at < window->count; at++)
                    sum += window->weights[at] * (1.0 / (1 << IBC_WEIGHT_BITS)) *
                           first[at * p->inner + i];
                *to++ = largest > 0 ? (double)ibc_min((int64_t)floor(sum + 0.5), (int64_t)largest)
                                    : sum;
            }
        }
}

void ibc_row_resize(ibc_row_resizer *resizer, ibc_row *row)
{
    const pass *across = &resizer->across, *down = &resizer->down;
    double largest = row->element == IBC_UINT8 ? UINT8_MAX : 0;
    if (row->element == IBC_UINT16)
        largest = UINT16_MAX;
    ibc_element_to_doubles(row->element, row->features,
                           across->outer * across->from * across->inner, resizer->values);
    scale_axis(across, resizer->values, largest, resizer->half_done);
    scale_axis(down, resizer->half_done, largest, resizer->values);
    if (largest == 0 && row->element != IBC_FLOAT32)
        row->element = IBC_FLOAT64;
    ibc_element_convert(IBC_FLOAT64, resizer->values, down->outer * down->to * down->inner,
                        row->element, resizer->values);
    row->features = resizer->values;
}

void ibc_row_resizer_free(ibc_row_resizer *resizer)
{
    if (!resizer)
        return;
    free(resizer->across.windows);
    free(resizer->down.windows);
    free(resizer->values);
    free(resizer->half_done);
    free(resizer);
}
