/* Runs of like records, such as the points of a grid. */
#include "report/terminal/terminal.h"

#include "base/memory.h"
#include "base/status.h"

#include <stdlib.h>
#include <string.h>

static bool same_value(ibc_field a, ibc_field b)
{
    if (a.type != b.type || a.count != b.count)
        return false;
    for (int64_t i = 0; i < a.count; i++) {
        if (a.type == IBC_VALUE_TEXT && strcmp(a.texts[i], b.texts[i]) != 0)
            return false;
        if (a.type == IBC_VALUE_INTEGER && a.integers[i] != b.integers[i])
            return false;
        if (a.type == IBC_VALUE_REAL && a.reals[i] != b.reals[i])
            return false;
    }
    return true;
}

static bool is_result(const char *name)
{
    return strcmp(name, "log10_bits") == 0 || strcmp(name, "bits") == 0;
}

static bool is_remark(const char *name)
{
    return strcmp(name, "note") == 0 || strncmp(name, "warning", strlen("warning")) == 0;
}

/* Remarks are long, so they go last. `shown` is NULL for all the columns. */
static void put_row(ibc_grid *grid, const ibc_flat *flat, const bool *shown, bool heading)
{
    for (int64_t i = 0; i < flat->columns; i++) {
        if ((shown && !shown[i]) || is_remark(flat->names[i]))
            continue;
        if (heading)
            ibc_grid_heading(grid, flat->names[i]);
        else
            ibc_grid_value(grid, flat->cells[i]);
    }
    ibc_buffer *remarks = ibc_grid_cell(grid, false);
    size_t start = remarks->length;
    for (int64_t i = 0; !heading && i < flat->columns; i++) {
        if (flat->cells[i].type != IBC_VALUE_TEXT || !is_remark(flat->names[i]))
            continue;
        if (remarks->length > start && flat->cells[i].count > 0)
            ibc_buffer_put(remarks, "; ");
        ibc_layout_value(remarks, flat->cells[i]);
    }
    if (heading)
        ibc_buffer_put(remarks, "note");
    ibc_grid_end_row(grid);
}

static ibc_status put_rows(ibc_grid *grid, ibc_flat *flat, const bool *shown,
                           const ibc_record *record)
{
    for (int64_t row = 0, rows = ibc_flat_rows_of(record); row < rows; row++) {
        IBC_TRY(ibc_flat_load(flat, record, row));
        put_row(grid, flat, shown, false);
    }
    return IBC_OK;
}

void ibc_terminal_stream_heading(ibc_grid *grid, const ibc_flat *flat)
{
    grid->least_width = (int64_t)strlen("1.23457e+100");
    put_row(grid, flat, NULL, true);
}

ibc_status ibc_terminal_stream_rows(ibc_grid *grid, ibc_flat *flat, const ibc_record *record)
{
    return put_rows(grid, flat, NULL, record);
}

static ibc_status find_varying(ibc_flat *flat, ibc_records records, ibc_field *first, bool *varies)
{
    for (int64_t r = 0; r < records.count; r++) {
        for (int64_t row = 0, rows = ibc_flat_rows_of(records.items[r]); row < rows; row++) {
            IBC_TRY(ibc_flat_load(flat, records.items[r], row));
            for (int64_t i = 0; i < flat->columns; i++) {
                if (r == 0 && row == 0)
                    first[i] = flat->cells[i];
                varies[i] |= is_result(flat->names[i]) || !same_value(first[i], flat->cells[i]);
            }
        }
    }
    return IBC_OK;
}

static void put_shared(ibc_buffer *out, const ibc_flat *flat, const ibc_field *first,
                       const bool *varies)
{
    ibc_buffer words = {0};
    for (int64_t i = 0; i < flat->columns; i++) {
        if (varies[i] || first[i].count == 0 || is_remark(flat->names[i]))
            continue;
        ibc_buffer_put(&words, words.length > 0 ? ", " : "");
        ibc_layout_key(&words, flat->names[i]);
        ibc_buffer_put(&words, " ");
        ibc_layout_value(&words, first[i]);
    }
    if (words.length > 0 || words.failed)
        ibc_layout_paragraph(out, "", 0, &words);
    ibc_buffer_free(&words);
    ibc_layout_gap(out);
}

ibc_status ibc_terminal_put_series(ibc_buffer *out, ibc_flat *flat, ibc_records records)
{
    IBC_TRY(ibc_flat_add_columns(flat, records));
    ibc_field *first = ibc_allocate(flat->columns, sizeof *first);
    bool *varies = ibc_allocate(flat->columns, sizeof *varies);
    ibc_status status =
        first && varies ? find_varying(flat, records, first, varies) : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        put_shared(out, flat, first, varies);
        ibc_grid grid = {0};
        put_row(&grid, flat, varies, true);
        for (int64_t i = 0; i < records.count && status == IBC_OK; i++)
            status = put_rows(&grid, flat, varies, records.items[i]);
        ibc_grid_finish(out, &grid);
    }
    free(first);
    free(varies);
    return status;
}
