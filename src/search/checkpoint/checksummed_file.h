/* Files that end in a checksum, so that any damage shows. All calls are Local. */
#ifndef IBC_SEARCH_CHECKPOINT_CHECKSUMMED_FILE_H
#define IBC_SEARCH_CHECKPOINT_CHECKSUMMED_FILE_H

#include <ibc/status.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const void *data;
    int64_t bytes;
} ibc_file_part;

/* Replaces the file in one step, once it is on the disk. `checksum` may be NULL. */
ibc_status ibc_checksummed_write(const char *path, const ibc_file_part *spans, int count,
                                 uint64_t *checksum);

typedef struct {
    FILE *file;
    void *hash;
    int64_t remaining_bytes; /* before the checksum */
    bool is_missing;
    bool is_sound; /* so far */
} ibc_checksummed_reader;

/* A file that is missing or cannot be read is no failure, but is not sound. */
ibc_status ibc_checksummed_open(ibc_checksummed_reader *reader, const char *path);

/* `data` may be NULL, to pass over bytes. Returns is_sound. */
bool ibc_checksummed_read(ibc_checksummed_reader *reader, void *data, int64_t bytes);

/* Whether all of the file was read and matches its checksum. `checksum` may be NULL. */
bool ibc_checksummed_close(ibc_checksummed_reader *reader, uint64_t *checksum);

/* Removes the folder's files that start with `prefix`, except any that start with one of `kept`. */
void ibc_checksummed_remove(const char *directory, const char *prefix, const char *const *kept,
                            int kept_count);

#endif
