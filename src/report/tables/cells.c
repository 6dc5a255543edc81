#include "report/tables/cells.h"

#include "base/numbers.h"
#include "report/terminal/layout.h"

#include <math.h>

static double number(const ibc_report_row *row, const char *key)
{
    return ibc_field_real(ibc_report_row_value(row, key));
}

static void put_bits(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    (void)decimals;
    if (ibc_has_key(row->record, "failure")) {
        ibc_buffer_put(cell, "failed");
    } else if (!isnan(number(row, "log10_bits_lower"))) {
        ibc_layout_bits(cell, number(row, "log10_bits_lower"));
        ibc_buffer_put(cell, " to ");
        ibc_layout_bits(cell, number(row, "log10_bits_upper"));
    } else {
        ibc_layout_bits(cell, number(row, "log10_bits"));
    }
}

/* `spread` may be NaN, and then `value` too. */
static void put_exponent(ibc_buffer *cell, double value, double spread, int decimals)
{
    if (!isnan(spread))
        ibc_buffer_format(cell, "%.2f \u00b1 %.2f", value, spread);
    else if (!isnan(value))
        ibc_buffer_format(cell, "%.*f", decimals, value);
}

static void put_logarithm(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    put_exponent(cell, number(row, "log10_bits"), NAN, decimals);
}

static void put_range(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    (void)decimals;
    double high = fmax(number(row, "log10_bits_high"), number(row, "log10_bits_upper"));
    if (isfinite(high))
        ibc_buffer_format(cell, "%.1f to %.1f", ibc_field_real(ibc_report_row_order(row, "range")),
                          high);
}

static void put_mean(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    put_exponent(cell, number(row, "log10_bits_mean"), number(row, "log10_bits_sd"), decimals);
}

static void put_robust(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    put_exponent(cell, ibc_field_real(ibc_report_row_order(row, "robust")),
                 number(row, "robust_log10_bits_sd"), decimals);
}

static void put_rank(ibc_buffer *cell, const ibc_report_row *row, int decimals)
{
    (void)decimals;
    if (number(row, "ranked") == 0)
        ibc_buffer_put(cell, "-");
    else
        ibc_layout_value(cell, ibc_report_row_value(row, "rank"));
}

typedef struct {
    const char *name;
    const char *heading;
    void (*put)(ibc_buffer *cell, const ibc_report_row *row, int decimals);
} composed_column;

static const composed_column *find_composed(const char *name)
{
    static const composed_column columns[] = {{"bits", "bits", put_bits},
                                              {"log10_bits", "log10 bits", put_logarithm},
                                              {"range", "range (log10)", put_range},
                                              {"mean", "mean \u00b1 sd (log10)", put_mean},
                                              {"robust", "robust (log10)", put_robust},
                                              {"rank", "rank", put_rank}};
    for (int i = 0; i < IBC_COUNT_OF(columns); i++)
        if (strcmp(columns[i].name, name) == 0)
            return &columns[i];
    return NULL;
}

void ibc_cells_heading(ibc_grid *grid, const char *column)
{
    const composed_column *composed = find_composed(column);
    ibc_grid_heading(grid, composed ? composed->heading : column);
}

void ibc_cells_put(ibc_grid *grid, const ibc_report_row *row, const char *column, bool for_paper)
{
    const composed_column *composed = find_composed(column);
    ibc_field value = ibc_report_row_value(row, column);
    double real = ibc_field_real(value);
    bool long_digits = fabs(real) >= 1e15 || (fabs(real) < 1e4 && real != trunc(real));
    if (composed)
        composed->put(ibc_grid_cell(grid, true), row, for_paper ? 2 : 3);
    else if (for_paper && long_digits)
        ibc_buffer_format(ibc_grid_cell(grid, true), "%.4g", real);
    else
        ibc_grid_value(grid, value);
}
