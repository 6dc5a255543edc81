#include "measure/groups.h"

#include "base/memory.h"
#include "base/status.h"
#include "estimate/dimension.h"
#include "measure/dimension.h"
#include "measure/search.h"
#include "source/view.h"

#include <math.h>
#include <stdlib.h>

/* Lists the rows group by group. */
static void list_members(const ibc_source *source, const ibc_groups *groups, int64_t *members)
{
    /* `classes` serves as each group's place in the list, and ends as zeros. */
    int64_t *next = groups->classes;
    for (int64_t row = 0; row < source->rows; row++)
        groups->rows[source->groups.codes[row]]++;
    for (int32_t group = 1; group < source->groups.count; group++)
        next[group] = next[group - 1] + groups->rows[group - 1];
    for (int64_t row = 0; row < source->rows; row++)
        members[next[source->groups.codes[row]]++] = row;
    for (int32_t group = 0; group < source->groups.count; group++)
        next[group] = 0;
}

static ibc_status count_classes(const ibc_source *source, const int64_t *members,
                                ibc_groups *groups)
{
    /* For each class, 1 + the last group that had it. */
    int32_t *seen_in = ibc_allocate(source->labels.count, sizeof *seen_in);
    if (!seen_in)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < source->rows; i++) {
        int32_t group = source->groups.codes[members[i]];
        int32_t code = source->labels.codes[members[i]];
        if (seen_in[code] == group + 1)
            continue;
        if (seen_in[code] != 0 && groups->shared_class < 0)
            groups->shared_class = code;
        seen_in[code] = group + 1;
        groups->classes[group]++;
    }
    free(seen_in);
    return IBC_OK;
}

static ibc_status open_group(ibc_source *source, int32_t group, const int64_t *members,
                             int64_t count, int ranks, ibc_source **view)
{
    IBC_TRY(ibc_view_select(source, members, count, ranks, view));
    char *name = ibc_text_format("group '%s' of %s", source->groups.names[group], source->name);
    if (!name)
        return IBC_ERROR_MEMORY;
    free((*view)->name);
    (*view)->name = name;
    return IBC_OK;
}

/* The search shares the task's checkpoint folder, where snapshots are named by their data. */
static ibc_status measure_group(const ibc_team *team, ibc_source *view,
                                const ibc_measure_settings *settings, int32_t group,
                                ibc_group_dimensions *at_k)
{
    ibc_team quiet = *team;
    quiet.progress = NULL;
    quiet.notice = NULL;
    const ibc_dimension_settings *wanted = &settings->dimension;
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    ibc_status status = ibc_points_read(&quiet, view, &settings->execution, &points);
    if (status == IBC_OK)
        status =
            ibc_measure_search(points, (ibc_request){.k = ibc_largest_k(wanted)}, wanted, &graph);
    for (int i = 0; status == IBC_OK && i < wanted->k_count; i++) {
        ibc_dimension found;
        status =
            ibc_measure_dimension(points, graph, wanted->ks[i], settings->evidence.wanted, &found);
        status = ibc_confine_failure(team, status, wanted->k_count, &at_k[i].failure);
        double error = found.value * ibc_dimension_relative_error(found.low, found.high);
        at_k[i].each[group] = found.value;
        at_k[i].variance += error * error;
        ibc_dimension_free(&found);
    }
    ibc_graph_free(graph);
    ibc_points_free(points);
    return status;
}

static void take_mean(ibc_group_dimensions *dimensions, int32_t count)
{
    double total = 0;
    for (int32_t group = 0; group < count; group++)
        total += dimensions->each[group];
    dimensions->mean = total / (double)count;
    dimensions->low = dimensions->high = NAN;
    if (!isnan(dimensions->variance))
        ibc_dimension_interval(dimensions->mean, sqrt(dimensions->variance) / total,
                               &dimensions->low, &dimensions->high);
}

static ibc_status measure_each(const ibc_team *team, ibc_source *source,
                               const ibc_measure_settings *settings, int64_t *members,
                               ibc_groups *groups)
{
    list_members(source, groups, members);
    IBC_TRY(ibc_agree(team, count_classes(source, members, groups)));
    int64_t done = 0;
    for (int32_t group = 0; group < source->groups.count; group++) {
        ibc_team_progress(team, "groups", (double)done / (double)source->rows);
        ibc_source *view = NULL;
        ibc_status status = ibc_agree(team, open_group(source, group, members + done,
                                                       groups->rows[group], team->size, &view));
        if (status == IBC_OK)
            status = measure_group(team, view, settings, group, groups->at_k);
        ibc_source_close(view);
        IBC_TRY(status);
        done += groups->rows[group];
    }
    ibc_team_progress(team, "groups", 1);
    for (int i = 0; i < groups->k_count; i++)
        take_mean(&groups->at_k[i], source->groups.count);
    return IBC_OK;
}

static ibc_status allocate_groups(int32_t count, int k_count, ibc_groups *groups)
{
    *groups = (ibc_groups){.rows = ibc_allocate(count, sizeof(int64_t)),
                           .classes = ibc_allocate(count, sizeof(int64_t)),
                           .shared_class = -1,
                           .at_k = ibc_allocate(k_count, sizeof(ibc_group_dimensions))};
    if (!groups->rows || !groups->classes || !groups->at_k)
        return IBC_ERROR_MEMORY;
    for (; groups->k_count < k_count; groups->k_count++) {
        groups->at_k[groups->k_count].each = ibc_allocate(count, sizeof(double));
        if (!groups->at_k[groups->k_count].each)
            return IBC_ERROR_MEMORY;
    }
    return IBC_OK;
}

ibc_status ibc_measure_groups(const ibc_team *team, ibc_source *source,
                              const ibc_measure_settings *settings, ibc_groups *groups)
{
    ibc_status status = allocate_groups(source->groups.count, settings->dimension.k_count, groups);
    int64_t *members = ibc_allocate(source->rows, sizeof *members);
    status = ibc_agree(team, members ? status : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = measure_each(team, source, settings, members, groups);
    free(members);
    return status;
}

void ibc_groups_free(ibc_groups *groups)
{
    for (int i = 0; i < groups->k_count; i++) {
        free(groups->at_k[i].each);
        free(groups->at_k[i].failure);
    }
    free(groups->rows);
    free(groups->classes);
    free(groups->at_k);
}
