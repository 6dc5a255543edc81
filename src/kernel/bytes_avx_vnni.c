/* AVX-VNNI: vpdpbusd on 256-bit registers. It takes unsigned rows and signed columns. */
#include "kernel/kernel.h"
#include "kernel/lanes_avx2.h"

enum { STRIP_ROWS = 4, PANEL_VECTORS = 2, WORD_FEATURES = 4, COLUMN_OFFSET = 128 };

/* In assembly, because GCC copies the sum to another register around the intrinsic. */
static inline lanes lanes_multiply_add(lanes sums, lanes row, lanes columns)
{
    __asm__("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(row), "x"(columns));
    return sums;
}

#include "kernel/scanner_loops.h"

#include "kernel/scan_loops.h"

const ibc_scanner ibc_scanner_avx_vnni = {
    COLUMN_OFFSET, PACKED_BYTES, 50, pack, scan_leaves, multiply, spin,
};
