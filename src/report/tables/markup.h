/* A language that tables are written in, other than a terminal's plain text. */
#ifndef IBC_REPORT_TABLES_MARKUP_H
#define IBC_REPORT_TABLES_MARKUP_H

#include "report/terminal/grid.h"

/* The texts given are as a terminal would show them. */
typedef struct {
    ibc_cell_converter *put_cell;
    ibc_grid_borders borders;
    /* Before the headings, after them, and after the last row. The title may be empty. */
    void (*open)(ibc_buffer *out, const ibc_grid *grid, const char *title);
    void (*rule)(ibc_buffer *out, const ibc_grid *grid);
    void (*close)(ibc_buffer *out, const ibc_grid *grid);
    void (*put_remark)(ibc_buffer *out, const char *text);
} ibc_markup;

extern const ibc_markup ibc_markup_latex;
extern const ibc_markup ibc_markup_markdown;

#endif
