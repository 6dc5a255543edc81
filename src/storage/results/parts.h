/* Which parts of campaigns a results file holds. The group /parts has a record for each campaign,
 * with `campaign`, `parts` and `finished`: a flag for each part. All calls are Local. */
#ifndef IBC_STORAGE_RESULTS_PARTS_H
#define IBC_STORAGE_RESULTS_PARTS_H

#include "storage/results/file.h"

/* Adds the file's campaigns to `parts`. A part is finished if it is finished in either. */
ibc_status ibc_results_parts_gather(const ibc_results_file *file, ibc_record *parts);

ibc_status ibc_results_parts_write(ibc_results_file *file, const ibc_record *parts);

/* Notes that the file holds part `part` (from 0) of `parts` of the campaign of this name: call it
 * when the part starts and again when it has finished. Merging names the parts not finished. */
ibc_status ibc_results_parts_mark(ibc_results_file *file, const char *campaign, int64_t part,
                                  int64_t parts, bool finished);

/* Sets `key` in `record` to a list with a text for each campaign that has unfinished parts. */
void ibc_results_parts_missing(const ibc_record *parts, ibc_record *record, const char *key);

#endif
