/* A scan that takes one leaf of columns at a time. It follows scanner_loops.h, and also needs
 * lanes_add and lanes_reach. */

/* Adds to found[r] the hits of row first + r in the panel that starts at `column`. */
ALWAYS_INLINE void scan_panel(const ibc_scan *scan, const uint8_t *const *strip, int first,
                              size_t column, uint32_t *found)
{
    size_t words = words_of(scan->depth);
    tile sums;
#pragma GCC unroll 16
    for (int r = 0; r < STRIP_ROWS; r++)
#pragma GCC unroll 16
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            sums.at[r][v] = lanes_add(lanes_splat(scan->row_biases + first + r),
                                      lanes_load(scan->column_biases + column + v * LANES));
    accumulate(&sums, strip, (const int32_t *)scan->columns + column * words, words);
#pragma GCC unroll 16
    for (int r = 0; r < STRIP_ROWS; r++)
#pragma GCC unroll 16
        for (size_t v = 0; v < PANEL_VECTORS; v++)
            found[r] |= lanes_reach(sums.at[r][v], lanes_splat(scan->row_floors + first + r),
                                    lanes_load(scan->column_floors + column + v * LANES))
                        << (column % IBC_LEAF_ROWS + v * LANES);
}

static int scan_leaves(const ibc_scan *scan, ibc_hit *restrict hits)
{
    _Alignas(64) uint8_t scratch[STRIP_ROWS][SCRATCH_BYTES];
    int count = 0;
    for (int first = 0; first < IBC_LEAF_ROWS; first += STRIP_ROWS) {
        const uint8_t *strip[STRIP_ROWS];
        for (int r = 0; r < STRIP_ROWS; r++)
            strip[r] = row_words(scan->rows[first + r], scan->depth, scratch[r]);
        for (unsigned live = scan->live_leaves; live; live &= live - 1) {
            size_t leaf = (size_t)__builtin_ctz(live);
            uint32_t found[STRIP_ROWS] = {0};
            for (size_t panel = 0; panel < LEAF_PANELS; panel++)
                scan_panel(scan, strip, first, leaf * IBC_LEAF_ROWS + panel * PANEL_COLUMNS, found);
                /* No branch: whether a row has a hit cannot be predicted. */
#pragma GCC unroll 16
            for (int r = 0; r < STRIP_ROWS; r++) {
                hits[count] = (ibc_hit){found[r], (uint16_t)(first + r), (uint16_t)leaf};
                count += found[r] != 0;
            }
        }
    }
    return count;
}
