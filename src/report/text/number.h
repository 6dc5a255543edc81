/* Numbers as text. */
#ifndef IBC_REPORT_TEXT_NUMBER_H
#define IBC_REPORT_TEXT_NUMBER_H

#include "report/text/buffer.h"

void ibc_number_put_integer(ibc_buffer *out, int64_t value);

/* With the fewest of 15, 16 or 17 digits that read back as the same double. */
void ibc_number_put_exact(ibc_buffer *out, double value);

/* For people: whole numbers in full, and others to six significant digits. */
void ibc_number_put_rounded(ibc_buffer *out, double value);

#endif
