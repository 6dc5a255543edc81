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
} ibc_span;

/* Replaces the file in one step, once it is on the disk. `seal` may be NULL. */
ibc_status ibc_sealed_write(const char *path, const ibc_span *spans, int count, uint64_t *seal);

typedef struct {
    FILE *file;
    void *hash;
    int64_t remaining_bytes; /* before the seal */
    bool is_missing;
    bool is_sound; /* so far */
} ibc_sealed_reader;

/* A file that is missing or cannot be read is no failure, but is not sound. */
ibc_status ibc_sealed_open(ibc_sealed_reader *reader, const char *path);

/* `data` may be NULL, to pass over bytes. Returns is_sound. */
bool ibc_sealed_read(ibc_sealed_reader *reader, void *data, int64_t bytes);

/* Whether all of the file was read and matches its seal. `seal` may be NULL. */
bool ibc_sealed_close(ibc_sealed_reader *reader, uint64_t *seal);

/* Removes the folder's files that start with `prefix`, except any that start with one of `kept`. */
void ibc_sealed_remove(const char *directory, const char *prefix, const char *const *kept,
                       int kept_count);

#endif
