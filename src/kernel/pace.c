#include "kernel/pace.h"

#include "base/numbers.h"

#include <math.h>

enum { SPIN_ROUNDS = 100000, DEPTH = 256 };

double ibc_pace_peak(const ibc_scanner *scanner, int threads, double seconds)
{
    if (!scanner->spin)
        return NAN;
    double products = 0, start = ibc_clock_seconds();
#pragma omp parallel num_threads(threads) reduction(+ : products)
    do
        products += scanner->spin(SPIN_ROUNDS);
    while (ibc_clock_seconds() - start < seconds);
    return products / (ibc_clock_seconds() - start);
}

double ibc_pace_scan(const ibc_scanner *scanner, int threads, double seconds)
{
    static const uint8_t ROW[DEPTH + IBC_OVERREAD_BYTES] = {0};
    static const int32_t ZEROS[IBC_BUCKET_ROWS] = {0};
    _Alignas(64) uint8_t columns[IBC_BUCKET_ROWS * DEPTH * 2] = {0};
    const uint8_t *rows[IBC_LEAF_ROWS];
    for (int i = 0; i < IBC_LEAF_ROWS; i++)
        rows[i] = ROW;
    ibc_scan scan = {rows,  ZEROS, ZEROS, columns, ZEROS, ZEROS, (1U << IBC_BUCKET_LEAVES) - 1,
                     DEPTH, NULL};
    double scans = 0, start = ibc_clock_seconds();
#pragma omp parallel num_threads(threads) reduction(+ : scans)
    do {
        ibc_hit hits[IBC_SCAN_MAX_HITS];
        scanner->scan(&scan, hits);
        scans++;
    } while (ibc_clock_seconds() - start < seconds);
    return scans * IBC_LEAF_ROWS * IBC_BUCKET_ROWS * DEPTH / (ibc_clock_seconds() - start);
}
