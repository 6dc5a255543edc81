/* Fitting a plan's frame to a sample of stored rows. */
#ifndef IBC_SEARCH_PLAN_FRAME_H
#define IBC_SEARCH_PLAN_FRAME_H

#include "search/plan/plan.h"

/* Sets the centre, and a gain that brings a typical row's length to between 1 and 2, both unmoved
 * by far outliers; and per_unit for the quantised filter. */
ibc_status ibc_frame_fit_center(ibc_plan *plan, const uint8_t *const *rows, int count);

/* Sets the centre to each feature's commoner value. Returns a row's mean number of set bits. */
double ibc_frame_fit_background(ibc_plan *plan, const uint8_t *const *rows, int count);

/* Sets the basis to `axes` leading principal components, roughly, and proves its shrink. */
ibc_status ibc_frame_fit_basis(ibc_plan *plan, const uint8_t *const *rows, int count, int axes,
                               int threads);

#endif
