#include "search/checkpoint/checksummed_file.h"

#include "base/numbers.h"
#include "base/status.h"
#include "storage/atomic.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static XXH3_state_t *start_hash(void)
{
    XXH3_state_t *hash = XXH3_createState();
    if (hash)
        XXH3_64bits_reset(hash);
    else
        ibc_set_message("out of memory while handling a checkpoint");
    return hash;
}

static bool write_spans(FILE *file, XXH3_state_t *hash, const ibc_file_part *spans, int count,
                        uint64_t *checksum)
{
    for (int i = 0; i < count; i++) {
        size_t bytes = (size_t)spans[i].bytes;
        XXH3_64bits_update(hash, spans[i].data, bytes);
        if (fwrite(spans[i].data, 1, bytes, file) != bytes)
            return false;
    }
    *checksum = XXH3_64bits_digest(hash);
    return fwrite(checksum, sizeof *checksum, 1, file) == 1;
}

static ibc_status write_file(const ibc_atomic *target, XXH3_state_t *hash,
                             const ibc_file_part *spans, int count, uint64_t *checksum)
{
    FILE *file = fopen(target->partial, "wbe");
    int error = file && write_spans(file, hash, spans, count, checksum) ? 0 : errno;
    if (file && fclose(file) != 0 && error == 0)
        error = errno;
    return error == 0 ? IBC_OK
                      : IBC_FAIL(IBC_ERROR_SYSTEM, "%s: %s", target->path, strerror(error));
}

ibc_status ibc_checksummed_write(const char *path, const ibc_file_part *spans, int count,
                                 uint64_t *checksum)
{
    uint64_t unwanted = 0;
    ibc_atomic target = {0};
    XXH3_state_t *hash = start_hash();
    ibc_status status = hash ? ibc_atomic_begin(path, &target) : IBC_ERROR_MEMORY;
    if (status == IBC_OK)
        status = write_file(&target, hash, spans, count, checksum ? checksum : &unwanted);
    status = ibc_atomic_end(&target, status);
    XXH3_freeState(hash);
    if (status == IBC_OK || status == IBC_ERROR_MEMORY)
        return status;
    return IBC_FAIL(IBC_ERROR_SYSTEM,
                    "cannot write the checkpoint (%s); give --checkpoint a folder with room that "
                    "every rank can write to",
                    ibc_error_message());
}

ibc_status ibc_checksummed_open(ibc_checksummed_reader *reader, const char *path)
{
    struct stat facts;
    *reader = (ibc_checksummed_reader){.hash = start_hash()};
    if (!reader->hash)
        return IBC_ERROR_MEMORY;
    reader->file = fopen(path, "rbe");
    reader->is_missing = !reader->file && errno == ENOENT;
    reader->is_sound = reader->file && fstat(fileno(reader->file), &facts) == 0;
    if (reader->is_sound)
        reader->remaining_bytes = facts.st_size - (int64_t)sizeof(uint64_t);
    return IBC_OK;
}

bool ibc_checksummed_read(ibc_checksummed_reader *reader, void *data, int64_t bytes)
{
    char skipped[1 << 14];
    reader->is_sound = reader->is_sound && bytes >= 0 && bytes <= reader->remaining_bytes;
    while (reader->is_sound && bytes > 0) {
        size_t piece = (size_t)(data ? bytes : ibc_min(bytes, sizeof skipped));
        void *into = data ? data : skipped;
        reader->is_sound = fread(into, 1, piece, reader->file) == piece;
        if (reader->is_sound)
            XXH3_64bits_update(reader->hash, into, piece);
        bytes -= (int64_t)piece;
        reader->remaining_bytes -= (int64_t)piece;
    }
    return reader->is_sound;
}

bool ibc_checksummed_close(ibc_checksummed_reader *reader, uint64_t *checksum)
{
    uint64_t found = 0;
    bool is_sound = reader->is_sound && reader->remaining_bytes == 0 &&
                    fread(&found, sizeof found, 1, reader->file) == 1 &&
                    found == XXH3_64bits_digest(reader->hash);
    if (checksum)
        *checksum = found;
    if (reader->file)
        fclose(reader->file);
    XXH3_freeState(reader->hash);
    return is_sound;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void ibc_checksummed_remove(const char *directory, const char *prefix, const char *const *kept,
                            int kept_count)
{
    DIR *folder = opendir(directory);
    if (!folder)
        return;
    for (struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        bool removes = starts_with(entry->d_name, prefix);
        for (int i = 0; i < kept_count; i++)
            removes = removes && !starts_with(entry->d_name, kept[i]);
        if (removes)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
}
