#include "formula/logarithms.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

double ibc_log_add(double log_a, double log_b)
{
    double larger = fmax(log_a, log_b);
    double smaller = fmin(log_a, log_b);
    return smaller == -INFINITY ? larger : larger + log1p(exp(smaller - larger));
}

double ibc_log_excess(double log_a, double log_b)
{
    double gap = log_a - log_b;
    if (!(gap > 32 * DBL_EPSILON * fmax(1, fabs(log_a))))
        return -INFINITY;
    return log_a + log(-expm1(-gap));
}

double ibc_log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign); /* lgamma writes to a global */
}

/* What Stirling's formula lacks of ln Gamma(x); good to 1e-16 from x = 16. */
static double stirling_remainder(double x)
{
    double t = 1 / (x * x);
    return (1.0 / 12 - t * (1.0 / 360 - t * (1.0 / 1260 - t * (1.0 / 1680 - t / 1188)))) / x;
}

double ibc_log_binomial(double a, double b)
{
    double x = fmax(a, b) + 1;
    double step = fmin(a, b);
    if (x < 16)
        return log(tgamma(x + step) / (tgamma(x) * tgamma(step + 1)));

    /* ln Gamma(x + step) - ln Gamma(x), with the large terms cancelled on paper. */
    double rise = (x - 0.5) * log1p(step / x) + step * (log(x + step) - 1) +
                  (stirling_remainder(x + step) - stirling_remainder(x));
    return rise - ibc_log_gamma(step + 1);
}

void ibc_power_text(double exponent, char text[IBC_POWER_TEXT_BYTES])
{
    if (exponent == -INFINITY) {
        memcpy(text, "0", 2);
        return;
    }
    double whole = floor(exponent);
    int hundredths = (int)lround(100 * pow(10, exponent - whole));
    if (hundredths == 1000) {
        hundredths = 100;
        whole += 1;
    }
    if (!(fabs(whole) < 0x1p53)) { /* no digit of the mantissa is known */
        (void)snprintf(text, IBC_POWER_TEXT_BYTES, "1e%+.0f", whole);
        return;
    }

    /* By hand, since printf would take longer than the formulas do. */
    char digits[IBC_POWER_TEXT_BYTES];
    int count = 0;
    for (uint64_t rest = (uint64_t)fabs(whole); rest > 0 || count < 2; rest /= 10)
        digits[count++] = (char)('0' + rest % 10);
    *text++ = (char)('0' + hundredths / 100);
    *text++ = '.';
    *text++ = (char)('0' + hundredths / 10 % 10);
    *text++ = (char)('0' + hundredths % 10);
    *text++ = 'e';
    *text++ = whole < 0 ? '-' : '+';
    while (count > 0)
        *text++ = digits[--count];
    *text = '\0';
}
