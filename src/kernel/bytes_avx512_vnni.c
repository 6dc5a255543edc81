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

static inline lanes lanes_add(lanes a, lanes b)
{
    return _mm512_add_epi32(a, b);
}

/* In assembly, because GCC copies the sum to another register around the intrinsic. */
static inline lanes lanes_multiply_add(lanes sums, lanes row, lanes columns)
{
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(row), "v"(columns));
    return sums;
}

static inline uint32_t lanes_reach(lanes scores, lanes floors, lanes other_floors)
{
    return _mm512_cmpge_epi32_mask(scores, _mm512_min_epi32(floors, other_floors));
}

static inline lanes lanes_keep(lanes values)
{
    __asm__ volatile("" : "+v"(values));
    return values;
}

#include "kernel/scanner_loops.h"

const ibc_scanner ibc_scanner_avx512_vnni = {
    COLUMN_OFFSET, PACKED_BYTES, 100, pack, scan_leaves, multiply, spin,
};
