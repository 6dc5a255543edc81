/* Routines over the lines of an image, for its cosine transform. */
#include "kernel/routines.h"

#include <string.h>

#ifdef __AVX2__
#include <immintrin.h>
#endif

static int32_t add_byte_lines(const uint8_t *restrict row, const uint8_t *restrict center,
                              int lines, int count, float gain, float *restrict out)
{
    enum { LINE = 64, AHEAD = 2048 };
    int32_t squares = 0;
    for (int f = 0; f < lines * count; f += LINE)
        __builtin_prefetch(row + AHEAD + f);
    for (int f = 0; lines == 1 && f < count; f++) {
        int16_t gap = (int16_t)(row[f] - center[f]);
        squares += gap * gap;
        out[f] = (float)gap * gain;
    }
    const uint8_t *next_row = row + count, *next_center = center + count;
    int32_t next_squares = 0;
    for (int f = 0; lines == 2 && f < count; f++) {
        int16_t gap = (int16_t)(row[f] - center[f]), next = (int16_t)(next_row[f] - next_center[f]);
        squares += gap * gap;
        next_squares += next * next;
        out[f] = (float)(int16_t)(gap + next) * gain;
    }
    return squares + next_squares;
}

static inline __attribute__((always_inline)) void mix_pixels(const float *restrict line, int pixels,
                                                             int channels, int step, int pitch,
                                                             const float *restrict weights,
                                                             float *restrict out, int out_stride)
{
#pragma omp simd
    for (int x = 0; x < pixels; x++)
#pragma GCC unroll 4
        for (int to = 0; to < channels; to++) {
            float sum = weights[to * channels] * line[x * step];
#pragma GCC unroll 4
            for (int from = 1; from < channels; from++)
                sum += weights[to * channels + from] * line[x * step + from * pitch];
            out[to * out_stride + x] = sum;
        }
}

/* The usual layouts get loops of their own, with constant steps. */
static void mix_channels(const float *line, int pixels, int channels, bool interleaved,
                         const float *weights, float *out, int out_stride)
{
    if (channels == 1)
        mix_pixels(line, pixels, 1, 1, 0, weights, out, out_stride);
    else if (channels == 3 && interleaved)
        mix_pixels(line, pixels, 3, 3, 1, weights, out, out_stride);
    else if (channels == 3)
        mix_pixels(line, pixels, 3, 1, pixels, weights, out, out_stride);
    else if (interleaved)
        mix_pixels(line, pixels, 4, 4, 1, weights, out, out_stride);
    else
        mix_pixels(line, pixels, 4, 1, pixels, weights, out, out_stride);
}

static void pool_pixels(const float *restrict line, int pool, int count, float *restrict out)
{
    if (pool == 2) {
        for (int64_t x = 0; x < count; x++)
            out[x] = line[2 * x] + line[2 * x + 1];
        return;
    }
    for (int64_t x = 0; x < count; x++) {
        out[x] = 0;
        for (int i = 0; i < pool; i++)
            out[x] += line[x * pool + i];
    }
}

static void fold_lines(float *lines, int count, int width)
{
    for (int64_t line = 0; line < count / 2; line++) {
        eight_floats *top = (eight_floats *)(lines + line * width);
        eight_floats *bottom = (eight_floats *)(lines + (count - 1 - line) * width);
        for (int v = 0; v < width / 8; v++) {
            eight_floats a = top[v], b = bottom[v];
            top[v] = a + b;
            bottom[v] = a - b;
        }
    }
}

static inline eight_floats add_multiple(eight_floats sums, float weight, eight_floats values)
{
#ifdef __FMA__
    return _mm256_fmadd_ps(_mm256_set1_ps(weight), values, sums);
#else
    return sums + weight * values;
#endif
}

static void combine_lines(const float *weights, int outputs, const float *lines, int count,
                          int width, float *out)
{
    enum { STRIP = IBC_COMBINED_LINES };
    for (int64_t first = 0; first < outputs; first += STRIP)
        for (int x = 0; x < width; x += IBC_LINE_STEP) {
            eight_floats low[STRIP] = {0}, high[STRIP] = {0};
            const float *weight = weights + first * count;
            for (int64_t line = 0; line < count; line++, weight += STRIP) {
                const eight_floats *values = (const eight_floats *)(lines + line * width + x);
#pragma GCC unroll 4
                for (int i = 0; i < STRIP; i++) {
                    low[i] = add_multiple(low[i], weight[i], values[0]);
                    high[i] = add_multiple(high[i], weight[i], values[1]);
                }
            }
#pragma GCC unroll 4
            for (int i = 0; i < STRIP; i++) {
                eight_floats *to = (eight_floats *)(out + (first + i) * width + x);
                to[0] = low[i];
                to[1] = high[i];
            }
        }
}

static inline void transpose_square(const float *in, int64_t stride, float *out, int64_t out_stride)
{
#ifdef __AVX2__
    for (int64_t half = 0; half < 8; half += 4) {
        __m256 lines[4];
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            lines[i] = _mm256_loadu2_m128(in + (i + 4) * stride + half, in + i * stride + half);
        __m256 a = _mm256_unpacklo_ps(lines[0], lines[1]),
               b = _mm256_unpacklo_ps(lines[2], lines[3]);
        __m256 c = _mm256_unpackhi_ps(lines[0], lines[1]),
               d = _mm256_unpackhi_ps(lines[2], lines[3]);
        _mm256_storeu_ps(out + half * out_stride, _mm256_shuffle_ps(a, b, 0x44));
        _mm256_storeu_ps(out + (half + 1) * out_stride, _mm256_shuffle_ps(a, b, 0xee));
        _mm256_storeu_ps(out + (half + 2) * out_stride, _mm256_shuffle_ps(c, d, 0x44));
        _mm256_storeu_ps(out + (half + 3) * out_stride, _mm256_shuffle_ps(c, d, 0xee));
    }
#else
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++)
            out[j * out_stride + i] = in[i * stride + j];
#endif
}

static void transpose_lines(const float *lines, int count, int width, float *out)
{
    for (int64_t line = 0; line < count; line += 8)
        for (int64_t x = 0; x < width; x += 8)
            transpose_square(lines + line * width + x, width, out + x * count + line, count);
}
