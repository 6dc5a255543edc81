/* The "table" format: what people see on a terminal. */
#ifndef IBC_REPORT_TERMINAL_TERMINAL_H
#define IBC_REPORT_TERMINAL_TERMINAL_H

#include "report/flat.h"
#include "report/terminal/grid.h"
#include "report/terminal/layout.h"

/* One task, in words. */
void ibc_terminal_put_summary(ibc_buffer *out, const ibc_record *task);

/* The distance between two point sets, in words. */
void ibc_terminal_put_distance(ibc_buffer *out, const ibc_record *distance);

/* The tasks among the records, then their sweeps, models and warnings. */
void ibc_terminal_put_tasks(ibc_buffer *out, ibc_records records);

/* The generality of the models among the records. */
void ibc_terminal_put_models(ibc_buffer *out, ibc_records records);

/* Any record: its values, then its children. */
void ibc_terminal_put_outline(ibc_buffer *out, const ibc_record *record);

/* Like records, all known: what they share, then a row each of what they do not. */
ibc_status ibc_terminal_put_series(ibc_buffer *out, ibc_flat *flat, ibc_records records);

/* Like records with more to come, so that any column may yet vary. */
void ibc_terminal_stream_heading(ibc_grid *grid, const ibc_flat *flat);
ibc_status ibc_terminal_stream_rows(ibc_grid *grid, ibc_flat *flat, const ibc_record *record);

#endif
