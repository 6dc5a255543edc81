/* Makes the texts in users' files into UTF-8. All Local. */
#ifndef IBC_INPUT_TEXT_UTF8_H
#define IBC_INPUT_TEXT_UTF8_H

#include <stdint.h>

/* Writes 1 to 4 bytes, and returns their end. What is no character becomes U+FFFD. */
char *ibc_utf8_put(char *out, uint32_t point);

enum { IBC_UTF8_MOST_GROWTH = 3 };

/* Copies text as UTF-8, and returns its new length. Text that is not UTF-8 is taken to be
 * Windows-1252, and the accents of Latin-1 are joined to their letters, which macOS stores apart.
 */
int64_t ibc_utf8_tidy(const char *text, int64_t count, char *out);

/* The same into new memory, terminated; NULL if there is none. */
char *ibc_utf8_copy(const char *text);

#endif
