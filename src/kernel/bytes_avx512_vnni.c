/* AVX-512 VNNI: vpdpbusd, which takes unsigned rows and signed columns. */
#include "kernel/kernel.h"

#include <immintrin.h>
#include <string.h>

typedef __m512i lanes;
enum { LANES = 16, STRIP_ROWS = 8, PANEL_VECTORS = 2, WORD_FEATURES = 4, COLUMN_OFFSET = 128 };

static inline lanes lanes_load(const void *from)
{
    return _mm512_loadu_si512(from);
}

static inline void lanes_store(void *to, lanes values)
{
    _mm512_storeu_si512(to, values);
}

static inline lanes lanes_splat(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return _mm512_set1_epi32(word);
}

/* In assembly, because GCC copies the sum to another register around the intrinsic. */
static inline lanes lanes_multiply_add(lanes sums, lanes row, lanes columns)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(row), "v"(columns));
    return sums;
}

static inline lanes lanes_keep(lanes values)
{
    __asm__ volatile("" : "+v"(values));
    return values;
}

#include "kernel/scanner_loops.h"

/* The scan takes two leaves of columns at once. Six rows against them fill the registers, and need
 * half the broadcasts that one leaf does. */
enum { TALL_ROWS = 6, SHORT_ROWS = 5, TALL_END = 2 * TALL_ROWS, WIDE_VECTORS = 2 * PANEL_VECTORS };
enum { RUN_BYTES = 16, ROWS_FETCHED = 64 / RUN_BYTES };

typedef struct {
    int first, rows, vectors;
    size_t leaves[2];
    const uint8_t *const *ahead; /* ROWS_FETCHED rows to bring into the cache meanwhile */
} wide_tile;

typedef uint16_t row_masks[IBC_BUCKET_LEAVES * PANEL_VECTORS];

ALWAYS_INLINE size_t vector_of(wide_tile t, int v)
{
    return t.leaves[v / PANEL_VECTORS] * PANEL_VECTORS + (size_t)v % PANEL_VECTORS;
}

ALWAYS_INLINE void add_word(lanes (*sums)[WIDE_VECTORS], wide_tile t, const uint8_t *const *rows,
                            const uint8_t *const *panels, size_t at)
{
    lanes columns[WIDE_VECTORS];
#pragma GCC unroll 4
    for (int v = 0; v < t.vectors; v++)
        columns[v] = lanes_load(panels[v / PANEL_VECTORS] + at * PANEL_COLUMNS +
                                v % PANEL_VECTORS * sizeof(lanes));
#pragma GCC unroll 6
    for (int r = 0; r < t.rows; r++) {
        lanes row = lanes_splat(rows[r] + at);
#pragma GCC unroll 4
        for (int v = 0; v < t.vectors; v++)
            sums[r][v] = lanes_multiply_add(sums[r][v], row, columns[v]);
    }
}

ALWAYS_INLINE void scan_tile(const ibc_scan *scan, wide_tile t, row_masks *found)
{
    size_t end = 4 * words_of(scan->depth), at = 0;
    const uint8_t *packed = scan->columns, *rows[TALL_ROWS];
    const uint8_t *panels[2] = {packed + t.leaves[0] * end * PANEL_COLUMNS,
                                packed + t.leaves[1] * end * PANEL_COLUMNS};
    lanes sums[TALL_ROWS][WIDE_VECTORS];
#pragma GCC unroll 6
    for (int r = 0; r < t.rows; r++) {
        rows[r] = scan->rows[t.first + r];
#pragma GCC unroll 4
        for (int v = 0; v < t.vectors; v++)
            sums[r][v] =
                _mm512_add_epi32(lanes_splat(scan->row_biases + t.first + r),
                                 lanes_load(scan->column_biases + vector_of(t, v) * LANES));
    }
    for (; at + RUN_BYTES <= end; at += RUN_BYTES) {
        __builtin_prefetch(t.ahead[at / RUN_BYTES % ROWS_FETCHED] + at, 0, 2);
#pragma GCC unroll 4
        for (size_t word = 0; word < RUN_BYTES; word += 4)
            add_word(sums, t, rows, panels, at + word);
    }
    for (; at < end; at += 4)
        add_word(sums, t, rows, panels, at);
#pragma GCC unroll 6
    for (int r = 0; r < t.rows; r++)
#pragma GCC unroll 4
        for (int v = 0; v < t.vectors; v++) {
            lanes floors =
                _mm512_min_epi32(lanes_splat(scan->row_floors + t.first + r),
                                 lanes_load(scan->column_floors + vector_of(t, v) * LANES));
            found[t.first + r][vector_of(t, v)] = _mm512_cmpge_epi32_mask(sums[r][v], floors);
        }
}

ALWAYS_INLINE size_t take_leaf(unsigned *live)
{
    size_t leaf = (size_t)__builtin_ctz(*live);
    *live &= *live - 1;
    return leaf;
}

ALWAYS_INLINE void scan_strip(const ibc_scan *scan, int first, int rows, row_masks *found)
{
    const uint8_t *const *next_strip = scan->rows + first + rows, *const *ahead = next_strip;
    unsigned live = scan->live_leaves;
    while (live & (live - 1)) {
        size_t leaf = take_leaf(&live), other = take_leaf(&live);
        scan_tile(scan, (wide_tile){first, rows, WIDE_VECTORS, {leaf, other}, ahead}, found);
        ahead = next_strip + TALL_ROWS - ROWS_FETCHED;
    }
    if (live) {
        size_t leaf = take_leaf(&live);
        scan_tile(scan, (wide_tile){first, rows, PANEL_VECTORS, {leaf, leaf}, ahead}, found);
    }
}

/* A 64-bit lane is one hit. The masks of leaves that are not live were never written. */
static int list_hits(row_masks *found, unsigned live_leaves, ibc_hit *restrict hits)
{
    _Static_assert(sizeof(ibc_hit) == 8 && offsetof(ibc_hit, columns) == 0, "a hit fills a lane");
    const lanes next_row = _mm512_set1_epi64(1LL << 8 * offsetof(ibc_hit, row));
    lanes places =
        _mm512_slli_epi64(_mm512_setr_epi64(0, 1, 2, 3, 4, 5, 6, 7), 8 * offsetof(ibc_hit, leaf));
    int count = 0;
    for (int row = 0; row < IBC_LEAF_ROWS; row++, places = _mm512_add_epi64(places, next_row)) {
        lanes columns = _mm512_maskz_cvtepu32_epi64((__mmask8)live_leaves,
                                                    _mm256_loadu_si256((const void *)found[row]));
        __mmask8 any = _mm512_test_epi64_mask(columns, columns);
        lanes_store(hits + count,
                    _mm512_maskz_compress_epi64(any, _mm512_or_si512(columns, places)));
        count += __builtin_popcount(any);
    }
    return count;
}

static int scan_leaves(const ibc_scan *given, ibc_hit *restrict hits)
{
    const uint8_t *rows[IBC_LEAF_ROWS + TALL_ROWS];
    memcpy(rows, given->rows, IBC_LEAF_ROWS * sizeof *rows);
    memcpy(rows + IBC_LEAF_ROWS, given->next_rows ? given->next_rows : given->rows,
           TALL_ROWS * sizeof *rows);
    ibc_scan scan = *given;
    scan.rows = rows;
    row_masks found[IBC_LEAF_ROWS];
    for (int first = 0; first < TALL_END; first += TALL_ROWS)
        scan_strip(&scan, first, TALL_ROWS, found);
    for (int first = TALL_END; first < IBC_LEAF_ROWS; first += SHORT_ROWS)
        scan_strip(&scan, first, SHORT_ROWS, found);
    return list_hits(found, scan.live_leaves, hits);
}

const ibc_scanner ibc_scanner_avx512_vnni = {
    COLUMN_OFFSET, PACKED_BYTES, 100, pack, scan_leaves, multiply, spin,
};
