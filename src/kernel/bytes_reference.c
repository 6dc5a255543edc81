/* The plain C scanner: the definition that the others are tested against. */
#include "kernel/kernel.h"

#include <string.h>

static void pack(const uint8_t *const *columns, int depth, void *packed)
{
    for (int column = 0; column < IBC_LEAF_ROWS; column++)
        memcpy((uint8_t *)packed + (size_t)column * depth, columns[column], (size_t)depth);
}

static int32_t product(const uint8_t *row, const uint8_t *packed, int column, int depth)
{
    int32_t sum = 0;
    for (int f = 0; f < depth; f++)
        sum += row[f] * packed[column * depth + f];
    return sum;
}

static void multiply(const uint8_t *const *rows, const void *packed, int depth, int32_t *sums)
{
    for (int row = 0; row < IBC_LEAF_ROWS; row++)
        for (int column = 0; column < IBC_LEAF_ROWS; column++)
            *sums++ = product(rows[row], packed, column, depth);
}

static uint32_t scan_row(const ibc_scan *scan, int row, int leaf)
{
    const uint8_t *packed = (const uint8_t *)scan->columns +
                            leaf * ibc_packed_leaf_bytes(&ibc_scanner_reference, scan->depth);
    uint32_t found = 0;
    for (int column = 0; column < IBC_LEAF_ROWS; column++) {
        int place = leaf * IBC_LEAF_ROWS + column;
        int32_t score = product(scan->rows[row], packed, column, scan->depth) +
                        scan->row_biases[row] + scan->column_biases[place];
        if (score >= scan->row_floors[row] || score >= scan->column_floors[place])
            found |= 1U << column;
    }
    return found;
}

static int scan_leaves(const ibc_scan *scan, ibc_hit *hits)
{
    int count = 0;
    for (int row = 0; row < IBC_LEAF_ROWS; row++)
        for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
            uint32_t found = scan->live_leaves >> leaf & 1 ? scan_row(scan, row, leaf) : 0;
            if (found)
                hits[count++] = (ibc_hit){found, (uint16_t)row, (uint16_t)leaf};
        }
    return count;
}

const ibc_scanner ibc_scanner_reference = {
    .packed_bytes = 1,
    .products_per_cycle = 6,
    .pack = pack,
    .scan = scan_leaves,
    .multiply = multiply,
};
