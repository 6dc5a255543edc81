/* The "table" format: what people see on a terminal. */
#ifndef IBC_REPORT_TABLE_H
#define IBC_REPORT_TABLE_H

#include "report/layout.h"
#include "report/sheet.h"

/* One task, in words. */
void ibc_table_put_summary(ibc_draft *out, const ibc_record *task);

/* The distance between two point sets, in words. */
void ibc_table_put_distance(ibc_draft *out, const ibc_record *distance);

/* The tasks among the records, then their sweeps, models and warnings. */
void ibc_table_put_tasks(ibc_draft *out, ibc_records records);

/* The generality of the models among the records. */
void ibc_table_put_models(ibc_draft *out, ibc_records records);

/* Any record: its values, then its children. */
void ibc_table_put_outline(ibc_draft *out, const ibc_record *record);

/* A record of equally long arrays, as aligned columns. */
void ibc_table_put_lines(ibc_draft *out, const ibc_record *table, int indent);

/* Like records, all known: what they share, then a row each of what they do not. */
ibc_status ibc_table_put_series(ibc_draft *out, ibc_sheet *sheet, ibc_records records);

/* Like records with more to come, so that any column may yet vary. */
void ibc_table_stream_heading(ibc_grid *grid, const ibc_sheet *sheet);
ibc_status ibc_table_stream_rows(ibc_grid *grid, ibc_sheet *sheet, const ibc_record *record);

#endif
