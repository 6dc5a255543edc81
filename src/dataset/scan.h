/* One pass over a source, shared among the ranks, in little memory. */
#ifndef IBC_DATASET_SCAN_H
#define IBC_DATASET_SCAN_H

#include "dataset/points.h"
#include "kernel/routines.h"

/* Some rows as a source gave them before its change: see source/transform.h. */
typedef struct {
    ibc_source *source;
    const ibc_routines *routines;
    const ibc_row_change *change;
    ibc_element element;
    int64_t row_bytes, first, count;
    uint8_t *rows;
} ibc_piece_of_rows;

/* Local. Gives `take` this rank's rows, a piece at a time. */
ibc_status ibc_read_pieces(const ibc_team *team, ibc_source *source,
                           ibc_status (*take)(const ibc_piece_of_rows *piece, void *user),
                           void *user);

/* Collective. Shows each row, unscaled, to `visit` (may be NULL) on exactly one rank. Refuses NaN
 * and infinity, naming the row and column. */
ibc_status ibc_scan_rows(const ibc_team *team, ibc_source *source,
                         void (*visit)(void *user, const double *row), void *user);

/* Collective. The same for rows that have been read once, and may still be in memory. */
ibc_status ibc_scan_points(const ibc_points *points, void (*visit)(void *user, const double *row),
                           void *user);

/* Local. Fails, and says why, for a row that has a value that is not finite or has no direction. */
ibc_status ibc_refuse_row(ibc_source *source, int64_t row);

/* Collective. The largest Euclidean norm of a row, unscaled. */
ibc_status ibc_scan_largest_norm(const ibc_team *team, ibc_source *source, double *norm);

#endif
