/* Text in the encodings that people's programs save, as UTF-8. All Local. */
#ifndef IBC_INPUT_TEXT_UNICODE_H
#define IBC_INPUT_TEXT_UNICODE_H

#include "input/stream.h"

/* Whether a file that starts so is text, in any encoding read here. */
bool ibc_unicode_is_text(const uint8_t *head, int64_t count);

/* As ibc_stream_open, but with no byte-order mark, and with UTF-16 and UTF-32 turned into UTF-8. */
ibc_status ibc_unicode_open(const ibc_stream_origin *origin, int64_t max_unpacked_bytes,
                            ibc_stream **input);

/* The offset of the first CR or LF, or `count`. */
int64_t ibc_unicode_line_end(const char *text, int64_t count);

#endif
