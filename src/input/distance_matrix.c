#include "input/distance_matrix.h"

#include "base/numbers.h"
#include "base/warning.h"

#include <math.h>

/* Distances that were computed in float32 are symmetric only to this share. */
static const double TOLERANCE = 1e-5;

void ibc_distance_test_add(ibc_distance_test *test, ibc_element element, const void *row,
                           int64_t width)
{
    int64_t count = ibc_min(width, IBC_DISTANCE_CORNER);
    int64_t i = test->rows++;
    if (test->has_diagonal || i >= count)
        return;
    double values[IBC_DISTANCE_CORNER];
    ibc_element_to_doubles(element, row, count, values);
    double largest = 0;
    for (int64_t j = 0; j < count; j++) {
        test->asymmetry += values[j] * sin((double)(i * i - j * j));
        test->squares += values[j] * values[j];
        largest = fmax(largest, fabs(values[j]));
    }
    test->has_diagonal = fabs(values[i]) > TOLERANCE * largest;
}

void ibc_distance_test_warn(const ibc_distance_test *test, ibc_record *notes)
{
    if (!test->has_diagonal && fabs(test->asymmetry) < TOLERANCE * sqrt(test->squares))
        ibc_warn(
            notes, "distance-matrix",
            "the data are square and symmetric with a zero diagonal, so they look like a distance "
            "matrix, but each row is read as a point's coordinates; give the points themselves");
}
