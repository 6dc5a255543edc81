/* Reading a sparse source at the cost of its values, however wide its rows are. */
#ifndef IBC_DATASET_SPARSE_ROWS_H
#define IBC_DATASET_SPARSE_ROWS_H

#include "parallel/team.h"
#include "source/source.h"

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

/* Local. Shows `visit` (may be NULL) the listed rows, or if `rows` is NULL those from `first` on,
 * and their places among those. Refuses NaN and infinity. */
typedef void ibc_packed_visitor(void *user, int64_t place, const ibc_packed_row *row);
ibc_status ibc_visit_sparse(ibc_source *source, const int64_t *rows, int64_t first, int64_t count,
                            ibc_packed_visitor *visit, void *user);

/* Collective. Refuses rows that cannot be measured, whether they are sparse or not. */
ibc_status ibc_check_rows(const ibc_team *team, ibc_source *source);

#endif
