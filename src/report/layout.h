/* Laying out text for a terminal: values, aligned columns and wrapped paragraphs. */
#ifndef IBC_REPORT_LAYOUT_H
#define IBC_REPORT_LAYOUT_H

#include "report/draft.h"
#include "report/field.h"

/* A value as people read it. Keys that end in bytes or seconds get units; long lists are cut. */
void ibc_layout_value(ibc_draft *out, ibc_field value);

/* A key as words. */
void ibc_layout_key(ibc_draft *out, const char *key);

/* Ten to the power `log10_bits`, as 1.09e+16. */
void ibc_layout_bits(ibc_draft *out, double log10_bits);

/* Writes `text`, in which each {key} is the record's value. */
void ibc_layout_phrase(ibc_draft *out, const ibc_record *record, const char *text);

/* A blank line, unless nothing is written yet. */
void ibc_layout_gap(ibc_draft *out);

/* Writes `words`, wrapped and starting in column `indent`, after `lead`. Frees `words`. */
void ibc_layout_paragraph(ibc_draft *out, const char *lead, int indent, ibc_draft *words);

/* A paragraph for a text, or for each of the texts under `key`, naming `owner` unless NULL. */
void ibc_layout_remark(ibc_draft *out, const char *lead, const char *owner, const char *text);
void ibc_layout_remarks(ibc_draft *out, const char *lead, const char *owner,
                        const ibc_record *record, const char *key);

typedef struct {
    int64_t width;
    bool right;
    bool used;
} ibc_grid_column;

/* Aligned columns. The first row holds the headings; a column empty below it is left out. */
typedef struct {
    ibc_draft cells;
    ibc_grid_column *columns;
    int64_t column_count;
    int indent;
    int64_t least_width; /* above 0, keeps empty columns too, for rows that are yet to come */
    bool headed;
} ibc_grid;

/* Starts the next cell, and returns where to write it. */
ibc_draft *ibc_grid_cell(ibc_grid *grid, bool right_aligned);
void ibc_grid_value(ibc_grid *grid, ibc_field value);
void ibc_grid_heading(ibc_grid *grid, const char *key);
void ibc_grid_end_row(ibc_grid *grid);

/* Writes the rows given since the last call. Columns may widen between calls, and never narrow. */
void ibc_grid_flush(ibc_draft *out, ibc_grid *grid);

/* Flushes and frees. */
void ibc_grid_finish(ibc_draft *out, ibc_grid *grid);
void ibc_grid_free(ibc_grid *grid);

#endif
