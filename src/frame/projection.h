/* Centring and projecting rows, and the slack of the result: a bound on how far rounding may have
 * moved it, in the frame's lengths. docs/search.md has the proof. */
#ifndef IBC_FRAME_PROJECTION_H
#define IBC_FRAME_PROJECTION_H

#include "frame/dct.h"

enum {
    IBC_PROJECT_ROWS = 256,
    IBC_PROJECT_FEATURES = 512 /* short sums keep the bound on their rounding small */
};

/* One thread's space for projecting rows. */
typedef struct {
    int capacity;                     /* rows at a time */
    float *coordinates;               /* the result: rows x axes */
    double squares[IBC_PROJECT_ROWS]; /* the result: each centred row's squared length */
    float *centered;                  /* these two for a fitted basis */
    double *sums;
    ibc_dct *dct; /* and this for images */
} ibc_projection;

int64_t ibc_projection_bytes(const ibc_frame *frame);

/* An array, to be released with free. NULL if memory ran out. */
ibc_projection *ibc_projections_create(const ibc_frame *frame, int count);

/* Fills projection->centered, rows x count, and adds to projection->squares. */
void ibc_center_rows(const ibc_frame *frame, const uint8_t *const *rows, int row_count,
                     int64_t first, int count, ibc_projection *projection);

void ibc_project_rows(const ibc_frame *frame, const uint8_t *const *rows, int count,
                      ibc_projection *projection);

double ibc_centered_length(const ibc_frame *frame, const uint8_t *row);

/* Slack for each unit of a centred row's length, in the coordinates alone. */
double ibc_projection_error(const ibc_frame *frame, int axes);

/* The length of what the leading `axes` leave out of a row. */
double ibc_residual_length(const float *coordinates, int axes, double squares);

/* The slack of the leading coordinates and, if it is not negative, of their residual. */
double ibc_projection_slack(const ibc_frame *frame, const float *coordinates, int axes,
                            double squares, double residual);

/* The slack of `count` codes, from the squares of their rounding errors in units. */
float ibc_code_slack(double before_rounding, double squared_errors, double count, double per_unit);

/* Centres a whole row and rounds it to bytes, clamping it where it must. Returns the slack. */
float ibc_quantize_row(const ibc_frame *frame, const uint8_t *row, float per_unit, uint8_t *codes);

#endif
