#include "wasserstein/distances.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/stop.h"

#include <math.h>
#include <stdlib.h>

enum { LEAF = IBC_LEAF_ROWS };

/* Rows as bytes, and what each adds to a squared distance besides its products with the other. */
typedef struct {
    uint8_t *values;
    int64_t *terms;
} byte_rows;

/* The squares for some columns. Their sums have a fixed order, and so the same bits everywhere. */
static void square_reals(const ibc_distance_table *table, const ibc_routines *routines,
                         const ibc_stop *stop, int64_t left, int64_t end)
{
    int64_t features = table->features;
    for (int64_t row = 0; row < table->row_count && !*stop; row++)
        for (int64_t first = left; first < end; first += 4) {
            const double *x = table->rows + row * features, *y[4];
            double sums[4][IBC_RUNNING_SUMS];
            for (int i = 0; i < 4; i++)
                y[i] = table->columns + ibc_min(first + i, end - 1) * features;
            routines->running_squares(x, y, features, sums);
            for (int i = 0; i < ibc_min(4, end - first); i++) {
                double total = 0;
                for (int64_t f = features - features % IBC_RUNNING_SUMS; f < features; f++)
                    total += (x[f] - y[i][f]) * (x[f] - y[i][f]);
                for (int lane = 0; lane < IBC_RUNNING_SUMS; lane++)
                    total += sums[i][lane];
                table->out[row * table->stride + first + i] = total;
            }
        }
}

/* Rows of zeros fill the last leaf. */
static bool narrow(const double *values, int64_t count, int64_t features, int offset,
                   byte_rows *out)
{
    out->values = ibc_allocate(ibc_round_up(count, LEAF) * features + IBC_OVERREAD_BYTES, 1);
    out->terms = ibc_allocate(count, sizeof *out->terms);
    for (int64_t row = 0; out->values && out->terms && row < count; row++) {
        uint8_t *bytes = out->values + row * features;
        int64_t term = 0;
        for (int64_t i = 0; i < features; i++) {
            bytes[i] = (uint8_t)values[row * features + i];
            term += bytes[i] * (bytes[i] - 2 * offset);
        }
        out->terms[row] = term;
    }
    return out->values && out->terms;
}

static void list_leaf(const uint8_t *first, int64_t features, const uint8_t *leaf[LEAF])
{
    for (int i = 0; i < LEAF; i++)
        leaf[i] = first + i * features;
}

/* The squares for a leaf of columns, as |x|^2 + |y|^2 - 2 x.y, which is exact in whole numbers. */
static void square_bytes(const ibc_distance_table *table, const ibc_scanner *scanner,
                         const byte_rows sides[2], int64_t left, int64_t width)
{
    _Alignas(64) uint8_t packed[2 * LEAF * IBC_SCAN_MAX_DEPTH];
    _Alignas(64) int32_t sums[LEAF * LEAF];
    const uint8_t *leaf[LEAF];
    for (int64_t at = 0, features = table->features; at < features; at += IBC_SCAN_MAX_DEPTH) {
        int depth = (int)ibc_min(IBC_SCAN_MAX_DEPTH, features - at);
        list_leaf(sides[1].values + left * features + at, features, leaf);
        scanner->pack(leaf, depth, packed);
        for (int64_t top = 0; top < table->row_count; top += LEAF) {
            list_leaf(sides[0].values + top * features + at, features, leaf);
            scanner->multiply(leaf, packed, depth, sums);
            for (int64_t y = 0; y < ibc_min(LEAF, table->row_count - top); y++) {
                double *out = table->out + (top + y) * table->stride + left;
                for (int64_t x = 0; x < width; x++)
                    out[x] =
                        (at > 0 ? out[x]
                                : (double)(sides[0].terms[top + y] + sides[1].terms[left + x])) -
                        2.0 * sums[y * LEAF + x];
            }
        }
    }
}

ibc_status ibc_distance_table_fill(const ibc_distance_table *table, const ibc_execution *execution,
                                   double *largest)
{
    const ibc_kernel *kernel = ibc_execution_kernel(execution);
    const ibc_scanner *scanner = kernel->bytes;
    const ibc_stop *stop = ibc_stop_flag();
    int64_t features = table->features;
    byte_rows sides[2] = {{0}};
    bool is_ready =
        !table->are_bytes ||
        (narrow(table->rows, table->row_count, features, scanner->column_offset, &sides[0]) &&
         narrow(table->columns, table->column_count, features, 0, &sides[1]));
    int64_t columns = is_ready ? table->column_count : 0;
    /* A few columns are shared out by fours, unless a kernel wants them by the leaf. */
    int64_t step = table->are_bytes || columns > 4 * LEAF * execution->threads ? LEAF : 4;
    double most = *largest;
#pragma omp parallel for schedule(dynamic) reduction(max : most) num_threads(execution->threads)
    for (int64_t left = 0; left < columns; left += step) {
        int64_t end = ibc_min(left + step, columns);
        if (table->are_bytes && !*stop)
            square_bytes(table, scanner, sides, left, end - left);
        if (!table->are_bytes)
            square_reals(table, kernel->routines, stop, left, end);
        for (int64_t row = 0; row < table->row_count && !*stop; row++)
            for (int64_t column = left; column < end; column++) {
                double *out = table->out + row * table->stride + column;
                *out = sqrt(*out);
                most = *out > most ? *out : most;
            }
    }
    *largest = most;
    for (int side = 0; side < 2; side++) {
        free(sides[side].values);
        free(sides[side].terms);
    }
    return is_ready ? IBC_OK : IBC_ERROR_MEMORY;
}
