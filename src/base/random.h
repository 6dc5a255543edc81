/* Random numbers keyed by (seed, purpose, index), so that no draw depends on who makes it. */
#ifndef IBC_BASE_RANDOM_H
#define IBC_BASE_RANDOM_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} ibc_random;

/* `purpose` is any word that keeps one use of a seed apart from the others. */
ibc_random ibc_random_start(uint64_t seed, const char *purpose, uint64_t index);
uint64_t ibc_random_bits(ibc_random *random);
int64_t ibc_random_below(ibc_random *random, int64_t limit);
double ibc_random_uniform(ibc_random *random); /* in (0, 1) */
double ibc_random_gaussian(ibc_random *random);

#endif
