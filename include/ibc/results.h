/* Reading and joining results files. All calls are Local. */
#ifndef IBC_RESULTS_H
#define IBC_RESULTS_H

#include <ibc/options.h>

/* Gives each task to `sink` and then each model, in the order in which they were added, except
 * that a campaign's tasks come in the campaign's order. Saved neighbours stay in the file. */
IBC_API ibc_status ibc_results_read(const char *path, ibc_record_sink sink, void *user);

/* One task, which the caller frees. If there is none of that name, the message lists the tasks. */
IBC_API ibc_status ibc_results_read_task(const char *path, const char *name, ibc_record **task);

/* What a results file holds: `path`, `format`, `format_version`, the names of its `tasks` and
 * `models`, and `warnings`. Any other file gives IBC_OK and a NULL description. */
IBC_API ibc_status ibc_results_describe(const char *path, ibc_record **description);

/* Looks over results files that are to be read together, and fails unless each is one. `notes`
 * gets two lists of texts: `warnings`, of empty files and of names that several files have, and
 * `missing_parts`, for each campaign with parts that none of the files has finished. */
IBC_API ibc_status ibc_results_survey(const char *const *paths, int64_t path_count,
                                      ibc_record **notes);

/* Adds all that the files hold to the file named by the "merge" option `output`. Two different
 * results of one name are an error and nothing is written, unless `force` lets the later win.
 * `summary` gets `path`, the counts `tasks` and `models`, and `missing_parts`: a text for each
 * campaign of which some parts are absent or unfinished. If files are damaged, all else is written,
 * and the status is IBC_ERROR_INPUT, with a message that names them and no summary. */
IBC_API ibc_status ibc_results_merge(const char *const *paths, int64_t path_count,
                                     const ibc_options *options, ibc_record **summary);

#endif
