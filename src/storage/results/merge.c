/* Joining results files. */
#include "base/memory.h"
#include "base/status.h"
#include "storage/results/parts.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CLASHES_IN_MESSAGE = 10 };

typedef struct {
    ibc_results_file out;
    bool replace;
    const char *const *paths;
    int64_t path_index; /* of the file being merged */
    int64_t clashes;
    ibc_record *notes; /* has the list "clashes" */
    ibc_record *parts;
} merger;

typedef struct {
    const ibc_results_file *file;
    hid_t dataset;
    ibc_value_type type;
    int64_t columns;
} bulk_source;

static ibc_status fill_from_dataset(void *user, int64_t first_row, int64_t row_count, void *out)
{
    const bulk_source *source = user;
    const hsize_t start[2] = {(hsize_t)first_row, 0};
    const hsize_t lengths[2] = {(hsize_t)row_count, (hsize_t)source->columns};
    hid_t space = H5Dget_space(source->dataset);
    hid_t memory = H5Screate_simple(2, lengths, NULL);
    ibc_status status = IBC_OK;
    if (H5Sselect_hyperslab(space, H5S_SELECT_SET, start, NULL, lengths, NULL) < 0 ||
        H5Dread(source->dataset, ibc_hdf5_number_type(source->type), memory, space, H5P_DEFAULT,
                out) < 0)
        status = IBC_FAIL(IBC_ERROR_INPUT, "%s", ibc_hdf5_reason());
    ibc_hdf5_close(memory);
    ibc_hdf5_close(space);
    return ibc_results_file_reading(source->file, status);
}

/* Whether the link is a dataset that its record leaves out. If so it stays open in `source`. */
static bool open_bulk(hid_t group, const char *name, bulk_source *source, ibc_results_array *array)
{
    hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    bool bulk = H5Iget_type(object) == H5I_DATASET && H5Aexists(object, IBC_HDF5_BULK_MARK) > 0;
    if (bulk) {
        hid_t space = H5Dget_space(object);
        hid_t type = H5Dget_type(object);
        hsize_t lengths[2] = {0};
        bulk = H5Sget_simple_extent_ndims(space) == 2 &&
               H5Sget_simple_extent_dims(space, lengths, NULL) == 2 && lengths[1] <= INT32_MAX;
        source->dataset = object;
        source->type = ibc_hdf5_value_type(type);
        source->columns = (int64_t)lengths[1];
        *array = (ibc_results_array){
            name, source->type, (int64_t)lengths[0], source->columns, fill_from_dataset, source};
        ibc_hdf5_close(type);
        ibc_hdf5_close(space);
    }
    if (!bulk)
        ibc_hdf5_close(object);
    return bulk;
}

static ibc_status copy_result(merger *merge, const ibc_results_file *from,
                              ibc_results_section section, const char *name,
                              const ibc_record *record)
{
    hid_t group = H5I_INVALID_HID;
    IBC_TRY(ibc_results_file_find(from, section, name, &group));
    ibc_record *listing = NULL;
    ibc_status status = ibc_results_file_reading(from, ibc_hdf5_list_links(group, &listing));
    int64_t link_count = 0;
    const char *const *links = ibc_record_texts(listing, "names", &link_count);
    bulk_source *sources = ibc_allocate(link_count, sizeof *sources);
    ibc_results_array *arrays = ibc_allocate(link_count, sizeof *arrays);
    if (!sources || !arrays)
        status = IBC_ERROR_MEMORY;
    int count = 0;
    for (int64_t i = 0; status == IBC_OK && i < link_count; i++) {
        sources[count].file = from;
        count += open_bulk(group, links[i], &sources[count], &arrays[count]);
    }
    if (status == IBC_OK)
        status = ibc_results_file_put(&merge->out, record, arrays, count, true);
    for (int i = 0; i < count; i++)
        ibc_hdf5_close(sources[i].dataset);
    free(arrays);
    free(sources);
    ibc_record_free(listing);
    ibc_hdf5_close(group);
    return status;
}

/* Two runs of one task are the same result, though their provenance and timing differ. */
static bool same_result(const ibc_record *a, const ibc_record *b)
{
    static const char *const OF_THE_RUN[] = {"provenance", "timing", NULL};
    return ibc_record_equal(a, b, OF_THE_RUN);
}

/* The file that put this name in the output: an earlier input, or else the output itself. */
static ibc_status find_origin(const merger *merge, ibc_results_section section, const char *name,
                              const char **origin)
{
    *origin = merge->out.path;
    hid_t group = H5I_INVALID_HID;
    for (int64_t i = 0; group < 0 && i < merge->path_index; i++) {
        ibc_results_file file;
        ibc_status status = ibc_results_file_open(merge->paths[i], &file);
        if (status == IBC_OK)
            status = ibc_results_file_find(&file, section, name, &group);
        if (group > 0)
            *origin = merge->paths[i];
        ibc_hdf5_close(group);
        IBC_TRY(ibc_results_file_close(&file, status));
    }
    return IBC_OK;
}

static ibc_status note_clash(merger *merge, ibc_results_section section, const char *name)
{
    if (++merge->clashes > MAX_CLASHES_IN_MESSAGE)
        return IBC_OK;
    const char *origin = NULL;
    IBC_TRY(find_origin(merge, section, name, &origin));
    ibc_record_append_text(merge->notes, "clashes", "%s '%s' in %s and %s",
                           IBC_RESULTS_WORDS[section].key, name, origin,
                           merge->paths[merge->path_index]);
    return ibc_record_status(merge->notes);
}

static ibc_status merge_result(merger *merge, const ibc_results_file *from,
                               ibc_results_section section, const char *name)
{
    ibc_record *record = NULL;
    ibc_record *earlier = NULL;
    ibc_status status = ibc_results_file_get(from, section, name, &record);
    if (record)
        status = ibc_results_file_get(&merge->out, section, name, &earlier);
    if (status == IBC_OK && record) {
        /* A task that failed gives way to any other run of it. */
        bool worked = !ibc_record_text(record, "failure");
        if (!earlier || ibc_record_text(earlier, "failure") || (worked && merge->replace))
            status = copy_result(merge, from, section, name, record);
        else if (worked && !same_result(earlier, record))
            status = note_clash(merge, section, name);
    }
    ibc_record_free(earlier);
    ibc_record_free(record);
    return status;
}

static ibc_status merge_file(merger *merge)
{
    ibc_results_file from;
    ibc_status status = ibc_results_file_open(merge->paths[merge->path_index], &from);
    for (int section = 0; status == IBC_OK && section < IBC_RESULTS_SECTIONS; section++) {
        ibc_record *listing = NULL;
        status = ibc_results_file_list(&from, (ibc_results_section)section, &listing);
        int64_t count = 0;
        const char *const *names = ibc_record_texts(listing, "names", &count);
        for (int64_t i = 0; status == IBC_OK && i < count; i++)
            status = merge_result(merge, &from, (ibc_results_section)section, names[i]);
        ibc_record_free(listing);
    }
    if (status == IBC_OK)
        status = ibc_results_parts_gather(&from, merge->parts);
    return ibc_results_file_close(&from, status);
}

static ibc_status refuse_clashes(const merger *merge)
{
    int64_t count = 0;
    const char *const *clashes = ibc_record_texts(merge->notes, "clashes", &count);
    ibc_set_message("nothing was merged, because different results have the same name (add --force "
                    "to keep the later of each):");
    for (int64_t i = 0; i < count; i++)
        ibc_set_message("%s\n  %s", ibc_error_message(), clashes[i]);
    if (merge->clashes > count)
        ibc_set_message("%s\n  and %lld more", ibc_error_message(),
                        (long long)(merge->clashes - count));
    return IBC_ERROR_INPUT;
}

static ibc_status merge_all(merger *merge, int64_t path_count, ibc_record *summary)
{
    IBC_TRY(ibc_record_status(merge->notes));
    IBC_TRY(ibc_results_parts_gather(&merge->out, merge->parts));
    for (; merge->path_index < path_count; merge->path_index++)
        IBC_TRY(merge_file(merge));
    if (merge->clashes > 0)
        return refuse_clashes(merge);
    IBC_TRY(ibc_results_parts_write(&merge->out, merge->parts));

    ibc_record_set_text(summary, "path", merge->out.path);
    for (int section = 0; section < IBC_RESULTS_SECTIONS; section++) {
        H5G_info_t info = {0};
        if (merge->out.sections[section] > 0)
            H5Gget_info(merge->out.sections[section], &info);
        ibc_record_set_integer(summary, IBC_RESULTS_WORDS[section].group, (int64_t)info.nlinks);
    }
    ibc_results_parts_missing(merge->parts, summary, "missing_parts");
    return ibc_record_status(summary);
}

ibc_status ibc_results_join(const char *const *paths, int64_t path_count, const char *output,
                            bool replace, ibc_record **summary)
{
    *summary = NULL;
    IBC_TRY(ibc_results_check(output, paths, path_count, IBC_RESULTS_TASKS, NULL, 0, replace));
    merger merge = {.replace = replace,
                    .paths = paths,
                    .notes = ibc_record_create(),
                    .parts = ibc_record_create()};
    ibc_record *made = ibc_record_create();
    ibc_status status = ibc_results_file_change(output, &merge.out);
    if (status == IBC_OK)
        status = merge_all(&merge, path_count, made);
    ibc_record_free(merge.parts);
    ibc_record_free(merge.notes);
    return ibc_record_hand_over(made, ibc_results_file_close(&merge.out, status), summary);
}
