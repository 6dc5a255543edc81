/* Arithmetic on natural logarithms, for numbers that outgrow a double. Zero is -INFINITY. */
#ifndef IBC_FORMULA_LOGARITHMS_H
#define IBC_FORMULA_LOGARITHMS_H

enum { IBC_POWER_TEXT_BYTES = 48 };

double ibc_log_add(double log_a, double log_b);

/* Zero unless a exceeds b by more than the rounding of their logarithms. */
double ibc_log_excess(double log_a, double log_b);

double ibc_log_gamma(double x);

/* binom(a + b, a) for real a, b >= 0, accurate however unequal they are. */
double ibc_log_binomial(double a, double b);

/* Writes 10^exponent with three digits, as in "1.09e+16", or "0". */
void ibc_power_text(double exponent, char text[IBC_POWER_TEXT_BYTES]);

#endif
