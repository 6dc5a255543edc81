#include "frame/dct.h"

#include "base/numbers.h"

#include <math.h>
#include <string.h>

enum { MAX_POOLED = 128, MAX_KEPT = 96, MAX_FOLDS = 3, MAX_PARTS = MAX_FOLDS + 1 };
enum { BRIGHTNESS, COLOR, PLANE_KINDS };

/* The transform along one side. Cosines are even or odd about the middle, so the lines are folded
 * into sums and differences, and the sums again. Each part then gives its own frequencies. */
typedef struct {
    int length, kept, folds;
    float weights[MAX_PARTS][MAX_KEPT * MAX_POOLED];
} side;

struct ibc_dct {
    const ibc_frame *frame;
    int pool, lines, width, stride; /* of the pooled planes */
    side down[PLANE_KINDS], across[PLANE_KINDS];
    float mixing[IBC_DCT_MAX_CHANNELS * IBC_DCT_MAX_CHANNELS];
    _Alignas(64) float planes[IBC_DCT_MAX_CHANNELS][MAX_POOLED * MAX_POOLED];
    float half_done[MAX_KEPT * MAX_POOLED], turned[MAX_POOLED * MAX_KEPT];
    float coefficients[IBC_DCT_MAX_CHANNELS * MAX_KEPT * MAX_KEPT];
    float sums[IBC_DCT_MAX_CHANNELS * IBC_DCT_MAX_SIDE],
        spare[IBC_DCT_MAX_CHANNELS * IBC_DCT_MAX_SIDE];
    uint8_t center[]; /* for rows of bytes */
};

static int pool_of(const ibc_image_layout *image)
{
    return (int)ibc_divide_up(ibc_max(image->lines, image->width), MAX_POOLED);
}

/* Colour varies more slowly than brightness, so it keeps fewer frequencies. */
static int kept_of(const ibc_image_layout *image, int length, int channel)
{
    int pooled = length / pool_of(image);
    return (int)ibc_round_up(ibc_min(channel == 0 ? pooled : pooled / 4, MAX_KEPT), IBC_LINE_STEP);
}

int ibc_dct_size(const ibc_image_layout *image)
{
    int size = 0;
    for (int c = 0; c < image->channels; c++)
        size += kept_of(image, image->lines, c) * kept_of(image, image->width, c);
    return size;
}

/* A sum of n terms with rounded weights is off by (n + 2)u times its terms' sizes, and taking the
 * sizes of m orthonormal rows of weights lengthens a vector by at most the root of m. */
double ibc_dct_error(const ibc_image_layout *image)
{
    int pool = pool_of(image), lines = image->lines / pool, width = image->width / pool;
    double roundings = 2 * pool + 2 * (IBC_DCT_MAX_CHANNELS + 2) + 2 * MAX_FOLDS +
                       (lines + 2) * sqrt(kept_of(image, image->lines, 0)) +
                       (width + 2) * sqrt(kept_of(image, image->width, 0));
    return roundings * 0x1p-24;
}

static double cosine(int frequency, int place, int length)
{
    if (frequency >= length)
        return 0;
    return sqrt((frequency ? 2.0 : 1.0) / length) *
           cos(M_PI * (2 * place + 1) * frequency / (2 * length));
}

/* Part f below the last holds the differences of fold f, in reverse. The last holds the sums. */
static int part_shift(const side *s, int part)
{
    return part < s->folds ? part + 1 : s->folds;
}

static void start_side(side *s, int length, int kept)
{
    s->length = length;
    s->kept = kept;
    while (s->folds < MAX_FOLDS && (length >> s->folds) % 2 == 0 &&
           (kept >> (s->folds + 1)) % IBC_COMBINED_LINES == 0)
        s->folds++;
    for (int part = 0; part <= s->folds; part++) {
        int shift = part_shift(s, part), count = length >> shift;
        bool is_odd = part < s->folds;
        float *weight = s->weights[part];
        for (int first = 0; first < kept >> shift; first += IBC_COMBINED_LINES)
            for (int line = 0; line < count; line++)
                for (int i = first; i < first + IBC_COMBINED_LINES; i++)
                    *weight++ =
                        (float)(is_odd ? cosine((2 * i + 1) << part, count - 1 - line, length)
                                       : cosine(i << part, line, length));
    }
}

int64_t ibc_dct_bytes(const ibc_frame *frame)
{
    return (int64_t)sizeof(ibc_dct) + frame->storage->features;
}

ibc_dct *ibc_dct_start(const ibc_frame *frame, void *memory)
{
    const ibc_image_layout *image = &frame->image;
    ibc_dct *dct = memory;
    dct->frame = frame;
    dct->pool = pool_of(image);
    dct->lines = image->lines / dct->pool;
    dct->width = image->width / dct->pool;
    dct->stride = (int)ibc_round_up(dct->width, IBC_LINE_STEP);
    for (int kind = 0; kind < ibc_min(PLANE_KINDS, image->channels); kind++) {
        start_side(&dct->down[kind], dct->lines, kept_of(image, image->lines, kind));
        start_side(&dct->across[kind], dct->width, kept_of(image, image->width, kind));
    }
    for (int i = 0; i < image->channels * image->channels; i++)
        dct->mixing[i] =
            (float)(cosine(i / image->channels, i % image->channels, image->channels) / dct->pool);
    for (int64_t f = 0; frame->storage->type == IBC_STORED_BYTES && f < frame->storage->features;
         f++)
        dct->center[f] = (uint8_t)frame->center[f];
    return dct;
}

/* Centres and adds up `lines` runs of `count` values from `first` on. Returns their squares. */
static double add_lines(ibc_dct *dct, const uint8_t *row, int64_t first, int count, int lines,
                        float *sums)
{
    const ibc_frame *frame = dct->frame;
    const ibc_routines *routines = frame->routines;
    double gain = frame->gain, squares = 0;
    bool are_bytes = frame->storage->type == IBC_STORED_BYTES && count <= IBC_MAX_BYTE_LINE;
    for (int line = 0, taken = 0; line < lines; line += taken, first += (int64_t)taken * count) {
        float *out = line == 0 ? sums : dct->spare;
        taken = are_bytes && line + 1 < lines ? 2 : 1;
        squares += are_bytes ? gain * gain *
                                   routines->add_byte_lines(row + first, dct->center + first, taken,
                                                            count, (float)gain, out)
                             : ibc_frame_center(frame, row, first, count, out);
        for (int f = 0; line > 0 && f < count; f++)
            sums[f] += out[f];
    }
    return squares;
}

/* The same for all the channels of some lines of the image, into dct->sums. */
static double add_image_lines(ibc_dct *dct, const uint8_t *row, int64_t first_line, int lines)
{
    const ibc_image_layout *image = &dct->frame->image;
    int runs = image->interleaved ? 1 : image->channels,
        count = image->width * image->channels / runs;
    double squares = 0;
    for (int64_t run = 0; run < runs; run++)
        squares += add_lines(dct, row, (run * image->lines + first_line) * count, count, lines,
                             dct->sums + run * count);
    return squares;
}

/* Pixels that fill no patch count only in the row's length. */
static double fill_planes(ibc_dct *dct, const uint8_t *row)
{
    const ibc_image_layout *image = &dct->frame->image;
    const ibc_routines *routines = dct->frame->routines;
    int pool = dct->pool;
    double squares = add_image_lines(dct, row, dct->lines * pool, image->lines % pool);
    for (int64_t line = 0; line < dct->lines; line++) {
        squares += add_image_lines(dct, row, line * pool, pool);
        routines->mix_channels(dct->sums, image->width, image->channels, image->interleaved,
                               dct->mixing,
                               pool > 1 ? dct->spare : dct->planes[0] + line * dct->stride,
                               pool > 1 ? image->width : MAX_POOLED * MAX_POOLED);
        for (int64_t c = 0; pool > 1 && c < image->channels; c++)
            routines->pool_pixels(dct->spare + c * image->width, pool, dct->width,
                                  dct->planes[c] + line * dct->stride);
    }
    return squares;
}

static void transform_side(const ibc_routines *routines, const side *s, float *lines, int width,
                           float *out)
{
    for (int part = 0; part <= s->folds; part++) {
        int64_t shift = part_shift(s, part), count = s->length >> shift, outputs = s->kept >> shift;
        if (part < s->folds)
            routines->fold_lines(lines, s->length >> part, width);
        routines->combine_lines(s->weights[part], (int)outputs,
                                part < s->folds ? lines + count * width : lines, (int)count, width,
                                out);
        out += outputs * width;
    }
}

const float *ibc_dct_transform(ibc_dct *dct, const uint8_t *row, double *squares)
{
    const ibc_routines *routines = dct->frame->routines;
    float *out = dct->coefficients;
    *squares = fill_planes(dct, row);
    for (int c = 0; c < dct->frame->image.channels; c++) {
        int kind = c == 0 ? BRIGHTNESS : COLOR, kept = dct->down[kind].kept;
        transform_side(routines, &dct->down[kind], dct->planes[c], dct->stride, dct->half_done);
        routines->transpose_lines(dct->half_done, kept, dct->stride, dct->turned);
        transform_side(routines, &dct->across[kind], dct->turned, kept, out);
        out += (ptrdiff_t)kept * dct->across[kind].kept;
    }
    return dct->coefficients;
}
