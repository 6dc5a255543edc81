/* Numbers as text. The output is printf's %g, but printf would be most of the cost of a large
 * grid: so repeated values are remembered, and those of ordinary size are done in integers. */
#include "report/text/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NUMBER_BYTES = 32, MEMO_BITS = 7, ROUNDED_DIGITS = 6, SAFE_DIGITS = 15, FULL_DIGITS = 17 };

__extension__ typedef unsigned __int128 wide;

/* Writes whole / 10^decimals, without trailing zeros. */
static void write_decimal(char *text, bool negative, uint64_t whole, int decimals)
{
    for (; decimals > 0 && whole % 10 == 0; decimals--)
        whole /= 10;
    char reversed[NUMBER_BYTES];
    int length = 0;
    for (int place = 0; whole > 0 || place <= decimals; place++, whole /= 10) {
        if (place == decimals && place > 0)
            reversed[length++] = '.';
        reversed[length++] = (char)('0' + whole % 10);
    }
    if (negative)
        *text++ = '-';
    while (length > 0)
        *text++ = reversed[--length];
    *text = '\0';
}

void ibc_number_put_integer(ibc_buffer *buffer, int64_t value)
{
    char text[NUMBER_BYTES];
    write_decimal(text, value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
    ibc_buffer_put(buffer, text);
}

/* For a size in [0.001, 1e5), where nothing overflows and %g uses no exponent. The size is
 * mantissa / 2^shift exactly, so text within half of 1 / 2^shift reads back as it. A power of two
 * has a closer neighbour below, but in this range it is written with no error at all. */
static void write_ordinary(char *text, double value, int digits, bool exact)
{
    int exponent;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &exponent) * 0x1p53);
    int shift = 53 - exponent;
    int decimals = digits + (fabs(value) < 0.1) + (fabs(value) < 0.01);
    for (uint64_t whole = mantissa >> shift; whole > 0; whole /= 10)
        decimals--;
    wide power = 1;
    for (int i = 0; i < decimals; i++)
        power *= 10;
    for (;; decimals++, power *= 10) {
        wide scaled = mantissa * power;
        wide half = (wide)1 << (shift - 1);
        wide odd = scaled >> shift & 1;
        wide rounded = (scaled + half - 1 + odd) >> shift; /* ties go to the even */
        wide error =
            rounded << shift > scaled ? (rounded << shift) - scaled : scaled - (rounded << shift);
        if (!exact || 2 * error < power) {
            write_decimal(text, value < 0, (uint64_t)rounded, decimals);
            return;
        }
    }
}

static void write_real(char *text, double value, bool exact)
{
    int digits = exact ? SAFE_DIGITS : ROUNDED_DIGITS;
    if (fabs(value) >= 0.001 && fabs(value) < 1e5) {
        write_ordinary(text, value, digits, exact);
        return;
    }
    do
        (void)snprintf(text, NUMBER_BYTES, "%.*g", digits, value);
    while (exact && digits++ < FULL_DIGITS && strtod(text, NULL) != value);
}

typedef struct {
    uint64_t bits;
    bool exact;
    char text[NUMBER_BYTES];
} memo;

static void put_real(ibc_buffer *buffer, double value, bool exact)
{
    static _Thread_local memo memos[1 << MEMO_BITS];
    if (value != 0 && fabs(value) < 1e15 && value == trunc(value)) {
        ibc_number_put_integer(buffer, (int64_t)value);
        return;
    }
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    memo *slot = &memos[(bits * UINT64_C(0x9E3779B97F4A7C15)) >> (64 - MEMO_BITS)];
    if (slot->bits != bits || slot->exact != exact || !slot->text[0]) {
        write_real(slot->text, value, exact);
        slot->bits = bits;
        slot->exact = exact;
    }
    ibc_buffer_put(buffer, slot->text);
}

void ibc_number_put_exact(ibc_buffer *buffer, double value)
{
    put_real(buffer, value, true);
}

void ibc_number_put_rounded(ibc_buffer *buffer, double value)
{
    put_real(buffer, value, false);
}
