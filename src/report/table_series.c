/* Runs of like records, such as the points of a grid. */
#include "report/table.h"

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
static void put_row(ibc_grid *grid, const ibc_sheet *sheet, const bool *shown, bool heading)
{
    for (int64_t i = 0; i < sheet->columns; i++) {
        if ((shown && !shown[i]) || is_remark(sheet->names[i]))
            continue;
        if (heading)
            ibc_grid_heading(grid, sheet->names[i]);
        else
            ibc_grid_value(grid, sheet->cells[i]);
    }
    ibc_draft *remarks = ibc_grid_cell(grid, false);
    size_t start = remarks->length;
    for (int64_t i = 0; !heading && i < sheet->columns; i++) {
        if (sheet->cells[i].type != IBC_VALUE_TEXT || !is_remark(sheet->names[i]))
            continue;
        if (remarks->length > start && sheet->cells[i].count > 0)
            ibc_draft_put(remarks, "; ");
        ibc_layout_value(remarks, sheet->cells[i]);
    }
    if (heading)
        ibc_draft_put(remarks, "note");
    ibc_grid_end_row(grid);
}

static ibc_status put_rows(ibc_grid *grid, ibc_sheet *sheet, const bool *shown,
                           const ibc_record *record)
{
    for (int64_t row = 0, rows = ibc_sheet_rows_of(record); row < rows; row++) {
        IBC_TRY(ibc_sheet_load(sheet, record, row));
        put_row(grid, sheet, shown, false);
    }
    return IBC_OK;
}

void ibc_table_stream_heading(ibc_grid *grid, const ibc_sheet *sheet)
{
    grid->least_width = (int64_t)strlen("1.23457e+100");
    put_row(grid, sheet, NULL, true);
}

ibc_status ibc_table_stream_rows(ibc_grid *grid, ibc_sheet *sheet, const ibc_record *record)
{
    return put_rows(grid, sheet, NULL, record);
}

static ibc_status find_varying(ibc_sheet *sheet, ibc_records records, ibc_field *first,
                               bool *varies)
{
    for (int64_t r = 0; r < records.count; r++) {
        for (int64_t row = 0, rows = ibc_sheet_rows_of(records.items[r]); row < rows; row++) {
            IBC_TRY(ibc_sheet_load(sheet, records.items[r], row));
            for (int64_t i = 0; i < sheet->columns; i++) {
                if (r == 0 && row == 0)
                    first[i] = sheet->cells[i];
                varies[i] |= is_result(sheet->names[i]) || !same_value(first[i], sheet->cells[i]);
            }
        }
    }
    return IBC_OK;
}

static void put_shared(ibc_draft *out, const ibc_sheet *sheet, const ibc_field *first,
                       const bool *varies)
{
    ibc_draft words = {0};
    for (int64_t i = 0; i < sheet->columns; i++) {
        if (varies[i] || first[i].count == 0 || is_remark(sheet->names[i]))
            continue;
        ibc_draft_put(&words, words.length > 0 ? ", " : "");
        ibc_layout_key(&words, sheet->names[i]);
        ibc_draft_put(&words, " ");
        ibc_layout_value(&words, first[i]);
    }
    if (words.length > 0 || words.failed)
        ibc_layout_paragraph(out, "", 0, &words);
    ibc_draft_free(&words);
    ibc_layout_gap(out);
}

ibc_status ibc_table_put_series(ibc_draft *out, ibc_sheet *sheet, ibc_records records)
{
    IBC_TRY(ibc_sheet_survey(sheet, records));
    ibc_field *first = ibc_allocate(sheet->columns, sizeof *first);
    bool *varies = ibc_allocate(sheet->columns, sizeof *varies);
    ibc_status status =
        first && varies ? find_varying(sheet, records, first, varies) : IBC_ERROR_MEMORY;
    if (status == IBC_OK) {
        put_shared(out, sheet, first, varies);
        ibc_grid grid = {0};
        put_row(&grid, sheet, varies, true);
        for (int64_t i = 0; i < records.count && status == IBC_OK; i++)
            status = put_rows(&grid, sheet, varies, records.items[i]);
        ibc_grid_finish(out, &grid);
    }
    free(first);
    free(varies);
    return status;
}
