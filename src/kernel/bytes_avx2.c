/* AVX2. Bytes are widened to 16 bits, since vpmaddubsw would saturate on them. */
#include "kernel/kernel.h"
#include "kernel/lanes_avx2.h"

/* No offset is needed here. With VNNI's, the code around the scanners runs alike on every x86. */
enum { STRIP_ROWS = 4, PANEL_VECTORS = 2, WORD_FEATURES = 2, COLUMN_OFFSET = 128 };

/* In assembly, because GCC copies the sum to another register around the intrinsic. */
static inline lanes lanes_multiply_add(lanes sums, lanes row, lanes columns)
{
    __asm__("vpaddd %1, %0, %0" : "+x"(sums) : "x"(_mm256_madd_epi16(row, columns)));
    return sums;
}

static inline void widen_row(const uint8_t *row, int depth, uint8_t *words)
{
    for (size_t f = 0; f < (size_t)depth; f += 16)
        lanes_store(words + 2 * f, _mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)(row + f))));
}
#define WIDEN_ROW widen_row

#include "kernel/scanner_loops.h"

#include "kernel/scan_loops.h"

const ibc_scanner ibc_scanner_avx2 = {
    COLUMN_OFFSET, PACKED_BYTES, 28, pack, scan_leaves, multiply, spin,
};
