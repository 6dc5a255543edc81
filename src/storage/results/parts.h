/* Which parts of campaigns a results file holds. The group /parts has a record for each campaign,
 * with `campaign`, `parts` and `finished`: a flag for each part. All calls are Local. */
#ifndef IBC_STORAGE_RESULTS_PARTS_H
#define IBC_STORAGE_RESULTS_PARTS_H

#include "storage/results/file.h"

/* Adds the file's campaigns to `parts`. A part is finished if it is finished in either. */
ibc_status ibc_results_parts_gather(const ibc_results_file *file, ibc_record *parts);

ibc_status ibc_results_parts_write(ibc_results_file *file, const ibc_record *parts);

/* Sets `key` in `record` to a list with a text for each campaign that has unfinished parts. */
void ibc_results_parts_missing(const ibc_record *parts, ibc_record *record, const char *key);

#endif
