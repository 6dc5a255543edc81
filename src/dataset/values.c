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

int64_t ibc_count_nonzero(ibc_element element, const uint8_t *row, int64_t features)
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

static uint32_t bits_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* This gives a float32 the exponent that it would have as a float16, subnormal or not. */
static const float FLOAT16_SHIFT = 0x1p-112F;

static void inspect_floats(const float *row, int64_t features, ibc_value_facts *facts)
{
    uint32_t bits = 0, shifted_bits = 0, lost = 0;
    for (int64_t f = 0; f < features; f++) {
        float shifted = row[f] * FLOAT16_SHIFT;
        bits |= bits_of(row[f]);
        shifted_bits |= bits_of(shifted);
        lost |= bits_of(shifted * 0x1p112F) ^ bits_of(row[f]);
    }
    facts->are_bfloat16 = (bits & 0xffff) == 0;
    facts->are_float16 = (shifted_bits & 0x1fff) == 0 && lost == 0 && facts->least > -0x1p16 &&
                         facts->greatest < 0x1p16;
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
    ibc_value_facts own = {summary.least, summary.greatest, .radius = sqrt(summary.squares)};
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
    if (element == IBC_FLOAT32 && (facts->are_float16 || facts->are_bfloat16))
        inspect_floats(row, features, &own);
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
    facts->are_float16 = facts->are_float16 && other->are_float16;
    facts->are_bfloat16 = facts->are_bfloat16 && other->are_bfloat16;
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

/* No offset where none is needed, so that a few rows are likely to have that of them all. */
static long double offset_for(const ibc_value_facts *facts, ibc_element element,
                              ibc_stored_type type)
{
    if (type == IBC_STORED_BYTES && (facts->least < 0 || facts->greatest > UINT8_MAX))
        return element == IBC_INT8 ? INT8_MIN : facts->least;
    bool fits = type != IBC_STORED_WIDE && facts->least >= -0x1p24 && facts->greatest <= 0x1p24;
    return ibc_element_is_integer(element) && !fits ? facts->least : 0;
}

static void hold_as(ibc_storage *storage, ibc_stored_type type, ibc_held_type held)
{
    storage->type = type;
    storage->form = (ibc_row_form){held, .features = storage->features};
    storage->row_bytes = storage->features * ibc_held_bytes(held);
}

ibc_conversion ibc_conversion_choose(const ibc_value_facts *facts, ibc_element element,
                                     int64_t features)
{
    ibc_conversion conversion = {.element = element, .storage.features = features, .unit = 1};
    ibc_storage *storage = &conversion.storage;
    long double range = facts->greatest - facts->least;
    long double farthest_square =
        fminl(range * range * features, 4.001L * facts->radius * facts->radius);
    /* An offset would turn the zeros of sparse rows into other values. */
    if (facts->are_bytes && !(facts->are_sparse && facts->least < 0)) {
        hold_as(storage, IBC_STORED_BYTES, IBC_HELD_BYTES);
        storage->two_value_gap = facts->two_valued && range > 0 ? (int)range : 0;
    } else if (element == IBC_FLOAT64) {
        hold_as(storage, IBC_STORED_DOUBLES, IBC_HELD_FLOAT64);
        conversion.unit = unit_for(facts);
    } else if ((facts->are_float16 || facts->are_bfloat16) && !facts->are_sparse) {
        hold_as(storage, IBC_STORED_NARROW,
                facts->are_float16 ? IBC_HELD_FLOAT16 : IBC_HELD_BFLOAT16);
    } else if (element == IBC_FLOAT32 || (range <= 0x1p24 && farthest_square <= 0x1p53)) {
        hold_as(storage, IBC_STORED_FLOATS, IBC_HELD_FLOAT32);
    } else {
        hold_as(storage, IBC_STORED_WIDE, IBC_HELD_FLOAT64);
    }
    conversion.offset = offset_for(facts, element, storage->type);
    return conversion;
}

/* The rows stay narrow, unless that saves nothing, or their changed values need more than plain
 * float64 or have a better storage of their own. */
ibc_conversion ibc_conversion_with_change(const ibc_value_facts *before, ibc_element element,
                                          const ibc_value_facts *after,
                                          const ibc_row_change *change, int64_t features)
{
    ibc_conversion narrow = ibc_conversion_choose(before, element, features);
    ibc_conversion wide = ibc_conversion_choose(after, IBC_FLOAT64, features);
    ibc_storage *storage = &narrow.storage;
    storage->row_bytes += change->to_direction ? (int64_t)sizeof(ibc_row_length) : 0;
    if (storage->row_bytes >= wide.storage.row_bytes || wide.unit != 1 || after->are_sparse ||
        fabsl(narrow.offset) > 0x1p52)
        return wide;
    storage->type = IBC_STORED_NARROW;
    storage->two_value_gap = 0;
    storage->form.offset = (double)narrow.offset;
    storage->form.change = *change;
    narrow.offset = 0;
    return narrow;
}

static bool is_moderate(const double *values, int64_t feature)
{
    double size = values ? fabs(values[feature]) : 0;
    return size == 0 || (size > 0x1p-100 && size < 0x1p100);
}

/* docs/search.md has the bounds. A weight that float32 would not hold well is made smaller, which
 * can only lower a floor. */
void ibc_conversion_complete(ibc_conversion *conversion, double radius, double *room)
{
    ibc_row_form *form = &conversion->storage.form;
    const ibc_row_change *change = &form->change;
    float *centers = (float *)room, *weights = centers + form->features;
    double *reciprocals = room + form->features;
    bool are_moderate = true;
    double squares = 0;
    for (int64_t f = 0; f < form->features; f++) {
        double unit = change->units ? change->units[f] : 1, weight = 1 / fabs(unit);
        double first = change->centers ? change->centers[f] : 0;
        double second = change->mean ? change->mean[f] * unit : 0;
        double center = first + second - form->offset;
        centers[f] = fabs(center) < 0x1p120 ? (float)center : 0;
        weights[f] = weight < 0x1p-100 ? 0 : (float)fmin(weight, 0x1p40);
        form->rough_is_short |= weight > 0x1p40 || (weight > 0 && weight < 0x1p-100);
        double error = weight * (fabs(centers[f] - center) +
                                 0x1p-50 * (fabs(first) + fabs(second) + fabs(form->offset)));
        squares += error * error;
        reciprocals[f] = 1 / unit;
        are_moderate = are_moderate && is_moderate(change->units, f) &&
                       is_moderate(change->centers, f) && is_moderate(change->mean, f);
    }
    form->reciprocals = are_moderate ? reciprocals : NULL;
    form->rough_centers = centers;
    form->rough_weights = weights;
    form->rough_error = radius * (change->to_direction ? 0x1p-21 : 0x1p-50) + 0x1p-80;
    form->rough_scaled_error = 1.001 * sqrt(squares);
}

bool ibc_conversion_is_needed(const ibc_conversion *conversion)
{
    const ibc_storage *storage = &conversion->storage;
    ibc_held_type held = storage->form.type;
    return storage->form.change.to_direction ||
           !(conversion->element == IBC_UINT8 ||
             (conversion->element == IBC_FLOAT32 && held == IBC_HELD_FLOAT32) ||
             (storage->type == IBC_STORED_DOUBLES && conversion->unit == 1));
}

bool ibc_conversions_agree(const ibc_conversion *a, const ibc_conversion *b)
{
    return a->storage.type == b->storage.type && a->storage.form.type == b->storage.form.type &&
           ibc_conversion_changes(a) == ibc_conversion_changes(b) && a->offset == b->offset &&
           a->storage.form.offset == b->storage.form.offset && a->unit == b->unit;
}

static void convert_wide_run(const ibc_conversion *conversion, const uint64_t *values, int width,
                             int64_t first, void *stored)
{
    long double offset = conversion->offset + conversion->storage.form.offset;
    uint64_t least = offset < 0 ? (uint64_t)(int64_t)offset : (uint64_t)offset, run[RUN];
    memcpy(run, values + first, (size_t)width * sizeof *run);
    for (int i = 0; i < width; i++) {
        if (conversion->storage.form.type == IBC_HELD_BYTES)
            ((uint8_t *)stored)[first + i] = (uint8_t)(run[i] - least);
        else if (conversion->storage.form.type == IBC_HELD_FLOAT32)
            ((float *)stored)[first + i] = (float)(int64_t)(run[i] - least);
        else
            ((uint64_t *)stored)[first + i] = run[i] - least;
    }
}

static void convert_run(const ibc_conversion *conversion, const double *run, int width,
                        int64_t first, void *stored)
{
    double offset = (double)conversion->offset + conversion->storage.form.offset;
    double per_unit = 1 / conversion->unit;
    ibc_stored_type type = conversion->storage.type;
    ibc_held_type held = conversion->storage.form.type;
    for (int i = 0; held == IBC_HELD_BYTES && i < width; i++)
        ((uint8_t *)stored)[first + i] = (uint8_t)(int)(run[i] - offset);
    for (int i = 0; held == IBC_HELD_FLOAT32 && i < width; i++)
        ((float *)stored)[first + i] = (float)(run[i] - offset);
    for (int i = 0; type == IBC_STORED_DOUBLES && i < width; i++)
        ((double *)stored)[first + i] = run[i] * per_unit;
    for (int i = 0; type == IBC_STORED_WIDE && i < width; i++)
        ((uint64_t *)stored)[first + i] = (uint64_t)(run[i] - offset);
}

static void convert_floats(ibc_held_type held, const float *values, int64_t count, uint16_t *stored)
{
    for (int64_t f = 0; held == IBC_HELD_BFLOAT16 && f < count; f++)
        stored[f] = (uint16_t)(bits_of(values[f]) >> 16);
    for (int64_t f = 0; held == IBC_HELD_FLOAT16 && f < count; f++) {
        uint32_t bits = bits_of(values[f] * FLOAT16_SHIFT);
        stored[f] = (uint16_t)((bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff));
    }
}

static void convert_values(const ibc_conversion *conversion, const void *values, void *stored)
{
    int64_t count = conversion->storage.features;
    for (int64_t first = 0; first < count; first += RUN) {
        double run[RUN];
        if (is_64_bit_integer(conversion->element))
            convert_wide_run(conversion, values, (int)ibc_min(RUN, count - first), first, stored);
        else
            convert_run(conversion, run, read_run(conversion->element, values, first, count, run),
                        first, stored);
    }
}

void ibc_convert_to_stored(const ibc_conversion *conversion, const void *values,
                           const ibc_row_length *length, void *stored)
{
    const ibc_row_form *form = &conversion->storage.form;
    int64_t bytes = form->features * ibc_held_bytes(form->type);
    if (ibc_held_bytes(form->type) == 2)
        convert_floats(form->type, values, form->features, stored);
    else if (conversion->element == IBC_UINT8 ||
             (conversion->element == IBC_FLOAT32 && form->type == IBC_HELD_FLOAT32))
        memcpy(stored, values, (size_t)bytes);
    else
        convert_values(conversion, values, stored);
    if (form->change.to_direction)
        memcpy((char *)stored + bytes, length, sizeof *length);
}

void ibc_convert_from_stored(const ibc_conversion *conversion, const ibc_routines *routines,
                             const void *row, double *values)
{
    const ibc_storage *storage = &conversion->storage;
    ibc_stored_values(storage, routines, row, 0, storage->features, values);
    if (conversion->unit == 1 && conversion->offset == 0)
        return;
    for (int64_t f = 0; f < storage->features; f++) {
        long double value =
            storage->type == IBC_STORED_WIDE ? (long double)((const uint64_t *)row)[f] : values[f];
        values[f] = (double)(value * conversion->unit + conversion->offset);
    }
}
