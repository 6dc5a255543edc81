/* Measuring a data set and giving its difficulty, from files or from the caller's memory. */
#ifndef IBC_MEASURE_H
#define IBC_MEASURE_H

#include <ibc/context.h>
#include <ibc/element.h>
#include <ibc/options.h>
#include <ibc/record.h>

/* Collective. Measures the data in `paths`, which are concatenated, as `ibc measure` does.
 * `options` are those of the command "measure", the same on every rank; NULL gives the defaults.
 * Every rank gets the same result, to be released with ibc_record_free. With "output" it is also
 * saved; if only that fails, the status says so and *result is still set. With "dry-run" the
 * result is the plan. */
IBC_API ibc_status ibc_measure(ibc_context *context, const char *const *paths, int path_count,
                               const ibc_options *options, ibc_record **result);

/* One rank's part of a data set in memory. It borrows the caller's arrays and never alters them. */
typedef struct ibc_rows ibc_rows;

/* Local. `values` holds count x features elements, row after row; `count` may be 0. */
IBC_API ibc_status ibc_rows_create(const void *values, ibc_element element, int64_t count,
                                   int64_t features, ibc_rows **rows);

/* Local. Accepts NULL. */
IBC_API void ibc_rows_free(ibc_rows *rows);

/* Local. Each row's class, and for few-shot tasks its group, as any whole numbers. */
IBC_API void ibc_rows_set_labels(ibc_rows *rows, const int64_t *labels);
IBC_API void ibc_rows_set_groups(ibc_rows *rows, const int64_t *groups);

/* Local. What a model should give for each row, count x width elements: the actions of a control
 * task or the targets of a regression. */
IBC_API void ibc_rows_set_targets(ibc_rows *rows, const void *values, ibc_element element,
                                  int64_t width);

/* Local. Says that each row is an image, so that the result has pictures of the closest pairs. */
IBC_API void ibc_rows_set_image_shape(ibc_rows *rows, int64_t height, int64_t width,
                                      int64_t channels);

/* Collective. As ibc_measure, on rank 0's rows followed by rank 1's and so on. The rows may be
 * split among the ranks in any way; the result does not depend on the split. */
IBC_API ibc_status ibc_measure_rows(ibc_context *context, const ibc_rows *rows,
                                    const ibc_options *options, ibc_record **result);

#endif
