/* From rows to the short forms that filters compare. Each form comes with its slack: a bound on
 * how far rounding may have moved it, in the filter's lengths. docs/search.md has the proof. */
#ifndef IBC_SEARCH_FILTERS_ENCODE_H
#define IBC_SEARCH_FILTERS_ENCODE_H

#include "search/plan/plan.h"

enum {
    IBC_PROJECT_ROWS = 256,
    IBC_PROJECT_FEATURES = 512, /* short sums keep the bound on their rounding small */
    IBC_FINE_PER_UNIT = 4096
};

/* One thread's space for projecting rows. */
typedef struct {
    float centered[IBC_PROJECT_ROWS * IBC_PROJECT_FEATURES];
    float coordinates[IBC_PROJECT_ROWS * IBC_MAX_AXES]; /* the result: rows x axes */
    double sums[IBC_PROJECT_ROWS * IBC_MAX_AXES];
    double squares[IBC_PROJECT_ROWS]; /* the result: each centred row's squared length */
} ibc_projection;

/* Fills projection->centered, rows x count, and adds to projection->squares. */
void ibc_center_rows(const ibc_plan *plan, const uint8_t *const *rows, int row_count, int64_t first,
                     int count, ibc_projection *projection);

void ibc_project_rows(const ibc_plan *plan, const uint8_t *const *rows, int count,
                      ibc_projection *projection);

double ibc_centered_length(const ibc_plan *plan, const uint8_t *row);

/* Slack for each unit of a centred row's length, in the coordinates alone. */
double ibc_projection_error(const ibc_plan *plan, int axes);

/* The length of what the leading `axes` leave out of a row. */
double ibc_residual_length(const float *coordinates, int axes, double squares);

/* Each returns the slack. */
float ibc_encode_sketch(const ibc_plan *plan, const float *coordinates, double squares,
                        uint8_t *codes);
float ibc_encode_fine(const ibc_plan *plan, const float *coordinates, double squares,
                      int16_t *fine);
float ibc_encode_quantized(const ibc_plan *plan, const uint8_t *row, uint8_t *codes);

/* Fills features + 1 slices, the last with zeros. A set bit differs from the centre. */
void ibc_encode_bits(const ibc_plan *plan, const uint8_t *const *rows, int count,
                     ibc_bit_slice *slices);

#endif
