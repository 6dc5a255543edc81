/* An American flag sort on the bit patterns, which order as the magnitudes do. */
#include "base/sort.h"

#include <math.h>

enum { BUCKETS = 256, SHORT_RUN = 40 };

/* May also be the bits of a double. */
typedef uint64_t key __attribute__((may_alias));

static void insertion_sort(key *values, int64_t count)
{
    for (int64_t next = 1; next < count; next++) {
        uint64_t value = values[next];
        int64_t place = next;
        for (; place > 0 && values[place - 1] > value; place--)
            values[place] = values[place - 1];
        values[place] = value;
    }
}

static void distribute(key *values, int64_t count, uint64_t least, int shift, int64_t *ends)
{
    int64_t next[BUCKETS];
    for (int64_t i = 0; i < count; i++)
        ends[(values[i] - least) >> shift]++;
    for (int64_t bucket = 0, total = 0; bucket < BUCKETS; bucket++) {
        next[bucket] = total;
        total += ends[bucket];
        ends[bucket] = total;
    }
    /* Each swap places one value. Sweeping, rather than following cycles, lets the swaps overlap.
     */
    for (int64_t placed = 0; placed < count;) {
        for (int bucket = 0; bucket < BUCKETS; bucket++) {
            for (int64_t i = next[bucket]; i < ends[bucket]; i++, placed++) {
                uint64_t value = values[i];
                int64_t place = next[(value - least) >> shift]++;
                values[i] = values[place];
                values[place] = value;
            }
        }
    }
}

/* Each level of the recursion takes 8 bits of the keys, so there are at most 8. */
static void sort(key *values, int64_t count)
{
    if (count <= SHORT_RUN) {
        insertion_sort(values, count);
        return;
    }
    uint64_t least = UINT64_MAX;
    uint64_t greatest = 0;
    for (int64_t i = 0; i < count; i++) {
        least = values[i] < least ? values[i] : least;
        greatest = values[i] > greatest ? values[i] : greatest;
    }
    int shift = 0;
    while ((greatest - least) >> shift >= BUCKETS)
        shift++;
    int64_t ends[BUCKETS] = {0};
    distribute(values, count, least, shift, ends);
    for (int64_t bucket = 0, start = 0; shift > 0 && bucket < BUCKETS; start = ends[bucket++])
        sort(values + start, ends[bucket] - start);
}

void ibc_sort_keys(uint64_t *keys, int64_t count)
{
    sort(keys, count);
}

void ibc_sort_magnitudes(double *values, int64_t count)
{
    sort((key *)values, count);
}

int64_t ibc_sort_present(double *values, int64_t count)
{
    int64_t present = 0;
    for (int64_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[present++] = values[i];
    ibc_sort_magnitudes(values, present);
    return present;
}
