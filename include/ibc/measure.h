/* Measuring a data set and giving its difficulty, from files or from the caller's memory. */
#ifndef IBC_MEASURE_H
#define IBC_MEASURE_H

#include <ibc/context.h>
#include <ibc/options.h>
#include <ibc/record.h>
#include <ibc/rows.h>

/* Collective. Measures the data in `paths`, which are concatenated, as `ibc measure` does.
 * `options` are those of the command "measure", the same on every rank; NULL gives the defaults.
 * Every rank gets the same result, to be released with ibc_record_free. With "output" it is also
 * saved; if only that fails, the status says so and *result is still set. With "dry-run" the
 * result is the plan. */
IBC_API ibc_status ibc_measure(ibc_context *context, const char *const *paths, int path_count,
                               const ibc_options *options, ibc_record **result);

/* Collective. As ibc_measure, on rows that may be in memory. */
IBC_API ibc_status ibc_measure_rows(ibc_context *context, const ibc_rows *rows,
                                    const ibc_options *options, ibc_record **result);

/* Collective. The same, and gives each rank a second record, also to be freed: the columns of
 * "per-row" for its own rows. Labels are indices into `class_names`, and what is absent is -1 or
 * NaN. That record is empty if the measurement sought no neighbours, or no evidence. */
IBC_API ibc_status ibc_measure_per_row(ibc_context *context, const ibc_rows *rows,
                                       const ibc_options *options, ibc_record **result,
                                       ibc_record **per_row);

#endif
