/* Telling whether a task's inputs or options have changed. All calls are Local. */
#ifndef IBC_CAMPAIGN_DIGEST_H
#define IBC_CAMPAIGN_DIGEST_H

#include "options/options.h"

typedef struct {
    uint64_t digest;
    int64_t bytes;
} ibc_path_summary;

/* Each continues `digest`, which starts as 0. */
uint64_t ibc_digest_number(uint64_t digest, uint64_t number);
uint64_t ibc_digest_text(uint64_t digest, const char *text);
ibc_status ibc_digest_record(const ibc_record *record, uint64_t *digest);

/* The options that have one of `roles`, but for `except` (may be NULL). Paths count only as given
 * or not, since their spelling depends on the working folder. */
ibc_status ibc_digest_options(const ibc_options *options, unsigned roles, const char *except,
                              uint64_t *digest);

/* Where a path leads, however it is spelt. */
ibc_status ibc_digest_location(const char *path, uint64_t *digest);

/* Adds a file or folder to `summary`. A small file counts by its content, and a large one, like
 * every file in a folder, by its size and time of change. */
ibc_status ibc_summarize_path(const char *path, ibc_path_summary *summary);

#endif
