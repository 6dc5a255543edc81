/* A data set to work on: rows in the caller's memory, or files. All calls are Local. */
#ifndef IBC_ROWS_H
#define IBC_ROWS_H

#include <ibc/element.h>
#include <ibc/status.h>
#include <stdint.h>

/* One rank's part of a data set. The whole is rank 0's rows, then rank 1's, and so on; they may be
 * split in any way, and no result depends on the split. It borrows every array and text that it is
 * given, and never alters them. */
typedef struct ibc_rows ibc_rows;

/* `values` holds count x features elements, row after row; `count` may be 0. */
IBC_API ibc_status ibc_rows_create(const void *values, ibc_element element, int64_t count,
                                   int64_t features, ibc_rows **rows);

/* Writes `count` of this rank's rows to `out`, from its row `first` on. It may be called from any
 * thread, but by one at a time, and more than once for a row. A failure ends the work. */
typedef ibc_status (*ibc_row_reader)(void *user, int64_t first, int64_t count, void *out);

/* For rows that are kept in another form, such as by columns. */
IBC_API ibc_status ibc_rows_create_reader(ibc_row_reader reader, void *user, ibc_element element,
                                          int64_t count, int64_t features, ibc_rows **rows);

/* A sparse matrix in compressed rows. Row i has the values from starts[i] up to starts[i + 1], in
 * the columns that stand at the same places. Those count from 0, and repeats add up. */
IBC_API ibc_status ibc_rows_create_sparse(const void *values, const int32_t *columns,
                                          const int64_t *starts, ibc_element element, int64_t count,
                                          int64_t features, ibc_rows **rows);

/* All the rows of these files, which every rank names. Options say how they are read, so of the
 * setters below only ibc_rows_set_test applies. */
IBC_API ibc_status ibc_rows_create_files(const char *const *paths, int path_count, ibc_rows **rows);

/* A table, such as a data frame, whose columns are added next. It is read by the rules and options
 * of a CSV file, so its label is found unless labels or targets are set. Every rank adds the same
 * columns, though `count` may be 0. */
IBC_API ibc_status ibc_rows_create_columns(int64_t count, ibc_rows **rows);

/* Row i's value lies `stride_bytes` after row i - 1's, and NaN is a gap. `name` is NULL in a table
 * without names. */
IBC_API ibc_status ibc_rows_add_numbers(ibc_rows *rows, const char *name, const void *values,
                                        ibc_element element, int64_t stride_bytes);

/* A list for each row, such as an embedding: count x length values of IBC_FLOAT32 or IBC_FLOAT64.
 */
IBC_API ibc_status ibc_rows_add_lists(ibc_rows *rows, const char *name, const void *values,
                                      ibc_element element, int64_t length);

typedef enum {
    IBC_TEXTS_CATEGORIES, /* whatever they look like */
    IBC_TEXTS_STRINGS, /* categories if they repeat, and otherwise free text or the rows' names */
    IBC_TEXTS_DATES
} ibc_text_kind;

/* Row i has texts[codes[i]], in UTF-8. A negative code is a gap, and so it is among labels that
 * have names. The codes are of any integer type, and each rank may have texts of its own. */
IBC_API ibc_status ibc_rows_add_texts(ibc_rows *rows, const char *name, ibc_text_kind kind,
                                      const void *codes, ibc_element element,
                                      const char *const *texts, int64_t text_count);

/* Accepts NULL. */
IBC_API void ibc_rows_free(ibc_rows *rows);

/* What messages call the data. */
IBC_API void ibc_rows_set_name(ibc_rows *rows, const char *name);

/* The default of the option "scale", in place of 1/255 for IBC_UINT8 and 1 for other types. */
IBC_API void ibc_rows_set_scale(ibc_rows *rows, double scale);

/* One name for each feature. */
IBC_API void ibc_rows_set_feature_names(ibc_rows *rows, const char *const *names);

/* Says that the features are a table's columns, each in a unit of its own, so that a measurement
 * standardizes them as it does those of a CSV file. */
IBC_API void ibc_rows_set_table(ibc_rows *rows);

/* Says that each row is an image, so that results have pictures. */
IBC_API void ibc_rows_set_image_shape(ibc_rows *rows, int64_t height, int64_t width,
                                      int64_t channels);

/* Each row's class, and for few-shot tasks its group, as any whole numbers. */
IBC_API void ibc_rows_set_labels(ibc_rows *rows, const int64_t *labels);
IBC_API void ibc_rows_set_groups(ibc_rows *rows, const int64_t *groups);

/* Names for those numbers, which must then be from 0 to count - 1. Every rank gives the same. */
IBC_API void ibc_rows_set_class_names(ibc_rows *rows, const char *const *names, int64_t count);
IBC_API void ibc_rows_set_group_names(ibc_rows *rows, const char *const *names, int64_t count);

/* What a model should give for each row, count x width elements: the actions of a control task or
 * the targets of a regression. */
IBC_API void ibc_rows_set_targets(ibc_rows *rows, const void *values, ibc_element element,
                                  int64_t width);

/* A test set for a measurement, in place of the option "test". Every rank gets a copy of it all. */
IBC_API void ibc_rows_set_test(ibc_rows *rows, const ibc_rows *test);

#endif
