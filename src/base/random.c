/* SplitMix64 (Steele, Lea and Flood 2014), started from a hash of the key. */
#include "base/random.h"

#include <math.h>

static const uint64_t GOLDEN_STEP = 0x9e3779b97f4a7c15U;

static uint64_t mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

ibc_random ibc_random_start(uint64_t seed, const char *purpose, uint64_t index)
{
    uint64_t state = mix(seed + GOLDEN_STEP);
    for (; *purpose; purpose++)
        state = (state ^ (unsigned char)*purpose) * GOLDEN_STEP;
    return (ibc_random){mix(mix(state) + index * GOLDEN_STEP)};
}

uint64_t ibc_random_bits(ibc_random *random)
{
    random->state += GOLDEN_STEP;
    return mix(random->state);
}

int64_t ibc_random_below(ibc_random *random, int64_t limit)
{
    return (int64_t)(((unsigned __int128)ibc_random_bits(random) * (uint64_t)limit) >> 64);
}

double ibc_random_uniform(ibc_random *random)
{
    return ((double)(ibc_random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

double ibc_random_gaussian(ibc_random *random)
{
    /* Marsaglia's polar method. */
    for (;;) {
        double x = 2 * ibc_random_uniform(random) - 1;
        double y = 2 * ibc_random_uniform(random) - 1;
        double squared = x * x + y * y;
        if (squared < 1)
            return x * sqrt(-2 * log(squared) / squared);
    }
}
