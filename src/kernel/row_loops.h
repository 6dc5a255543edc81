/* Routines over whole rows: exact distances, summaries, centring and quantising. It follows
 * form_loops.h. */
#include "base/numbers.h"
#include "kernel/routines.h"

#include <math.h>
#include <string.h>

/* Compiled here, XXH3 gets this instruction set. Its values are the same in all. */
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { BYTE_RUN = 1 << 15 /* squares of this many bytes fit in 31 bits */ };

#ifdef __AVX512VNNI__
/* vpdpbusd takes its second factor as signed, so a gap g adds g * (g - 128), and g apart. The
 * assembly keeps GCC from loading each line twice and from copying the sums. */
static inline void add_line(__m512i a, __m512i b, __m512i *products, __m512i *gaps)
{
    __asm__("" : "+v"(a), "+v"(b));
    __m512i gap = _mm512_or_si512(_mm512_subs_epu8(a, b), _mm512_subs_epu8(b, a));
    __m512i shifted = _mm512_xor_si512(gap, _mm512_set1_epi8(-128));
    __asm__("vpdpbusd %2, %1, %0" : "+v"(*products) : "v"(gap), "v"(shifted));
    __asm__("vpdpbusd %2, %1, %0" : "+v"(*gaps) : "v"(gap), "v"(_mm512_set1_epi8(1)));
}

static inline uint32_t vector_byte_distance(const ibc_row_pair *rows, int64_t first, int64_t end)
{
    const uint8_t *a = rows->a, *b = rows->b;
    __m512i products = _mm512_setzero_si512(), gaps = products;
    int64_t f = first;
    for (; f + LINE_BYTES < end; f += LINE_BYTES) {
        fetch_ahead(rows, f);
        add_line(_mm512_loadu_si512(a + f), _mm512_loadu_si512(b + f), &products, &gaps);
    }
    fetch_ahead(rows, f);
    fetch_ahead(rows, end - 1);
    __mmask64 rest = UINT64_MAX >> (f + LINE_BYTES - end);
    add_line(_mm512_maskz_loadu_epi8(rest, a + f), _mm512_maskz_loadu_epi8(rest, b + f), &products,
             &gaps);
    return (uint32_t)_mm512_reduce_add_epi32(
        _mm512_add_epi32(products, _mm512_slli_epi32(gaps, 7)));
}
#elif defined __AVX2__
static inline __m256i byte_gaps(const uint8_t *a, const uint8_t *b)
{
    __m256i x = _mm256_loadu_si256((const void *)a), y = _mm256_loadu_si256((const void *)b);
    return _mm256_sub_epi8(_mm256_max_epu8(x, y), _mm256_min_epu8(x, y));
}

static inline __m256i add_squares(__m256i sums, __m256i gaps)
{
    __m256i even = _mm256_and_si256(gaps, _mm256_set1_epi16(0xff));
    __m256i odd = _mm256_srli_epi16(gaps, 8);
    return _mm256_add_epi32(
        sums, _mm256_add_epi32(_mm256_madd_epi16(even, even), _mm256_madd_epi16(odd, odd)));
}

/* For 32 bytes or more. The last vector overlaps those before it, and the overlap is masked. */
static inline uint32_t vector_byte_distance(const ibc_row_pair *rows, int64_t first, int64_t end)
{
    static const int64_t MASKS[] = {0, 0, 0, 0, -1, -1, -1, -1};
    const uint8_t *a = rows->a, *b = rows->b;
    __m256i rest = _mm256_loadu_si256((const void *)((const char *)MASKS + (end & 31)));
    __m256i sums = _mm256_setzero_si256();
    int64_t f = first;
    for (; f + LINE_BYTES <= end; f += LINE_BYTES) {
        fetch_ahead(rows, f);
        sums = add_squares(sums, byte_gaps(a + f, b + f));
        sums = add_squares(sums, byte_gaps(a + f + 32, b + f + 32));
    }
    fetch_ahead(rows, f);
    fetch_ahead(rows, end - 1);
    if (f + 32 <= end)
        sums = add_squares(sums, byte_gaps(a + f, b + f));
    sums = add_squares(sums, _mm256_and_si256(rest, byte_gaps(a + end - 32, b + end - 32)));
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
    __m128i two = _mm_add_epi32(four, _mm_shuffle_epi32(four, 0x4e));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(two, _mm_shuffle_epi32(two, 0xb1)));
}
#endif

static inline uint32_t byte_run_distance(const ibc_row_pair *rows, int64_t first, int64_t end)
{
#ifdef __AVX2__
    if (end >= 32)
        return vector_byte_distance(rows, first, end);
#endif
    const uint8_t *a = rows->a, *b = rows->b;
    uint32_t sum = 0;
    for (int64_t f = first; f < end; f++) {
        int16_t gap = (int16_t)(a[f] - b[f]);
        sum += (uint32_t)(gap * gap);
    }
    return sum;
}

static uint64_t byte_distance(const ibc_row_pair *rows, int64_t features)
{
    uint64_t sum = 0;
    for (int64_t f = 0; f < features; f += BYTE_RUN)
        sum += byte_run_distance(rows, f, ibc_min(f + BYTE_RUN, features));
    return sum;
}

#define FOUR_OF(values)                                                                            \
    ((four_doubles){(double)(values)[0], (double)(values)[1], (double)(values)[2],                 \
                    (double)(values)[3]})

/* Defines the exact distance, the summary and the centring for one floating type. `squares` is
 * taken from the second of `rows`, or without those from the origin. */
#define DEFINE_FLOATING_ROUTINES(type)                                                             \
    typedef type type##_value;                                                                     \
    static inline double type##_squares(const type##_value *a, const ibc_row_pair *rows,           \
                                        int64_t features)                                          \
    {                                                                                              \
        const type##_value *b = rows ? rows->b : NULL;                                             \
        const four_doubles zero = {0};                                                             \
        four_doubles low = zero, high = zero;                                                      \
        int64_t f = 0;                                                                             \
        for (; f + IBC_RUNNING_SUMS <= features; f += IBC_RUNNING_SUMS) {                          \
            if (rows)                                                                              \
                fetch_ahead(rows, f *(int64_t)sizeof *a);                                          \
            four_doubles first = FOUR_OF(a + f) - (rows ? FOUR_OF(b + f) : zero);                  \
            four_doubles second = FOUR_OF(a + f + 4) - (rows ? FOUR_OF(b + f + 4) : zero);         \
            low += first * first;                                                                  \
            high += second * second;                                                               \
        }                                                                                          \
        double sum =                                                                               \
            ((low[0] + low[1]) + (low[2] + low[3])) + ((high[0] + high[1]) + (high[2] + high[3])); \
        for (; f < features; f++) {                                                                \
            double gap = (double)a[f] - (rows ? (double)b[f] : 0);                                 \
            sum += gap * gap;                                                                      \
        }                                                                                          \
        return sum;                                                                                \
    }                                                                                              \
    __attribute__((nonnull)) static double type##_distance(const ibc_row_pair *rows,               \
                                                           int64_t features)                       \
    {                                                                                              \
        return type##_squares(rows->a, rows, features);                                            \
    }                                                                                              \
    static void summarize_##type##s(type##_value *row, int64_t features, ibc_row_summary *summary) \
    {                                                                                              \
        type##_value least = INFINITY, greatest = -INFINITY;                                       \
        _Pragma("omp simd reduction(min : least) reduction(max : greatest)") for (int64_t f = 0;   \
                                                                                  f < features;    \
                                                                                  f++)             \
        {                                                                                          \
            type##_value value = row[f] + 0;                                                       \
            row[f] = value;                                                                        \
            least = value < least ? value : least;                                                 \
            greatest = value > greatest ? value : greatest;                                        \
        }                                                                                          \
        *summary = (ibc_row_summary){least, greatest, type##_squares(row, NULL, features)};        \
    }                                                                                              \
    static double center_##type##s(const type##_value *row, const double *center, double gain,     \
                                   int count, float *out)                                          \
    {                                                                                              \
        const float limit = (float)IBC_CENTERED_LIMIT;                                             \
        for (int f = 0; f < count; f++) {                                                          \
            float value = (float)(((double)row[f] - center[f]) * gain);                            \
            value = value < limit ? value : limit;                                                 \
            out[f] = value > -limit ? value : -limit;                                              \
        }                                                                                          \
        return float_squares(out, NULL, count);                                                    \
    }

DEFINE_FLOATING_ROUTINES(float)
DEFINE_FLOATING_ROUTINES(double)

static void running_squares(const double *row, const double *const *others, int64_t features,
                            double (*sums)[IBC_RUNNING_SUMS])
{
    four_doubles running[4][2] = {0};
    for (int64_t f = 0; f + IBC_RUNNING_SUMS <= features; f += IBC_RUNNING_SUMS)
#pragma GCC unroll 8
        for (int64_t i = 0; i < 8; i++) {
            four_doubles gaps = *(const four_doubles *)(row + f + i % 2 * 4) -
                                *(const four_doubles *)(others[i / 2] + f + i % 2 * 4);
            running[i / 2][i % 2] += gaps * gaps;
        }
    memcpy(sums, running, sizeof running);
}

static ibc_hash hash(const void *data, size_t bytes)
{
    XXH128_hash_t wide = XXH3_128bits(data, bytes);
    return (ibc_hash){wide.low64, wide.high64};
}

static uint64_t short_hash(const void *data, size_t bytes)
{
    return XXH3_64bits(data, bytes);
}

static double sum_squares(const float *values, int count)
{
    return float_squares(values, NULL, count);
}

static void byte_moments(const uint8_t *row, int64_t features, int64_t *sum, int64_t *squares)
{
    *sum = *squares = 0;
    for (int64_t first = 0; first < features; first += BYTE_RUN) {
        int32_t run_sum = 0, run_squares = 0;
        for (int64_t f = first; f < ibc_min(features, first + BYTE_RUN); f++) {
            int16_t value = row[f];
            run_sum += value;
            run_squares += value * value;
        }
        *sum += run_sum;
        *squares += run_squares;
    }
}

static void summarize_bytes(const uint8_t *row, int64_t features, ibc_row_summary *summary)
{
    uint8_t least = UINT8_MAX, greatest = 0;
    for (int64_t f = 0; f < features; f++) {
        least = row[f] < least ? row[f] : least;
        greatest = row[f] > greatest ? row[f] : greatest;
    }
    int64_t sum = 0, squares = 0;
    byte_moments(row, features, &sum, &squares);
    *summary = (ibc_row_summary){least, greatest, (double)squares};
}

static double center_bytes(const uint8_t *restrict row, const double *center, double gain,
                           int count, float *restrict out)
{
    for (int f = 0; f < count; f++)
        out[f] = ((float)row[f] - (float)center[f]) * (float)gain;
    return float_squares(out, NULL, count);
}

static float quantize(const float *values, float per_unit, const float *limits, int count,
                      uint8_t *restrict codes)
{
    float errors = 0;
#pragma omp simd reduction(+ : errors)
    for (int f = 0; f < count; f++) {
        float value = values[f] * per_unit;
        value = value < limits[f] ? value : limits[f];
        value = value > -limits[f] ? value : -limits[f];
        int code = (int)(value + 128.5F);
        float error = (float)(code - 128) - value;
        errors += error * error;
        codes[f] = (uint8_t)code;
    }
    return errors;
}

static float quantize_fine(const float *values, float per_unit, int count, int16_t *restrict codes)
{
    const float limit = 16383; /* a difference of two codes fits in 16 bits */
    float errors = 0;
#pragma omp simd reduction(+ : errors)
    for (int f = 0; f < count; f++) {
        float value = values[f] * per_unit;
        value = value < limit ? value : limit;
        value = value > -limit ? value : -limit;
        int code = (int)(value + 16384.5F) - 16384;
        float error = (float)code - value;
        errors += error * error;
        codes[f] = (int16_t)code;
    }
    return errors;
}
