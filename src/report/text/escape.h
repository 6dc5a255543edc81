/* Users' text, made harmless. Whatever bytes come in, valid UTF-8 without control characters goes
 * out: a byte that is not UTF-8 becomes U+FFFD. */
#ifndef IBC_REPORT_TEXT_ESCAPE_H
#define IBC_REPORT_TEXT_ESCAPE_H

#include "report/text/buffer.h"

/* For a terminal: control characters are spelt out, as \n or \x1b. */
void ibc_escape_plain(ibc_buffer *out, const char *text);

/* The inside of a quoted CSV field: as for a terminal, but line feeds and tabs stay. */
void ibc_escape_csv(ibc_buffer *out, const char *text);

/* A quoted JSON string, which is also safe inside an HTML script element. */
void ibc_escape_json(ibc_buffer *out, const char *text);

/* The terminal columns that `bytes` bytes of escaped text take. */
int64_t ibc_display_width(const char *text, size_t bytes);

#endif
