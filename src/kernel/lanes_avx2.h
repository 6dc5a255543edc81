/* Eight int32 lanes, for the scanners that use 256-bit registers. */
#ifndef IBC_KERNEL_LANES_AVX2_H
#define IBC_KERNEL_LANES_AVX2_H

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

typedef __m256i lanes;
enum { LANES = 8 };

static inline lanes lanes_load(const void *from)
{
    return _mm256_loadu_si256(from);
}

static inline void lanes_store(void *to, lanes values)
{
    _mm256_storeu_si256(to, values);
}

static inline lanes lanes_splat(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return _mm256_set1_epi32(word);
}

static inline lanes lanes_add(lanes a, lanes b)
{
    return _mm256_add_epi32(a, b);
}

/* A bit for each lane whose score reaches either floor. */
static inline uint32_t lanes_reach(lanes scores, lanes floors, lanes other_floors)
{
    lanes below = _mm256_cmpgt_epi32(_mm256_min_epi32(floors, other_floors), scores);
    return (uint32_t)_mm256_movemask_ps(_mm256_castsi256_ps(below)) ^ 0xffU;
}

/* Hides a value from the optimiser, which must then keep it in a register as it is. */
static inline lanes lanes_keep(lanes values)
{
    __asm__ volatile("" : "+x"(values));
    return values;
}

#endif
