/* All that one search learns from a data set. Difficulty is a pure function of its records. */
#ifndef IBC_MEASURE_MEASUREMENT_H
#define IBC_MEASURE_MEASUREMENT_H

#include "base/record.h"
#include "formula/task.h"

#include <ibc/context.h>
#include <ibc/options.h>

typedef struct ibc_measurement ibc_measurement;

/* Local. The name that a file gives its task: the last part of the path, less a compression suffix
 * and one other. The caller frees it. NULL if out of memory. */
char *ibc_path_stem(const char *path);

/* Local. False for an option of measuring that this kind of task would refuse. */
bool ibc_measurement_kind_takes(const ibc_kind *kind, const char *option);

/* Local. Refuses options that contradict each other or the kind of task. Reads no data. */
ibc_status ibc_measurement_check(const ibc_options *options);

/* Collective. Searches the data once for all of `option_sets`, which may differ only in k and in
 * options of the formula or the output; the rest is taken from the first. They are borrowed for
 * the call only. */
ibc_status ibc_measurement_make(ibc_context *context, const char *const *paths, int path_count,
                                const ibc_options *const *option_sets, int set_count,
                                ibc_measurement **measurement);

/* Local. A new record of the measurement under one of the option sets, the same on every rank:
 * task, kind, what was measured, evidence, warnings, provenance and timing, but no difficulty.
 * It has no margin where the data have no labels. Fails if that set's k gave no dimension. */
ibc_status ibc_measurement_record(const ibc_measurement *measurement, const ibc_options *options,
                                  ibc_record **record);

/* Collective over the ranks that measured. Rank 0 adds its `result` to the results file at `path`.
 * With `neighbors`, the first result.k neighbours of every row go with it, in pieces; one of the
 * option sets must then have had "save-neighbors". */
ibc_status ibc_measurement_save(const ibc_measurement *measurement, const ibc_record *result,
                                const char *path, bool replace, bool neighbors);

/* Collective over the ranks that measured. Removes the measurement's checkpoint, if it has one.
 * Call it once the results are safe: until then a restart finds the finished search there. */
void ibc_measurement_clear_checkpoint(const ibc_measurement *measurement);

/* Local. Accepts NULL. */
void ibc_measurement_free(ibc_measurement *measurement);

#endif
