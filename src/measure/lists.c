/* Tables of the rows that deserve a look: conflicts, duplicates and the closest pairs. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"

#include <inttypes.h>
#include <stdlib.h>

/* The keys of the columns about one row of each pair; NULL for those left out. */
typedef struct {
    const char *row;
    const char *label;
    const char *name;
} side_keys;

static void add_rows(const ibc_source *source, const int64_t (*pairs)[2], int64_t count, int side,
                     int64_t *rows, ibc_record *table, const char *key)
{
    for (int64_t i = 0; i < count; i++)
        rows[i] = source->first_row + pairs[i][side];
    ibc_record_set_integers(table, key, rows, count);
}

static ibc_status add_names(ibc_source *source, const int64_t (*pairs)[2], int64_t count, int side,
                            ibc_record *table, const char *key)
{
    char **names = ibc_allocate(count, sizeof *names);
    if (!names)
        return IBC_ERROR_MEMORY;
    ibc_status status = IBC_OK;
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        status = source->read_name(source, pairs[i][side], &names[i]);
    if (status == IBC_OK)
        ibc_record_set_texts(table, key, (const char *const *)names, count);
    for (int64_t i = 0; i < count; i++)
        free(names[i]);
    free(names);
    return status;
}

static ibc_status add_pairs(const ibc_job *job, const int64_t (*pairs)[2], int64_t count,
                            ibc_record *table, const side_keys *keys)
{
    ibc_source *source = job->source;
    int64_t *rows = ibc_allocate(count, sizeof *rows);
    const char **labels = ibc_allocate(count, sizeof *labels);
    ibc_status status = rows && labels ? IBC_OK : IBC_ERROR_MEMORY;
    for (int side = 0; status == IBC_OK && side < 2; side++)
        add_rows(source, pairs, count, side, rows, table, keys[side].row);
    for (int side = 0; status == IBC_OK && side < 2 && keys[side].label; side++) {
        for (int64_t i = 0; i < count; i++)
            labels[i] = source->labels.names[source->labels.codes[pairs[i][side]]];
        ibc_record_set_texts(table, keys[side].label, labels, count);
    }
    bool named = source->read_name && job->team->rank == 0;
    for (int side = 0; status == IBC_OK && side < 2 && named; side++)
        status = add_names(source, pairs, count, side, table, keys[side].name);
    free(rows);
    free((void *)labels);
    return status;
}

ibc_status ibc_job_list_conflicts(const ibc_job *job)
{
    static const side_keys KEYS[2] = {{"row", "label", "name"},
                                      {"other_row", "other_label", "other_name"}};
    const ibc_source *source = job->source;
    int64_t count = job->points->conflicting_points;
    if (count == 0)
        return IBC_OK;
    const int64_t(*pairs)[2] = (const int64_t(*)[2])job->points->conflicts;
    ibc_warn(job->record, "conflicts",
             "%" PRId64 " %s conflicting labels: rows %" PRId64 " and %" PRId64
             " are equal, but labelled '%s' and '%s'; the margin leaves out such "
             "pairs, and no model can get both rows right",
             count, count == 1 ? "point has" : "points have", source->first_row + pairs[0][0],
             source->first_row + pairs[0][1],
             source->labels.names[source->labels.codes[pairs[0][0]]],
             source->labels.names[source->labels.codes[pairs[0][1]]]);
    count = ibc_min(count, ibc_options_integer(job->options, "max-listed"));
    if (count == 0)
        return IBC_OK;
    return add_pairs(job, pairs, count, ibc_record_nest(job->record, "conflicts"), KEYS);
}

ibc_status ibc_job_list_duplicates(const ibc_job *job)
{
    static const side_keys KEYS[2] = {{"row", NULL, "name"}, {"same_as", NULL, "same_as_name"}};
    int64_t count = ibc_min(job->source->rows - job->points->distinct_rows,
                            ibc_options_integer(job->options, "max-listed"));
    if (count == 0)
        return IBC_OK;
    int64_t(*pairs)[2] = ibc_allocate(count, sizeof *pairs);
    if (!pairs)
        return IBC_ERROR_MEMORY;
    for (int64_t row = 0, listed = 0; listed < count; row++) {
        if (ibc_point_of(job->points, row) == row)
            continue;
        pairs[listed][0] = row;
        pairs[listed++][1] = ibc_point_of(job->points, row);
    }
    ibc_status status = add_pairs(job, (const int64_t(*)[2])pairs, count,
                                  ibc_record_nest(job->record, "duplicates"), KEYS);
    free(pairs);
    return status;
}

static void add_label_errors(const ibc_job *job)
{
    static const int64_t REMOVED[] = {1, 10, 100};
    double margins[IBC_COUNT_OF(REMOVED)];
    int count = 0;
    for (; count < IBC_COUNT_OF(REMOVED) && REMOVED[count] < job->graph->pair_count; count++)
        margins[count] = job->graph->pairs[REMOVED[count]].distance * job->source->scale;
    if (count == 0)
        return;
    ibc_record *table = ibc_record_nest(job->record, "label_errors");
    ibc_record_set_integers(table, "pairs_removed", REMOVED, count);
    ibc_record_set_reals(table, "margin", margins, count);
}

ibc_status ibc_job_list_closest_pairs(const ibc_job *job)
{
    static const side_keys KEYS[2] = {{"row_a", "label_a", "name_a"},
                                      {"row_b", "label_b", "name_b"}};
    const ibc_graph *graph = job->graph;
    if (ibc_options_is(job->options, "margin", "exact"))
        add_label_errors(job);
    int64_t count = ibc_min(graph->pair_count, ibc_options_integer(job->options, "closest-pairs"));
    if (count == 0)
        return IBC_OK;
    int64_t(*pairs)[2] = ibc_allocate(count, sizeof *pairs);
    double *distances = ibc_allocate(count, sizeof *distances);
    ibc_status status = IBC_ERROR_MEMORY;
    if (pairs && distances) {
        for (int64_t i = 0; i < count; i++) {
            pairs[i][0] = graph->pairs[i].rows[0];
            pairs[i][1] = graph->pairs[i].rows[1];
            distances[i] = graph->pairs[i].distance * job->source->scale;
        }
        ibc_record *table = ibc_record_nest(job->record, "closest_pairs");
        ibc_record_set_reals(table, "distance", distances, count);
        status = add_pairs(job, (const int64_t(*)[2])pairs, count, table, KEYS);
    }
    free(pairs);
    free(distances);
    return status;
}
