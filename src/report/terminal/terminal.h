/* Single records, as people see them on a terminal. */
#ifndef IBC_REPORT_TERMINAL_TERMINAL_H
#define IBC_REPORT_TERMINAL_TERMINAL_H

#include "report/terminal/grid.h"
#include "report/terminal/layout.h"

/* One task, in words. */
void ibc_terminal_put_summary(ibc_buffer *out, const ibc_record *task);

/* The distance between two point sets, in words. */
void ibc_terminal_put_distance(ibc_buffer *out, const ibc_record *distance);

/* Any record: its values, then its children. */
void ibc_terminal_put_outline(ibc_buffer *out, const ibc_record *record);

#endif
