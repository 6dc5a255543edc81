/* Fast, correctly rounded reading of decimal numbers, the same in every locale. */
#ifndef IBC_INPUT_TEXT_DECIMAL_H
#define IBC_INPUT_TEXT_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

/* Whether all of the text is a finite number, such as -12, .5 or 1e-3, with `mark` as its point. */
bool ibc_decimal_parse(const char *text, int64_t length, char mark, double *value);

/* Also takes a typographic minus, and thousands that are set off by no-break spaces, by apostrophes
 * or by `group`, which may be 0. */
bool ibc_decimal_parse_typeset(const char *text, int64_t length, char mark, char group,
                               double *value);

static inline bool ibc_is_digit(char character)
{
    return character >= '0' && character <= '9';
}

#endif
