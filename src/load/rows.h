/* The inside of an ibc_rows. */
#ifndef IBC_LOAD_ROWS_H
#define IBC_LOAD_ROWS_H

#include <ibc/rows.h>

enum { IBC_IMAGE_AXES = 3 };

/* What all the ranks that have rows must agree on. It has no padding, so memcmp compares it. */
typedef struct {
    int64_t features;
    int64_t element;
    double scale;         /* 0 for the element type's own */
    int64_t target_width; /* 0 where there are no targets */
    int64_t target_element;
    int64_t has_labels;
    int64_t has_groups;
    int64_t is_table;
    int64_t image_shape[IBC_IMAGE_AXES];
} ibc_rows_format;

/* Labels or groups, as the caller gave them. */
typedef struct {
    const int64_t *numbers;
    const char *const *names; /* may be NULL */
    int64_t name_count;
} ibc_given_categories;

typedef struct {
    const char *name; /* may be NULL */
    const void *values;
    ibc_element element;
    int64_t stride_bytes;
    ibc_text_kind kind;
    const char *const *texts; /* for which the values are codes; NULL if they are numbers */
    int64_t text_count;
    int64_t length; /* of each row's list; 0 unless it has those */
} ibc_given_column;

struct ibc_rows {
    /* NULL if the rows are in memory, unless they are columns: those are read as a file is, and
     * their one path is their name. */
    const char *const *paths;
    int path_count;
    const ibc_rows *test;      /* may be NULL */
    ibc_given_column *columns; /* owned; NULL unless it is a table of those */
    int64_t column_count;

    ibc_rows_format format;
    int64_t count;
    const void *values; /* unless there is a reader */
    const int32_t *sparse_columns;
    const int64_t *sparse_starts; /* NULL unless the values are those of a sparse matrix */
    ibc_row_reader reader;
    void *reader_user;
    const void *targets;
    ibc_given_categories labels;
    ibc_given_categories groups;
    const char *name;                 /* may be NULL */
    const char *const *feature_names; /* may be NULL */
};

#endif
