/* Few-shot tasks: each group's size, and its dimension when it is measured alone. */
#include "measure/job.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"
#include "estimate/dimension.h"
#include "source/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef struct {
    int64_t *rows;      /* of each group */
    int64_t *classes;   /* of each group */
    double *dimensions; /* k_count x groups */
    double *variances;  /* for each k, of the sum of the groups' dimensions */
    int64_t *members;   /* the rows, group by group */
    int32_t *seen_in;   /* for each class, 1 + the last group that had it */
} census;

ibc_status ibc_job_check_groups(const ibc_job *job)
{
    const ibc_source *source = job->source;
    int64_t *sizes = ibc_allocate(source->groups.count, sizeof *sizes);
    if (!sizes)
        return IBC_ERROR_MEMORY;
    for (int64_t row = 0; row < source->rows; row++)
        sizes[source->groups.codes[row]]++;
    int k = ibc_job_largest_k(job);
    ibc_status status = IBC_OK;
    for (int32_t group = 0; status == IBC_OK && group < source->groups.count; group++)
        if (sizes[group] <= k)
            status = IBC_FAIL(IBC_ERROR_INPUT,
                              "%s: group '%s' has only %" PRId64 " row%s, and -k %d needs at "
                              "least %d; use a smaller -k, or leave the group out",
                              source->name, source->groups.names[group], sizes[group],
                              sizes[group] == 1 ? "" : "s", k, k + 1);
    free(sizes);
    return status;
}

static void list_members(const ibc_source *source, const census *groups)
{
    /* `classes` serves as each group's place in the list, and ends as zeros. */
    int64_t *next = groups->classes;
    for (int64_t row = 0; row < source->rows; row++)
        groups->rows[source->groups.codes[row]]++;
    for (int32_t group = 1; group < source->groups.count; group++)
        next[group] = next[group - 1] + groups->rows[group - 1];
    for (int64_t row = 0; row < source->rows; row++)
        groups->members[next[source->groups.codes[row]]++] = row;
    for (int32_t group = 0; group < source->groups.count; group++)
        next[group] = 0;
}

static void count_classes(const ibc_job *job, const census *groups)
{
    const ibc_source *source = job->source;
    int32_t shared = -1;
    for (int64_t i = 0; i < source->rows; i++) {
        int32_t group = source->groups.codes[groups->members[i]];
        int32_t code = source->labels.codes[groups->members[i]];
        if (groups->seen_in[code] == group + 1)
            continue;
        if (groups->seen_in[code] != 0 && shared < 0)
            shared = code;
        groups->seen_in[code] = group + 1;
        groups->classes[group]++;
    }
    if (shared >= 0)
        ibc_warn(job->record, "class-in-several-groups",
                 "class '%s' occurs in several groups, and the margin treats it as "
                 "one class; if each group numbers its own classes, give them labels "
                 "that differ between groups",
                 source->labels.names[shared]);
}

static ibc_status open_group(const ibc_job *job, int32_t group, const int64_t *members,
                             int64_t count, ibc_source **view)
{
    IBC_TRY(ibc_view_select(job->source, members, count, job->team->size, view));
    char *name =
        ibc_text_format("group '%s' of %s", job->source->groups.names[group], job->source->name);
    if (!name)
        return IBC_ERROR_MEMORY;
    free((*view)->name);
    (*view)->name = name;
    return IBC_OK;
}

static ibc_status note_dimension(const ibc_job *part, const census *groups, int k_index,
                                 double *dimension)
{
    ibc_record_at_k found = {part->at_k[k_index].k, ibc_record_create()};
    ibc_status status = ibc_job_confine_failure(part, k_index, ibc_job_dimension(part, &found));
    if (status == IBC_OK)
        status = ibc_agree(part->team, ibc_record_status(found.record));
    *dimension = ibc_record_real(found.record, "dimension", NAN);
    double error = *dimension * ibc_dimension_relative_error(
                                    ibc_record_real(found.record, "dimension_low", NAN),
                                    ibc_record_real(found.record, "dimension_high", NAN));
    groups->variances[k_index] += error * error;
    ibc_record_free(found.record);
    return status;
}

/* The search shares the job's checkpoint folder, where snapshots are named by their data. */
static ibc_status measure_group(const ibc_job *job, const census *groups, int32_t group,
                                const int64_t *members)
{
    ibc_team quiet = *job->team;
    quiet.progress = NULL;
    quiet.notice = NULL;
    ibc_job part = {.team = &quiet,
                    .options = job->options,
                    .execution = job->execution,
                    .evidence = job->evidence,
                    .at_k = job->at_k,
                    .k_count = job->k_count};
    ibc_status status =
        ibc_agree(&quiet, open_group(job, group, members, groups->rows[group], &part.source));
    if (status == IBC_OK)
        status = ibc_points_read(&quiet, part.source, &part.execution, &part.points);
    if (status == IBC_OK)
        status = ibc_job_search(&part, true, false);
    int64_t count = job->source->groups.count;
    for (int i = 0; status == IBC_OK && i < job->k_count; i++)
        status = note_dimension(&part, groups, i, &groups->dimensions[i * count + group]);
    ibc_graph_free(part.graph);
    ibc_points_free(part.points);
    ibc_source_close(part.source);
    return status;
}

static void add_groups(const ibc_job *job, const census *groups, int k_index)
{
    ibc_record *record = job->at_k[k_index].record;
    int64_t count = job->source->groups.count;
    const double *dimensions = groups->dimensions + k_index * count;
    double total = 0;
    for (int64_t group = 0; group < count; group++)
        total += dimensions[group];
    double mean = total / (double)count;
    ibc_record_set_integer(record, "k", job->at_k[k_index].k);
    ibc_record_set_integer(record, "groups", count);
    ibc_record_set_real(record, "group_dimension", mean);
    if (!isnan(groups->variances[k_index])) {
        double low = 0;
        double high = 0;
        ibc_dimension_interval(mean, sqrt(groups->variances[k_index]) / total, &low, &high);
        ibc_record_set_real(record, "group_dimension_low", low);
        ibc_record_set_real(record, "group_dimension_high", high);
    }
    ibc_record *table = ibc_record_nest(record, "group_table");
    ibc_record_set_texts(table, "group", (const char *const *)job->source->groups.names, count);
    ibc_record_set_integers(table, "classes", groups->classes, count);
    ibc_record_set_integers(table, "rows", groups->rows, count);
    ibc_record_set_reals(table, "dimension", dimensions, count);
}

static ibc_status measure_groups(const ibc_job *job, const census *groups)
{
    list_members(job->source, groups);
    count_classes(job, groups);
    int64_t done = 0;
    for (int32_t group = 0; group < job->source->groups.count; group++) {
        ibc_team_progress(job->team, "groups", (double)done / (double)job->source->rows);
        IBC_TRY(measure_group(job, groups, group, groups->members + done));
        done += groups->rows[group];
    }
    ibc_team_progress(job->team, "groups", 1);
    for (int i = 0; i < job->k_count; i++)
        add_groups(job, groups, i);
    return IBC_OK;
}

ibc_status ibc_job_groups(const ibc_job *job)
{
    int64_t count = job->source->groups.count;
    census groups = {.rows = ibc_allocate(count, sizeof(int64_t)),
                     .classes = ibc_allocate(count, sizeof(int64_t)),
                     .dimensions = ibc_allocate(count * job->k_count, sizeof(double)),
                     .variances = ibc_allocate(job->k_count, sizeof(double)),
                     .members = ibc_allocate(job->source->rows, sizeof(int64_t)),
                     .seen_in = ibc_allocate(job->source->labels.count, sizeof(int32_t))};
    bool allocated = groups.rows && groups.classes && groups.dimensions && groups.variances &&
                     groups.members && groups.seen_in;
    ibc_status status = ibc_agree(job->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = measure_groups(job, &groups);
    free(groups.rows);
    free(groups.classes);
    free(groups.dimensions);
    free(groups.variances);
    free(groups.members);
    free(groups.seen_in);
    return status;
}
