#include "dataset/values.h"

#include "base/numbers.h"

#include <string.h>

enum { RUN = 1024 };

static bool is_64_bit_integer(ibc_element element)
{
    return element == IBC_INT64 || element == IBC_UINT64;
}

static int read_run(ibc_element element, const void *values, int64_t first, int64_t count,
                    double *run)
{
    int width = (int)ibc_min(RUN, count - first);
    ibc_element_to_doubles(element, (const char *)values + first * ibc_element_bytes(element),
                           width, run);
    return width;
}

static void summarize_integers(const ibc_routines *routines, ibc_element element, const void *row,
                               int64_t features, ibc_row_summary *summary)
{
    *summary = (ibc_row_summary){INFINITY, -INFINITY, 0};
    for (int64_t first = 0; first < features; first += RUN) {
        double run[RUN];
        ibc_row_summary part;
        routines->summarize_doubles(run, read_run(element, row, first, features, run), &part);
        *summary = (ibc_row_summary){fmin(summary->least, part.least),
                                     fmax(summary->greatest, part.greatest),
                                     summary->squares + part.squares};
    }
}

static void find_wide_extremes(ibc_element element, const uint64_t *row, int64_t features,
                               ibc_value_facts *facts)
{
    uint64_t bias = element == IBC_INT64 ? (uint64_t)1 << 63 : 0, least = UINT64_MAX, greatest = 0;
    for (int64_t f = 0; f < features; f++) {
        least = row[f] + bias < least ? row[f] + bias : least;
        greatest = row[f] + bias > greatest ? row[f] + bias : greatest;
    }
    facts->least = (long double)least - (long double)bias;
    facts->greatest = (long double)greatest - (long double)bias;
}

/* For a row whose squares left float64's range. Returns the first column not finite, or -1. */
static int64_t measure_carefully(ibc_element element, const void *row, int64_t features,
                                 double *length)
{
    long double squares = 0;
    for (int64_t first = 0; first < features; first += RUN) {
        double run[RUN];
        int width = read_run(element, row, first, features, run);
        for (int i = 0; i < width; i++) {
            if (!isfinite(run[i]))
                return first + i;
            squares += (long double)run[i] * run[i];
        }
    }
    *length = (double)sqrtl(squares);
    return -1;
}

static void inspect_bytes(const uint8_t *row, int64_t features, ibc_value_facts *facts)
{
    uint8_t least = (uint8_t)facts->least, greatest = (uint8_t)facts->greatest, strays = 0;
    for (int64_t f = 0; f < features; f++)
        strays |= (uint8_t)((row[f] != least) & (row[f] != greatest));
    facts->two_valued = !strays;
}

static void inspect_values(ibc_element element, const void *row, int64_t features,
                           ibc_value_facts *facts)
{
    double least = (double)facts->least, range = (double)(facts->greatest - facts->least);
    double strays = 0, fractions = fabs(least - floor(least));
    for (int64_t first = 0; first < features; first += RUN) {
        double run[RUN];
        int width = read_run(element, row, first, features, run);
#pragma omp simd reduction(+ : strays, fractions)
        for (int i = 0; i < width; i++) {
            double above = run[i] - least;
            fractions += fabs(run[i] - ((double)(int)above + least));
            strays += above * (range - above);
        }
    }
    facts->are_bytes = fractions == 0;
    facts->two_valued = strays == 0;
}

/* By their bits, since -0.0 has been turned into 0.0. */
static int64_t count_nonzeros(ibc_element element, const uint8_t *row, int64_t features)
{
    int64_t count = 0;
    size_t bytes = ibc_element_bytes(element);
    for (int64_t f = 0; bytes == 1 && f < features; f++)
        count += row[f] != 0;
    for (int64_t f = 0; bytes == 2 && f < features; f++)
        count += memcmp(row + 2 * f, &(uint16_t){0}, 2) != 0;
    for (int64_t f = 0; bytes == 4 && f < features; f++)
        count += memcmp(row + 4 * f, &(uint32_t){0}, 4) != 0;
    for (int64_t f = 0; bytes == 8 && f < features; f++)
        count += memcmp(row + 8 * f, &(uint64_t){0}, 8) != 0;
    return count;
}

int64_t ibc_facts_add_row(ibc_value_facts *facts, const ibc_routines *routines, ibc_element element,
                          void *row, int64_t features)
{
    ibc_row_summary summary;
    if (element == IBC_UINT8)
        routines->summarize_bytes(row, features, &summary);
    else if (element == IBC_FLOAT32)
        routines->summarize_floats(row, features, &summary);
    else if (element == IBC_FLOAT64)
        routines->summarize_doubles(row, features, &summary);
    else
        summarize_integers(routines, element, row, features, &summary);
    ibc_value_facts own = {summary.least, summary.greatest, sqrt(summary.squares), false, false, 0};
    if (ibc_facts_are_sparse(facts, features))
        own.most_nonzeros = count_nonzeros(element, row, features);
    if (!isfinite(summary.squares) || (summary.squares < 0x1p-900 && element == IBC_FLOAT64)) {
        int64_t column = measure_carefully(element, row, features, &own.radius);
        if (column >= 0)
            return column;
    }
    if (is_64_bit_integer(element))
        find_wide_extremes(element, row, features, &own);
    own.are_bytes = facts->are_bytes && own.greatest - own.least <= UINT8_MAX;
    if (element == IBC_UINT8 && facts->two_valued)
        inspect_bytes(row, features, &own);
    else if (own.are_bytes && !is_64_bit_integer(element) &&
             (facts->two_valued || !ibc_element_is_integer(element)))
        inspect_values(element, row, features, &own);
    ibc_facts_merge(facts, &own);
    return -1;
}

static bool lies_at_ends(const ibc_value_facts *part, long double least, long double greatest)
{
    return part->least > part->greatest || /* it has no values */
           (part->two_valued && (part->least == least || part->least == greatest) &&
            (part->greatest == least || part->greatest == greatest));
}

void ibc_facts_merge(ibc_value_facts *facts, const ibc_value_facts *other)
{
    long double least = other->least < facts->least ? other->least : facts->least;
    long double greatest = other->greatest > facts->greatest ? other->greatest : facts->greatest;
    facts->two_valued =
        lies_at_ends(facts, least, greatest) && lies_at_ends(other, least, greatest);
    facts->are_bytes = facts->are_bytes && other->are_bytes && greatest - least <= UINT8_MAX;
    facts->most_nonzeros = ibc_max(facts->most_nonzeros, other->most_nonzeros);
    facts->least = least;
    facts->greatest = greatest;
    facts->radius = other->radius > facts->radius ? other->radius : facts->radius;
}

static double unit_for(const ibc_value_facts *facts)
{
    enum { TOP_EXPONENT = 480, LOW_EXPONENT = -200, LEAST_UNIT_EXPONENT = -1000 };
    double largest = (double)fmaxl(fabsl(facts->least), fabsl(facts->greatest));
    int exponent = largest > 0 ? ilogb(largest) : 0;
    if (exponent > TOP_EXPONENT)
        return ldexp(1, exponent - TOP_EXPONENT);
    return exponent < LOW_EXPONENT ? ldexp(1, (int)ibc_max(exponent, LEAST_UNIT_EXPONENT)) : 1;
}

ibc_conversion ibc_conversion_choose(const ibc_value_facts *facts, ibc_element element,
                                     int64_t features)
{
    static const int STORED_BYTES[] = {[IBC_STORED_BYTES] = 1,
                                       [IBC_STORED_FLOATS] = 4,
                                       [IBC_STORED_DOUBLES] = 8,
                                       [IBC_STORED_WIDE] = 8};
    ibc_conversion conversion = {.element = element, .unit = 1};
    ibc_storage *storage = &conversion.storage;
    long double range = facts->greatest - facts->least;
    if (facts->are_bytes) {
        storage->type = IBC_STORED_BYTES;
        storage->two_value_gap = facts->two_valued && range > 0 ? (int)range : 0;
    } else if (element == IBC_FLOAT64) {
        storage->type = IBC_STORED_DOUBLES;
        conversion.unit = unit_for(facts);
    } else if (element == IBC_FLOAT32 || (range <= 0x1p24 && range * range * features <= 0x1p53)) {
        storage->type = IBC_STORED_FLOATS;
    } else {
        storage->type = IBC_STORED_WIDE;
    }
    if (element != IBC_UINT8 && (facts->are_bytes || ibc_element_is_integer(element)))
        conversion.offset = facts->least;
    if (ibc_facts_are_sparse(facts, features) && conversion.offset == 0 &&
        storage->type != IBC_STORED_WIDE)
        storage->most_nonzeros = facts->most_nonzeros;
    storage->features = features;
    storage->row_bytes = features * STORED_BYTES[storage->type];
    return conversion;
}

bool ibc_conversion_is_needed(const ibc_conversion *conversion)
{
    ibc_stored_type type = conversion->storage.type;
    return !(conversion->element == IBC_UINT8 ||
             (conversion->element == IBC_FLOAT32 && type == IBC_STORED_FLOATS) ||
             (type == IBC_STORED_DOUBLES && conversion->unit == 1));
}

static void convert_wide_run(const ibc_conversion *conversion, const uint64_t *values, int width,
                             int64_t first, void *stored)
{
    long double offset = conversion->offset;
    uint64_t least = offset < 0 ? (uint64_t)(int64_t)offset : (uint64_t)offset, run[RUN];
    memcpy(run, values + first, (size_t)width * sizeof *run);
    for (int i = 0; i < width; i++) {
        if (conversion->storage.type == IBC_STORED_BYTES)
            ((uint8_t *)stored)[first + i] = (uint8_t)(run[i] - least);
        else if (conversion->storage.type == IBC_STORED_FLOATS)
            ((float *)stored)[first + i] = (float)(run[i] - least);
        else
            ((uint64_t *)stored)[first + i] = run[i] - least;
    }
}

static void convert_run(const ibc_conversion *conversion, const double *run, int width,
                        int64_t first, void *stored)
{
    double offset = (double)conversion->offset, per_unit = 1 / conversion->unit;
    ibc_stored_type type = conversion->storage.type;
    for (int i = 0; type == IBC_STORED_BYTES && i < width; i++)
        ((uint8_t *)stored)[first + i] = (uint8_t)(int)(run[i] - offset);
    for (int i = 0; type == IBC_STORED_FLOATS && i < width; i++)
        ((float *)stored)[first + i] = (float)(run[i] - offset);
    for (int i = 0; type == IBC_STORED_DOUBLES && i < width; i++)
        ((double *)stored)[first + i] = run[i] * per_unit;
    for (int i = 0; type == IBC_STORED_WIDE && i < width; i++)
        ((uint64_t *)stored)[first + i] = (uint64_t)(run[i] - offset);
}

void ibc_convert_to_stored(const ibc_conversion *conversion, const void *values, int64_t count,
                           void *stored)
{
    for (int64_t first = 0; first < count; first += RUN) {
        double run[RUN];
        if (is_64_bit_integer(conversion->element))
            convert_wide_run(conversion, values, (int)ibc_min(RUN, count - first), first, stored);
        else
            convert_run(conversion, run, read_run(conversion->element, values, first, count, run),
                        first, stored);
    }
}

void ibc_convert_from_stored(const ibc_conversion *conversion, const void *row, double *values)
{
    for (int64_t f = 0; f < conversion->storage.features; f++) {
        long double value = conversion->storage.type == IBC_STORED_WIDE
                                ? (long double)((const uint64_t *)row)[f]
                                : ibc_stored_value(&conversion->storage, row, f);
        values[f] = (double)(value * conversion->unit + conversion->offset);
    }
}
