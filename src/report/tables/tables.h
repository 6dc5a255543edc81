/* The formats for people: a terminal's tables, LaTeX and Markdown. */
#ifndef IBC_REPORT_TABLES_TABLES_H
#define IBC_REPORT_TABLES_TABLES_H

#include "report/choice.h"
#include "report/tables/document.h"

/* The chosen columns in one table, or else tables to suit each kind of row. Then the remarks. */
ibc_status ibc_tables_put(ibc_document *document, ibc_held *held, const ibc_table_choice *choice,
                          bool with_timing);

#endif
