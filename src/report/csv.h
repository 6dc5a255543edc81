/* Tidy rows as CSV. */
#ifndef IBC_REPORT_CSV_H
#define IBC_REPORT_CSV_H

#include "report/sheet.h"

void ibc_csv_put_heading(ibc_draft *out, const ibc_sheet *sheet);
ibc_status ibc_csv_put_rows(ibc_draft *out, ibc_sheet *sheet, const ibc_record *record);

#endif
