#include "search/filters/products.h"

/* Takes twice the products of some features off the squares. */
static void multiply_run(ibc_products *products, const ibc_worker *worker,
                         const ibc_scanner *scanner, const uint8_t *const *rows,
                         const uint8_t *const *columns, int depth)
{
    for (int column = 0; column < worker->columns.count; column += IBC_LEAF_ROWS) {
        if (worker->rows.seeking || worker->columns.seeking >> column / IBC_LEAF_ROWS & 1)
            scanner->pack(columns + column, depth, products->packed);
        for (int row = 0; row < worker->rows.count; row += IBC_LEAF_ROWS) {
            if (!(ibc_worker_column_leaves(worker, row / IBC_LEAF_ROWS) >> column / IBC_LEAF_ROWS &
                  1))
                continue;
            int32_t sums[IBC_LEAF_ROWS][IBC_LEAF_ROWS];
            scanner->multiply(rows + row, products->packed, depth, sums[0]);
            for (int i = 0; i < IBC_LEAF_ROWS; i++)
                for (int j = 0; j < IBC_LEAF_ROWS; j++)
                    products->squares[row + i][column + j] -= 2 * sums[i][j];
        }
    }
}

void ibc_multiply_codes(ibc_products *products, ibc_worker *worker, ibc_code_form form,
                        const ibc_bucket_codes *rows, const ibc_bucket_codes *columns)
{
    double column_terms[IBC_BUCKET_ROWS] = {0};
    for (int column = 0; column < worker->columns.count; column++)
        column_terms[column] = (double)columns->moments[column].squares;
    for (int row = 0; row < ibc_round_up(worker->rows.count, IBC_LEAF_ROWS); row++) {
        ibc_moments own = rows->moments[row < worker->rows.count ? row : 0];
        double row_term = (double)(own.squares - 2 * own.sum * form.scanner->column_offset);
        for (int column = 0; column < IBC_BUCKET_ROWS; column++)
            products->squares[row][column] = row_term + column_terms[column];
        worker->tally.scanned += row < worker->rows.count ? ibc_worker_column_end(worker, row) : 0;
    }
    for (int64_t first = 0; first < form.depth; first += IBC_PRODUCT_RUN) {
        const uint8_t *row_runs[IBC_BUCKET_ROWS], *column_runs[IBC_BUCKET_ROWS];
        for (int i = 0; i < IBC_BUCKET_ROWS; i++) {
            row_runs[i] = ibc_codes_at(rows, &worker->rows, i) + first;
            column_runs[i] = ibc_codes_at(columns, &worker->columns, i) + first;
        }
        multiply_run(products, worker, form.scanner, row_runs, column_runs,
                     (int)ibc_min(IBC_PRODUCT_RUN, form.depth - first));
    }
}
