/* Aligned columns, for a terminal. */
#ifndef IBC_REPORT_TERMINAL_GRID_H
#define IBC_REPORT_TERMINAL_GRID_H

#include "report/field.h"
#include "report/text/buffer.h"

typedef struct {
    int64_t width;
    bool right;
    bool used;
} ibc_grid_column;

/* The first row holds the headings; a column empty below it is left out. */
typedef struct {
    ibc_buffer cells;
    ibc_grid_column *columns;
    int64_t column_count;
    int indent;
    int64_t least_width; /* above 0, keeps empty columns too, for rows that are yet to come */
    bool headed;
} ibc_grid;

/* Starts the next cell, and returns where to write it. */
ibc_buffer *ibc_grid_cell(ibc_grid *grid, bool right_aligned);
void ibc_grid_value(ibc_grid *grid, ibc_field value);
void ibc_grid_heading(ibc_grid *grid, const char *key);
void ibc_grid_end_row(ibc_grid *grid);

/* Writes the rows given since the last call. Columns may widen between calls, and never narrow. */
void ibc_grid_flush(ibc_buffer *out, ibc_grid *grid);

/* Flushes and frees. */
void ibc_grid_finish(ibc_buffer *out, ibc_grid *grid);
void ibc_grid_free(ibc_grid *grid);

/* Writes a record of equally long arrays. */
void ibc_grid_put_table(ibc_buffer *out, const ibc_record *table, int indent);

#endif
