#include "load/file_list.h"

#include "base/memory.h"
#include "base/series.h"
#include "base/warning.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct {
    const ibc_import_job *job;
    ibc_record *list;
    ibc_names label_files; /* by their real paths, as they are no data though they lie beside it */
    bool is_arranged;      /* the order is not simply the user's own */
} lister;

static int compare_naturally(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

static int compare_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static bool has_order(const ibc_import_job *job, const char *order)
{
    return job->file_order && strcmp(job->file_order, order) == 0;
}

/* The first file that follows a gap in the numbers, or 0. Numbers that do not mostly count up may
 * be dates, or the numbers of rows. */
static int32_t find_gap(char *const *files, int32_t count)
{
    int32_t ones = 0, gap = 0;
    for (int32_t i = 1; i < count; i++) {
        int64_t step = ibc_series_step(files[i - 1], files[i]);
        ones += step == 1;
        gap = gap == 0 && step > 1 ? i : gap;
    }
    return 2 * ones >= count - 1 ? gap : 0;
}

/* A folder stands for the whole set, whereas a pattern may choose some of it. */
static ibc_status check_folder(const char *folder, char *const *files, int32_t count)
{
    char first[PATH_MAX], other[PATH_MAX];
    ibc_series_pattern(basename(files[0]), first);
    for (int32_t i = 1; i < count; i++)
        if (strcmp(first, ibc_series_pattern(basename(files[i]), other)) != 0)
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s: holds both %s and %s, which are not parts of one series; name the "
                            "data by a pattern in quotes, such as '%.*s%s', and any labels with "
                            "--labels-file",
                            folder, basename(files[0]), basename(files[i]),
                            (int)(basename(files[0]) - files[0]), files[0],
                            strchr(first, '*') ? first : other);
    int32_t gap = find_gap(files, count);
    if (gap > 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: has no file between %s and %s; copy or download it again, or if none "
                        "is lost, name the data by a pattern in quotes, such as '%.*s%s'",
                        folder, basename(files[gap - 1]), basename(files[gap]),
                        (int)(basename(files[0]) - files[0]), files[0], first);
    /* A name such as train-00002-of-00007.parquet says how many there should be. */
    const char *total = strstr(basename(files[0]), "-of-");
    long long stated = total ? strtoll(total + strlen("-of-"), NULL, 10) : 0;
    if (stated == 0 || stated == count)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: holds %d files such as %s, and not %lld; copy or download it again, or "
                    "name those that you mean by a pattern",
                    folder, count, basename(files[0]), stated);
}

static void note_files(const char *path, char *const *files, int32_t count, ibc_record *notes)
{
    int32_t gap = find_gap(files, count);
    if (count > 1)
        ibc_record_append_text(notes, "input_notes", "%s is %d files, from %s to %s", path, count,
                               basename(files[0]), basename(files[count - 1]));
    else
        ibc_record_append_text(notes, "input_notes", "%s is the file %s", path, files[0]);
    if (gap > 0)
        ibc_warn(notes, "missing-shard", "%s has no file between %s and %s", path,
                 basename(files[gap - 1]), basename(files[gap]));
}

static ibc_status add_files(lister *self, const char *key, const char *path, ibc_names *found)
{
    IBC_TRY(ibc_series_list(path, found));
    bool are_labels = strcmp(key, "label_paths") == 0;
    char **files = found->names;
    int32_t count = 0;
    for (int32_t i = 0; i < found->count; i++) {
        char real[PATH_MAX], *file = files[i];
        bool exists = realpath(file, real);
        if (exists && are_labels)
            IBC_TRY(ibc_names_add(&self->label_files, real, &(int32_t){0}));
        else if (exists && ibc_names_find(&self->label_files, real) >= 0)
            continue;
        files[i] = files[count];
        files[count++] = file;
    }
    if (count == 0 || strcmp(files[0], path) == 0) {
        ibc_record_append_text(self->list, key, "%s", path);
        return IBC_OK;
    }
    self->is_arranged = true;
    qsort((void *)files, (size_t)count, sizeof *files, compare_naturally);
    struct stat facts;
    if (stat(path, &facts) == 0)
        IBC_TRY(check_folder(path, files, count));
    note_files(path, files, count, self->list);
    if (has_order(self->job, "listed"))
        qsort((void *)files, (size_t)count, sizeof *files, compare_bytes);
    for (int32_t i = 0; i < count; i++)
        ibc_record_append_text(self->list, key, "%s", files[i]);
    return IBC_OK;
}

/* A shell lists emb_10 before emb_2. Any other falling order is taken as meant, unless labels in
 * one file depend on it. */
static ibc_status settle_order(lister *self, const char **paths, int64_t count)
{
    const ibc_import_job *job = self->job;
    for (int64_t i = 1, start = 0; i <= count && !has_order(job, "listed"); i++) {
        int64_t step = i < count ? ibc_series_step(paths[i - 1], paths[i]) : 0;
        if (step < 0 && !has_order(job, "natural") &&
            (strlen(paths[i - 1]) > strlen(paths[i]) || self->label_files.count == 1))
            return IBC_FAIL(IBC_ERROR_USAGE,
                            "%s is listed before %s; pass --file-order natural to take the files "
                            "by their numbers, or --file-order listed if this order is meant",
                            paths[i - 1], paths[i]);
        self->is_arranged |= step < 0 && has_order(job, "natural");
        if (step == 0 && has_order(job, "natural"))
            qsort((void *)(paths + start), (size_t)(i - start), sizeof *paths, compare_naturally);
        start = step == 0 ? i : start;
    }
    return IBC_OK;
}

static ibc_status add_paths(lister *self, const char *key, const char *const *given, int64_t count)
{
    const char **paths = ibc_allocate(count, sizeof *paths);
    if (!paths)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < count; i++)
        paths[i] = given[i];
    ibc_status status = settle_order(self, paths, count);
    for (int64_t i = 0; status == IBC_OK && i < count; i++) {
        ibc_names found = {0};
        status = add_files(self, key, paths[i], &found);
        ibc_names_free(&found);
    }
    free((void *)paths);
    return status == IBC_OK ? ibc_record_status(self->list) : status;
}

static ibc_status list_files(lister *self)
{
    const ibc_import_job *job = self->job;
    IBC_TRY(add_paths(self, "label_paths", job->label_paths, job->label_path_count));
    IBC_TRY(add_paths(self, "paths", job->paths, job->path_count));
    int64_t count = 0, label_count = 0;
    const char *const *paths = ibc_record_texts(self->list, "paths", &count);
    const char *const *labels = ibc_record_texts(self->list, "label_paths", &label_count);
    if (label_count > 1 && label_count != count)
        return IBC_FAIL(IBC_ERROR_USAGE,
                        "%s: there are %" PRId64 " files of data and %" PRId64
                        " of labels; give one --labels-file for them all, or one for each",
                        job->name, count, label_count);
    for (int64_t i = 1; self->is_arranged && i < label_count; i++)
        if (ibc_series_step(paths[i - 1], paths[i]) != ibc_series_step(labels[i - 1], labels[i]))
            return IBC_FAIL(IBC_ERROR_INPUT,
                            "%s would get the labels in %s, but the two are not numbered alike; "
                            "add any file that is missing, or list both kinds one by one",
                            paths[i], labels[i]);
    return IBC_OK;
}

ibc_status ibc_list_files(const ibc_team *team, ibc_import_job *job, ibc_record **list)
{
    lister self = {job, .list = *list = team->rank == 0 ? ibc_record_create() : NULL};
    ibc_status status = ibc_agree(team, team->rank == 0 ? list_files(&self) : IBC_OK);
    ibc_names_free(&self.label_files);
    IBC_TRY(status);
    IBC_TRY(ibc_team_broadcast_record(team, list, 0));
    int64_t count = 0;
    const char *const *paths = ibc_record_texts(*list, "paths", &count);
    job->is_series = job->path_count == 1 && count > 1;
    /* Ranks may each name a copy of their own. */
    if (ibc_record_type(*list, "input_notes") != IBC_VALUE_ABSENT || job->file_order) {
        job->paths = paths;
        job->path_count = count;
        job->label_paths = ibc_record_texts(*list, "label_paths", &job->label_path_count);
    }
    return IBC_OK;
}
