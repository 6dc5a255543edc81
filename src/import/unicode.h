/* Text in the encodings that people's programs save, as UTF-8. All Local. */
#ifndef IBC_IMPORT_UNICODE_H
#define IBC_IMPORT_UNICODE_H

#include "import/input.h"

/* Whether a file that starts so is text, in any encoding read here. */
bool ibc_unicode_is_text(const uint8_t *head, int64_t count);

/* As ibc_input_open, but with no byte-order mark, and with UTF-16 and UTF-32 turned into UTF-8. */
ibc_status ibc_unicode_open(const ibc_origin *origin, int64_t max_unpacked_bytes,
                            ibc_input **input);

/* The offset of the first CR or LF, or `count`. */
int64_t ibc_unicode_line_end(const char *text, int64_t count);

enum { IBC_UNICODE_MOST_GROWTH = 3 };

/* Copies text as UTF-8, and returns its new length. Text that is not UTF-8 is taken to be
 * Windows-1252, and the accents of Latin-1 are joined to their letters, which macOS stores apart.
 */
int64_t ibc_unicode_tidy(const char *text, int64_t count, char *out);

/* The same into new memory, terminated; NULL if there is none. */
char *ibc_unicode_copy(const char *text);

#endif
