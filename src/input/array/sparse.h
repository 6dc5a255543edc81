/* A sparse matrix as an array. As in SciPy, repeated entries add up. */
#ifndef IBC_INPUT_ARRAY_SPARSE_H
#define IBC_INPUT_ARRAY_SPARSE_H

#include "input/array/array.h"

/* A matrix is stored by lines, which are its rows unless it is `transposed`. */
typedef struct {
    ibc_array *values;
    ibc_array *positions; /* of each value within its line */
    ibc_array *lines; /* where each line starts; or with `coordinates`, the line of each value */
    int64_t shape[2]; /* lines, and their length */
    bool coordinates;
    bool transposed;
    bool keeps_type; /* if not, integers are read as reals, so that repeats cannot overflow */
    const char *temporary_directory;
} ibc_sparse_parts;

/* Local. Takes over the three arrays. */
ibc_status ibc_array_from_sparse(const char *place, const ibc_sparse_parts *parts,
                                 ibc_array **array);

#endif
