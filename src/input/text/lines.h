/* Lines that end in LF, CRLF or CR. Local. */
#ifndef IBC_INPUT_TEXT_LINES_H
#define IBC_INPUT_TEXT_LINES_H

#include <stdint.h>

/* The offset of the first CR or LF, or `count`. */
int64_t ibc_line_end(const char *text, int64_t count);

#endif
