/* Cutting space into cells that hold given numbers of all the ranks' points. */
#ifndef IBC_PARALLEL_CELLS_H
#define IBC_PARALLEL_CELLS_H

#include "parallel/team.h"

/* This rank's points. Where two tie on an axis, the one with the lower number comes first. */
typedef struct {
    int64_t count;
    int axes;
    const float *coordinates; /* count x axes */
    const int64_t *numbers;
} ibc_placed_points;

/* Collective. Halves space again and again, each time across the widest axis, so that cells with
 * near numbers lie near each other. Cell c gets the points from starts[c] up to starts[c + 1] of
 * that order, unless their numbers pass 2^32. Sets each own point's cell. */
ibc_status ibc_cut_into_cells(const ibc_team *team, const ibc_placed_points *points,
                              const int64_t *starts, int64_t cell_count, int32_t *cells);

#endif
