/* The tagged elements of which a MATLAB v5 file is made. All Local. */
#ifndef IBC_INPUT_ARRAY_MATLAB_ELEMENTS_H
#define IBC_INPUT_ARRAY_MATLAB_ELEMENTS_H

#include "input/array/raw.h"

enum { IBC_MAT_MATRIX = 14, IBC_MAT_COMPRESSED = 15, IBC_MAT_NAME_BYTES = 256 };

typedef enum {
    IBC_MAT_CELL = 1,
    IBC_MAT_STRUCT = 2,
    IBC_MAT_CHAR = 4,
    IBC_MAT_SPARSE = 5,
    IBC_MAT_DOUBLE = 6, /* the numeric classes run from here to uint64 */
    IBC_MAT_UINT64 = 15,
    IBC_MAT_OPAQUE = 17
} ibc_mat_class;

typedef struct {
    ibc_stream *stream;
    bool swapped;
} ibc_mat_reader;

typedef struct {
    uint32_t type;
    int64_t bytes;
    int64_t end; /* the position of the next tag */
} ibc_mat_tag;

/* What every matrix starts with. */
typedef struct {
    int class;
    bool is_complex;
    bool is_logical;
    int axes; /* may exceed what `shape` holds */
    int64_t shape[IBC_ARRAY_MAX_AXES];
    char name[IBC_MAT_NAME_BYTES];
    int64_t end;
} ibc_mat_matrix;

ibc_status ibc_mat_damaged(const ibc_mat_reader *reader);

/* Reads a tag whose element must end by `limit`, leaving the reader at the element's bytes. */
ibc_status ibc_mat_read_tag(const ibc_mat_reader *reader, int64_t limit, ibc_mat_tag *tag);

/* Reads a matrix's tag, flags, shape and name. One of no bytes is an empty double. */
ibc_status ibc_mat_read_matrix(const ibc_mat_reader *reader, int64_t limit, ibc_mat_matrix *matrix);

/* Reads an element of at most `capacity` 32-bit integers, and moves to the next tag. */
ibc_status ibc_mat_read_words(const ibc_mat_reader *reader, int64_t limit, uint32_t *words,
                              int capacity, int *count);

ibc_status ibc_mat_skip_to(const ibc_mat_reader *reader, int64_t position);

/* The type in which an element's values are stored, which may be narrower than their class. */
bool ibc_mat_element(uint32_t type, ibc_element *element);

/* The stream of a variable: the whole file, or with `member_bytes`, that many compressed bytes at
 * `member`. */
ibc_status ibc_mat_open_variable(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                                 ibc_stream **stream);

/* Opens a cell array of texts, whose first cell is at the entry's offset. */
ibc_status ibc_mat_open_cells(const ibc_raw_file *raw_file, const ibc_catalog_entry *entry,
                              const char *place, ibc_array **array);

#endif
