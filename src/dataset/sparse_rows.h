/* Reading a sparse source at the cost of its values, however wide its rows are. */
#ifndef IBC_DATASET_SPARSE_ROWS_H
#define IBC_DATASET_SPARSE_ROWS_H

#include "dataset/points.h"

/* A row, packed: it has lost most of its zeros, but each value keeps its running sum and its turn
 * in it. So any routine for whole rows gives the bits that it would for the whole row. */
typedef struct {
    int64_t length;
    void *as_read;          /* in the type of the source before its change */
    double *values;         /* after that change */
    ibc_sparse_row nonzero; /* those of them that are not 0, by ascending column */
} ibc_packed_row;

/* Local. Whether this rank's rows can be read so. */
bool ibc_can_read_sparse(ibc_source *source);

/* Local. Shows `visit` the listed rows, or if `rows` is NULL this rank's own, and their places in
 * that list. */
typedef ibc_status ibc_packed_visitor(void *user, int64_t place, const ibc_packed_row *row);
ibc_status ibc_visit_sparse(const ibc_points *points, const int64_t *rows, int64_t count,
                            ibc_packed_visitor *visit, void *user);

#endif
