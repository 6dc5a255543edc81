/* Runs of like records, such as the points of a grid. */
#ifndef IBC_REPORT_TABLES_SERIES_H
#define IBC_REPORT_TABLES_SERIES_H

#include "report/flat.h"
#include "report/held.h"
#include "report/tables/document.h"

/* When all are known: what they share, then a row each of what they do not. */
ibc_status ibc_series_put(ibc_document *document, ibc_held_run rows);

/* When more are to come, so that any column may yet vary: the headings, or the row last loaded. */
void ibc_series_put_headings(ibc_grid *grid, const ibc_flat *flat);
void ibc_series_put_row(ibc_grid *grid, const ibc_flat *flat);

#endif
