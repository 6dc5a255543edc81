/* Text on its way to a file. */
#ifndef IBC_REPORT_TEXT_OUTPUT_H
#define IBC_REPORT_TEXT_OUTPUT_H

#include "report/text/buffer.h"

#include <ibc/status.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    ibc_buffer text;
    ibc_status status; /* the first failure; nothing is written after it */
} ibc_text_output;

/* Writes the text if there is much of it, but for its end, which tells whether a gap is due. */
void ibc_text_output_spill(ibc_text_output *output);

/* Writes all of it, and gives the status. */
ibc_status ibc_text_output_flush(ibc_text_output *output);

#endif
