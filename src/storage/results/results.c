/* Adding to results files. */
#include "storage/results/results.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "storage/results/file.h"

#include <stdlib.h>
#include <sys/stat.h>

ibc_status ibc_results_check(const char *path, const char *const *inputs, int64_t input_count,
                             ibc_results_section section, const char *const *names,
                             int64_t name_count, bool replace)
{
    IBC_TRY(ibc_output_check(path, inputs, input_count));
    struct stat existing;
    if (stat(path, &existing) != 0 || existing.st_size == 0)
        return IBC_OK;
    ibc_results_file file;
    ibc_status status = ibc_results_file_open(path, &file);
    if (status == IBC_ERROR_INPUT && file.version < 1)
        ibc_set_message("%s; it is left as it is, so choose another output", ibc_error_message());
    for (int64_t i = 0; status == IBC_OK && !replace && i < name_count; i++) {
        hid_t group = H5I_INVALID_HID;
        status = ibc_results_file_find(&file, section, names[i], &group);
        if (group > 0)
            status = ibc_results_file_clash(&file, section, names[i]);
        ibc_hdf5_close(group);
    }
    return ibc_results_file_close(&file, status);
}

ibc_status ibc_results_add(const char *path, const ibc_record *record,
                           const ibc_results_array *arrays, int array_count, bool replace)
{
    ibc_results_file file;
    ibc_status status = ibc_results_file_change(path, &file);
    if (status == IBC_OK)
        status = ibc_results_file_put(&file, record, arrays, array_count, replace);
    return ibc_results_file_close(&file, status);
}

ibc_status ibc_results_add_all(const char *path, const ibc_record *const *records, int64_t count,
                               bool replace)
{
    ibc_results_file file;
    ibc_status status = ibc_results_file_change(path, &file);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        status = ibc_results_file_put(&file, records[i], NULL, 0, replace);
    return ibc_results_file_close(&file, status);
}

static const double WORK_PER_SAVE = 20;

struct ibc_results_queue {
    char *path;
    bool replace;
    ibc_record **records;
    int64_t count;
    int64_t capacity;
    double next_save_seconds;
};

ibc_status ibc_results_queue_create(const char *path, bool replace, ibc_results_queue **queue)
{
    char *copy = ibc_text_copy(path);
    *queue = copy ? ibc_allocate(1, sizeof **queue) : NULL;
    if (!*queue) {
        free(copy);
        return IBC_ERROR_MEMORY;
    }
    **queue = (ibc_results_queue){.path = copy, .replace = replace};
    return IBC_OK;
}

ibc_status ibc_results_queue_push(ibc_results_queue *queue, const ibc_record *record)
{
    IBC_TRY(ibc_record_status(record));
    if (queue->count == queue->capacity) {
        int64_t capacity = 2 * queue->capacity + 16;
        void *records = ibc_reallocate((void *)queue->records, capacity, sizeof(ibc_record *));
        if (!records)
            return IBC_ERROR_MEMORY;
        queue->records = (ibc_record **)records;
        queue->capacity = capacity;
    }
    IBC_TRY(ibc_record_hand_over(ibc_record_copy(record), IBC_OK, &queue->records[queue->count]));
    queue->count++;
    return ibc_clock_seconds() >= queue->next_save_seconds ? ibc_results_queue_flush(queue)
                                                           : IBC_OK;
}

static void empty_queue(ibc_results_queue *queue)
{
    for (; queue->count > 0; queue->count--)
        ibc_record_free(queue->records[queue->count - 1]);
}

ibc_status ibc_results_queue_flush(ibc_results_queue *queue)
{
    if (queue->count == 0)
        return IBC_OK;
    double start_seconds = ibc_clock_seconds();
    IBC_TRY(ibc_results_add_all(queue->path, (const ibc_record *const *)queue->records,
                                queue->count, queue->replace));
    empty_queue(queue);
    queue->next_save_seconds =
        start_seconds + WORK_PER_SAVE * (ibc_clock_seconds() - start_seconds);
    return IBC_OK;
}

void ibc_results_queue_free(ibc_results_queue *queue)
{
    if (!queue)
        return;
    empty_queue(queue);
    free((void *)queue->records);
    free(queue->path);
    free(queue);
}
