/* An open array of numbers or texts, read by rows, and views that rearrange one. All Local. */
#ifndef IBC_INPUT_ARRAY_ARRAY_H
#define IBC_INPUT_ARRAY_ARRAY_H

#include "base/sparse_row.h"
#include "base/status.h"
#include "input/limits.h"
#include "source/source.h"

enum { IBC_ARRAY_MAX_AXES = IBC_ROW_MAX_AXES + 1, IBC_TEXT_CAPACITY = IBC_LIMIT_TEXT_BYTES + 1 };

#define IBC_BYTE_SCALE (1.0 / 255)

/* The words that numbers stand for, as in an enum or a categorical column. */
typedef struct {
    int64_t count;
    int64_t *values; /* NULL: 0, 1, 2 and so on */
    char **names;
} ibc_value_names;

typedef struct ibc_array ibc_array;

struct ibc_array {
    char *place; /* the file and the array's name, for messages */
    ibc_element element;
    int axes;
    int64_t shape[IBC_ARRAY_MAX_AXES];
    double scale;
    int64_t chunk_rows;
    ibc_value_names value_names;
    bool is_checksummed; /* so ibc wrote it, and reading notices any change since */

    /* Numbers: a run of the first axis, or of the last, which not all can give. `out` has the shape
     * of the part read. */
    ibc_status (*read)(ibc_array *array, int64_t first, int64_t count, void *out);
    ibc_status (*read_columns)(ibc_array *array, int64_t first, int64_t count, void *out);
    /* Beside `read`, for a sparse matrix of at most `entries` values. */
    ibc_status (*read_sparse)(ibc_array *array, int64_t row, ibc_sparse_row *out);
    int64_t entries;
    /* Texts, in place of all those. Reading in order is fastest. */
    ibc_status (*read_text)(ibc_array *array, int64_t row, char text[IBC_TEXT_CAPACITY]);

    void (*release)(void *state); /* frees what the state points to; may be NULL */
    void *state;
};

/* A zeroed array with a zeroed state and a scale of 1, or NULL. */
ibc_array *ibc_array_create(const char *place, size_t state_bytes);

/* Accepts NULL. */
void ibc_array_close(ibc_array *array);

/* Returns `status`, and if that is a failure closes the array and sets it to NULL. */
ibc_status ibc_array_keep(ibc_array **array, ibc_status status);

/* The product of `axes` lengths, or INT64_MAX if it overflows. */
int64_t ibc_shape_product(const int64_t *shape, int axes);

int64_t ibc_array_width(const ibc_array *array); /* values a row */

/* How many rows to read at a time when going through the whole array. */
int64_t ibc_array_block_rows(const ibc_array *array);

ibc_status ibc_array_read_doubles(ibc_array *array, int64_t first, int64_t count, double *out);

void ibc_value_names_free(ibc_value_names *names);

/* The texts of a short array, as the names of 0, 1, 2 and so on. Numbers are written out. */
ibc_status ibc_value_names_read(ibc_array *array, ibc_value_names *names);

/* The views replace *array, and close it if they fail. */

/* Takes rows from the last axis, if asked, and reverses the order of the other axes, if asked. */
ibc_status ibc_array_orient(ibc_array **array, bool rows_last, bool reverse_row);

/* Reads each row of UTF-8, UTF-16 or UTF-32 code units as one text. */
ibc_status ibc_array_join_characters(ibc_array **array);

#endif
