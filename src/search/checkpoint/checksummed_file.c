#include "search/checkpoint/checksummed_file.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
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

static bool write_spans(FILE *file, XXH3_state_t *hash, const ibc_span *spans, int count,
                        uint64_t *seal)
{
    for (int i = 0; i < count; i++) {
        size_t bytes = (size_t)spans[i].bytes;
        XXH3_64bits_update(hash, spans[i].data, bytes);
        if (fwrite(spans[i].data, 1, bytes, file) != bytes)
            return false;
    }
    *seal = XXH3_64bits_digest(hash);
    return fwrite(seal, sizeof *seal, 1, file) == 1 && fflush(file) == 0 &&
           fsync(fileno(file)) == 0;
}

/* Puts the new name on the disk before anything that relies on it. Changes `path`. */
static void sync_folder_of(char *path)
{
    int folder = open(dirname(path), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
}

static ibc_status write_draft(const char *path, char *draft, XXH3_state_t *hash,
                              const ibc_span *spans, int count, uint64_t *seal)
{
    FILE *file = fopen(draft, "wbe");
    int error = file && write_spans(file, hash, spans, count, seal) ? 0 : errno;
    if (file && fclose(file) != 0 && error == 0)
        error = errno;
    if (error == 0 && rename(draft, path) != 0)
        error = errno;
    if (error == 0) {
        sync_folder_of(draft);
        return IBC_OK;
    }
    unlink(draft);
    return IBC_FAIL(
        IBC_ERROR_SYSTEM,
        "%s: cannot write the checkpoint: %s; give --checkpoint a folder with room that "
        "every rank can write to",
        path, strerror(error));
}

ibc_status ibc_sealed_write(const char *path, const ibc_span *spans, int count, uint64_t *seal)
{
    uint64_t unwanted = 0;
    char *draft = ibc_text_format("%s.draft", path);
    XXH3_state_t *hash = start_hash();
    ibc_status status = draft && hash
                            ? write_draft(path, draft, hash, spans, count, seal ? seal : &unwanted)
                            : IBC_ERROR_MEMORY;
    XXH3_freeState(hash);
    free(draft);
    return status;
}

ibc_status ibc_sealed_open(ibc_sealed_reader *reader, const char *path)
{
    struct stat facts;
    *reader = (ibc_sealed_reader){.hash = start_hash()};
    if (!reader->hash)
        return IBC_ERROR_MEMORY;
    reader->file = fopen(path, "rbe");
    reader->is_missing = !reader->file && errno == ENOENT;
    reader->is_sound = reader->file && fstat(fileno(reader->file), &facts) == 0;
    if (reader->is_sound)
        reader->remaining_bytes = facts.st_size - (int64_t)sizeof(uint64_t);
    return IBC_OK;
}

bool ibc_sealed_read(ibc_sealed_reader *reader, void *data, int64_t bytes)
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

bool ibc_sealed_close(ibc_sealed_reader *reader, uint64_t *seal)
{
    uint64_t found = 0;
    bool is_sound = reader->is_sound && reader->remaining_bytes == 0 &&
                    fread(&found, sizeof found, 1, reader->file) == 1 &&
                    found == XXH3_64bits_digest(reader->hash);
    if (seal)
        *seal = found;
    if (reader->file)
        fclose(reader->file);
    XXH3_freeState(reader->hash);
    return is_sound;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

void ibc_sealed_remove(const char *directory, const char *prefix, const char *const *kept,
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
