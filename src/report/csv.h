/* Tidy rows as CSV. */
#ifndef IBC_REPORT_CSV_H
#define IBC_REPORT_CSV_H

#include "report/flat.h"

void ibc_csv_put_heading(ibc_buffer *out, const ibc_flat *flat);
ibc_status ibc_csv_put_rows(ibc_buffer *out, ibc_flat *flat, const ibc_record *record);

#endif
