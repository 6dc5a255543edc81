/* Arm's dot-product extension: udot, unsigned on both sides. */
#include "kernel/kernel.h"

#include <arm_neon.h>
#include <string.h>

typedef int32x4_t lanes;
enum { LANES = 4, STRIP_ROWS = 4, PANEL_VECTORS = 4, WORD_FEATURES = 4, COLUMN_OFFSET = 0 };

static inline lanes lanes_load(const void *from)
{
    return vld1q_s32(from);
}

static inline void lanes_store(void *to, lanes values)
{
    vst1q_s32(to, values);
}

static inline lanes lanes_splat(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return vdupq_n_s32(word);
}

static inline lanes lanes_add(lanes a, lanes b)
{
    return vaddq_s32(a, b);
}

static inline lanes lanes_multiply_add(lanes sums, lanes row, lanes columns)
{
    return vreinterpretq_s32_u32(vdotq_u32(vreinterpretq_u32_s32(sums), vreinterpretq_u8_s32(row),
                                           vreinterpretq_u8_s32(columns)));
}

static inline uint32_t lanes_reach(lanes scores, lanes floors, lanes other_floors)
{
    const uint32x4_t bits = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgeq_s32(scores, vminq_s32(floors, other_floors)), bits));
}

static inline lanes lanes_keep(lanes values)
{
    __asm__ volatile("" : "+w"(values));
    return values;
}

#include "kernel/scanner_loops.h"

#include "kernel/scan_loops.h"

const ibc_scanner ibc_scanner_neon_dot = {
    COLUMN_OFFSET, PACKED_BYTES, 32, pack, scan_leaves, multiply, spin,
};
