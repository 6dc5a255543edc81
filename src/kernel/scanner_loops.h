/* The loops of a scanner with 32-bit sums, written once for every instruction set. A file includes
 * this after defining:
 *   lanes, LANES           a vector of int32, and its length
 *   STRIP_ROWS, PANEL_VECTORS   the tile of sums that stays in registers
 *   WORD_FEATURES          features in a 32-bit word: 4 bytes, or 2 widened to 16 bits
 *   COLUMN_OFFSET          subtracted from each column byte as it is packed
 *   lanes_load, lanes_store, lanes_splat, lanes_multiply_add, lanes_keep
 *   WIDEN_ROW              only where a word holds 2 features */
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    PANEL_COLUMNS = LANES * PANEL_VECTORS,
    LEAF_PANELS = IBC_LEAF_ROWS / PANEL_COLUMNS,
    PACKED_BYTES = 4 / WORD_FEATURES,
    SCRATCH_BYTES = WORD_FEATURES == 4 ? 1 : 2 * (IBC_SCAN_MAX_DEPTH + IBC_OVERREAD_BYTES)
};

typedef struct {
    lanes at[STRIP_ROWS][PANEL_VECTORS];
} tile;

ALWAYS_INLINE size_t words_of(int depth)
{
    return (size_t)(depth + 3) / 4 * PACKED_BYTES;
}

ALWAYS_INLINE const uint8_t *row_words(const uint8_t *row, int depth, void *scratch)
{
#ifdef WIDEN_ROW
    WIDEN_ROW(row, depth, scratch);
    return scratch;
#else
    (void)depth, (void)scratch;
    return row;
#endif
}

ALWAYS_INLINE uint32_t column_word(const uint8_t *features, int count)
{
    const int bits = 8 * PACKED_BYTES;
    uint32_t word = 0;
    if (WORD_FEATURES == 4 && count == 4) {
        memcpy(&word, features, sizeof word);
        return word ^ COLUMN_OFFSET * 0x01010101U;
    }
    for (int f = 0; f < count; f++)
        word |= ((uint32_t)(features[f] - COLUMN_OFFSET) & ((1U << bits) - 1)) << (bits * f);
    return word;
}

#ifdef __AVX2__
ALWAYS_INLINE __m256i eight_words(const uint8_t *features)
{
    if (WORD_FEATURES == 4)
        return _mm256_xor_si256(_mm256_loadu_si256((const void *)features),
                                _mm256_set1_epi8((char)COLUMN_OFFSET));
    return _mm256_sub_epi16(_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)features)),
                            _mm256_set1_epi16(COLUMN_OFFSET));
}

/* Transposes eight words of eight columns. */
ALWAYS_INLINE void pack_square(const uint8_t *const *columns, size_t word, uint32_t *out)
{
    __m256i pairs[8], fours[8];
#pragma GCC unroll 4
    for (int i = 0; i < 8; i += 2) {
        __m256i first = eight_words(columns[i] + word * WORD_FEATURES);
        __m256i second = eight_words(columns[i + 1] + word * WORD_FEATURES);
        pairs[i] = _mm256_unpacklo_epi32(first, second);
        pairs[i + 1] = _mm256_unpackhi_epi32(first, second);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 8; i += 2) {
        int from = i / 4 * 4 + i / 2 % 2;
        fours[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        fours[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < 4; i++) {
        _mm256_storeu_si256((void *)(out + i * PANEL_COLUMNS),
                            _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x20));
        _mm256_storeu_si256((void *)(out + (i + 4) * PANEL_COLUMNS),
                            _mm256_permute2x128_si256(fours[i], fours[i + 4], 0x31));
    }
}
#endif

/* The layout is [panel][word][column of the panel], padded with zeros. */
static void pack(const uint8_t *const *columns, int depth, void *packed)
{
    size_t words = words_of(depth), whole = (size_t)depth / WORD_FEATURES;
    uint32_t *out = packed;
    for (int panel = 0; panel < LEAF_PANELS; panel++, columns += PANEL_COLUMNS) {
        size_t done = 0;
#ifdef __AVX2__
        for (; done + 8 <= whole; done += 8, out += (size_t)8 * PANEL_COLUMNS)
            for (int column = 0; column < PANEL_COLUMNS; column += 8)
                pack_square(columns + column, done, out + column);
#endif
        for (size_t word = done; word < whole; word++)
            for (int column = 0; column < PANEL_COLUMNS; column++)
                *out++ = column_word(columns[column] + word * WORD_FEATURES, WORD_FEATURES);
        for (size_t word = whole; word < words; word++)
            for (int column = 0; column < PANEL_COLUMNS; column++)
                *out++ = column_word(columns[column] + word * WORD_FEATURES,
                                     word == whole ? depth % WORD_FEATURES : 0);
    }
}

ALWAYS_INLINE void accumulate(tile *sums, const uint8_t *const *strip, const int32_t *panel,
                              size_t words)
{
    const uint8_t *rows[STRIP_ROWS];
#pragma GCC unroll 16
    for (int r = 0; r < STRIP_ROWS; r++)
        rows[r] = strip[r];
    size_t at = 0;
    do {
        lanes columns[PANEL_VECTORS];
#pragma GCC unroll 16
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            columns[v] = lanes_load(panel + v * LANES);
#pragma GCC unroll 16
        for (int r = 0; r < STRIP_ROWS; r++) {
            lanes row = lanes_splat(rows[r] + at);
#pragma GCC unroll 16
            for (int v = 0; v < PANEL_VECTORS; v++)
                sums->at[r][v] = lanes_multiply_add(sums->at[r][v], row, columns[v]);
        }
        panel += PANEL_COLUMNS;
        at += 4;
    } while (at < 4 * words);
}

static void multiply(const uint8_t *const *rows, const void *packed, int depth, int32_t *out)
{
    _Alignas(64) uint8_t scratch[STRIP_ROWS][SCRATCH_BYTES];
    const int32_t zero = 0;
    size_t words = words_of(depth);
    for (size_t first = 0; first < IBC_LEAF_ROWS; first += STRIP_ROWS) {
        const uint8_t *strip[STRIP_ROWS];
        for (int r = 0; r < STRIP_ROWS; r++)
            strip[r] = row_words(rows[first + r], depth, scratch[r]);
        for (size_t column = 0; column < IBC_LEAF_ROWS; column += PANEL_COLUMNS) {
            tile sums;
#pragma GCC unroll 16
            for (int r = 0; r < STRIP_ROWS; r++)
#pragma GCC unroll 16
                for (int v = 0; v < PANEL_VECTORS; v++)
                    sums.at[r][v] = lanes_splat(&zero);
            accumulate(&sums, strip, (const int32_t *)packed + column * words, words);
#pragma GCC unroll 16
            for (size_t r = 0; r < STRIP_ROWS; r++)
#pragma GCC unroll 16
                for (size_t v = 0; v < PANEL_VECTORS; v++)
                    lanes_store(out + (first + r) * IBC_LEAF_ROWS + column + v * LANES,
                                sums.at[r][v]);
        }
    }
}

static double spin(int64_t rounds)
{
    enum { CHAINS = 12 }; /* enough independent sums to hide the instruction's latency */
    const int32_t one = 1;
    lanes sums[CHAINS], factor = lanes_splat(&one);
#pragma GCC unroll 16
    for (int i = 0; i < CHAINS; i++)
        sums[i] = lanes_keep(factor);
    for (int64_t round = 0; round < rounds; round++)
#pragma GCC unroll 16
        for (int i = 0; i < CHAINS; i++) {
            factor = lanes_keep(factor);
            sums[i] = lanes_keep(lanes_multiply_add(sums[i], factor, factor));
        }
    return (double)rounds * CHAINS * LANES * WORD_FEATURES;
}
