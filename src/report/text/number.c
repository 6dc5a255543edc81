/* The output is printf's %g. But printf, with strtod to see whether its digits read back, would be
 * most of the cost of a large grid. So digits come from one multiplication by a 75-bit power of
 * ten, and printf decides only the few numbers that are too close to call at that precision. */
#include "report/text/number.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { NUMBER_BYTES = 32, ROUNDED_DIGITS = 6, SAFE_DIGITS = 15, FULL_DIGITS = 17 };
enum { POWER_BITS = 75, WORKING_BITS = 124, MOST_POWER = 330 };

__extension__ typedef unsigned __int128 wide;

/* bits * 2^exponent, which is too small by less than two units of `bits`. */
typedef struct {
    wide bits;
    int exponent;
} power;

static power powers_of_ten[2 * MOST_POWER + 1]; /* from 10^-MOST_POWER */

static void fill_powers(void)
{
    for (int direction = -1; direction <= 1; direction += 2) {
        power next = {(wide)1 << (WORKING_BITS - 1), 1 - WORKING_BITS};
        for (int n = 0; n <= MOST_POWER; n++) {
            int dropped = WORKING_BITS - POWER_BITS;
            powers_of_ten[MOST_POWER + direction * n] =
                (power){next.bits >> dropped, next.exponent + dropped};
            next = direction > 0 ? (power){next.bits * 10, next.exponent}
                                 : (power){(next.bits << 4) / 10, next.exponent - 4};
            for (; next.bits >> WORKING_BITS; next.exponent++)
                next.bits >>= 1;
        }
    }
}

/* Writes whole / 10^decimals, without trailing zeros. */
static void put_decimal(ibc_buffer *out, bool negative, uint64_t whole, int decimals)
{
    for (; decimals > 0 && whole % 10 == 0; decimals--)
        whole /= 10;
    char text[NUMBER_BYTES];
    int start = NUMBER_BYTES;
    for (int place = 0; whole > 0 || place <= decimals; place++, whole /= 10) {
        if (place == decimals && place > 0)
            text[--start] = '.';
        text[--start] = (char)('0' + whole % 10);
    }
    if (negative)
        text[--start] = '-';
    ibc_buffer_bytes(out, text + start, (size_t)(NUMBER_BYTES - start));
}

void ibc_number_put_integer(ibc_buffer *out, int64_t value)
{
    put_decimal(out, value < 0, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 0);
}

/* `whole` has that many digits, and the first stands for 10^exponent. */
static void put_digits(ibc_buffer *out, bool negative, uint64_t whole, int digits, int exponent)
{
    bool plain = exponent >= -4 && exponent < digits;
    put_decimal(out, negative, whole, digits - 1 - (plain ? exponent : 0));
    if (plain)
        return;
    ibc_buffer_put(out, exponent < 0 ? "e-" : "e+");
    ibc_buffer_repeat(out, '0', abs(exponent) < 10);
    ibc_number_put_integer(out, abs(exponent));
}

static wide difference(wide a, wide b)
{
    return a > b ? a - b : b - a;
}

/* For a normal number. False, with nothing written, if it is too close to call. */
static bool put_quickly(ibc_buffer *out, double value, int digits, int most_digits)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
    int binary;
    uint64_t mantissa = (uint64_t)(frexp(fabs(value), &binary) * 0x1p53);
    wide doubt = 4 * (wide)mantissa;
    int exponent = (int)floor(binary * (M_LN2 / M_LN10)); /* or one less */
    uint64_t least = 1;
    for (int i = 1; i < digits; i++)
        least *= 10;
    for (;;) {
        power ten = powers_of_ten[MOST_POWER + digits - 1 - exponent];
        int shift = 53 - binary - ten.exponent;
        wide scaled = mantissa * ten.bits;
        if (scaled >> shift < least) {
            exponent--;
            continue;
        }
        wide half = (wide)1 << (shift - 1);
        uint64_t whole = (uint64_t)((scaled >> (shift - 1)) + 1) >> 1;
        wide error = difference(scaled & (2 * half - 1), scaled & half ? 2 * half : 0);
        /* Text reads back if it is within half the gap to the next double, which below a power of
         * two is half as wide. */
        wide reach = ten.bits >> (mantissa == UINT64_C(1) << 52 && !(scaled & half) ? 2 : 1);
        if (half - error < doubt || difference(error, reach) < doubt)
            return false;
        if (error < reach || digits == most_digits) {
            bool carried = whole == 10 * least;
            put_digits(out, value < 0, carried ? least : whole, digits, exponent + carried);
            return true;
        }
        digits++;
        least *= 10;
    }
}

/* With the fewest digits that read back, within the limits. */
static void put_real(ibc_buffer *out, double value, int digits, int most_digits)
{
    if (value != 0 && fabs(value) < 1e15 && value == trunc(value)) {
        ibc_number_put_integer(out, (int64_t)value);
    } else if (!isnormal(value) || !put_quickly(out, value, digits, most_digits)) {
        char text[NUMBER_BYTES];
        do
            (void)snprintf(text, sizeof text, "%.*g", digits, value);
        while (digits++ < most_digits && strtod(text, NULL) != value);
        ibc_buffer_put(out, text);
    }
}

void ibc_number_put_exact(ibc_buffer *out, double value)
{
    put_real(out, value, SAFE_DIGITS, FULL_DIGITS);
}

void ibc_number_put_rounded(ibc_buffer *out, double value)
{
    put_real(out, value, ROUNDED_DIGITS, ROUNDED_DIGITS);
}
