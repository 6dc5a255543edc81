/* Notices a matrix of distances that was given as features. All Local. */
#ifndef IBC_INPUT_DISTANCE_MATRIX_H
#define IBC_INPUT_DISTANCE_MATRIX_H

#include "base/element.h"
#include "base/record.h"

/* Only the top left corner of a large matrix is looked at, in constant memory. */
enum { IBC_DISTANCE_CORNER = 512 };

/* All zeros before the first row. */
typedef struct {
    int64_t rows;
    bool has_diagonal;
    double asymmetry; /* the values, under weights that change sign across the diagonal */
    double squares;
} ibc_distance_test;

void ibc_distance_test_add(ibc_distance_test *test, ibc_element element, const void *row,
                           int64_t width);

/* For a matrix that is square. */
void ibc_distance_test_warn(const ibc_distance_test *test, ibc_record *notes);

#endif
