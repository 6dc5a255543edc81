#include "measure/groups.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/category_index.h"
#include "dataset/join.h"
#include "estimate/dimension.h"
#include "measure/anchors.h"
#include "measure/dimension.h"
#include "measure/search.h"
#include "parallel/gather.h"
#include "parallel/route.h"

#include <math.h>
#include <stdlib.h>

/* A class that occurs in a group, and its first row there. */
typedef struct {
    int64_t row;
    int32_t group, code;
} occurrence;

static int by_class_group_row(const void *first, const void *second)
{
    const occurrence *a = first, *b = second;
    if (a->code != b->code)
        return a->code - b->code;
    return a->group != b->group ? a->group - b->group : (a->row > b->row) - (a->row < b->row);
}

static int64_t keep_first(occurrence *found, int64_t count)
{
    int64_t kept = 0;
    qsort(found, (size_t)count, sizeof *found, by_class_group_row);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || found[i].code != found[i - 1].code || found[i].group != found[i - 1].group)
            found[kept++] = found[i];
    return kept;
}

/* The shared class that is named is the first to come again, going group by group. */
static void tally_classes(const occurrence *found, int64_t count, ibc_groups *groups)
{
    const occurrence *shared = NULL;
    for (const occurrence *at = found; at < found + count; at++) {
        groups->classes[at->group]++;
        if (at > found && at->code == at[-1].code &&
            (!shared ||
             (at->group == shared->group ? at->row < shared->row : at->group < shared->group)))
            shared = at;
    }
    groups->shared_class = shared ? shared->code : -1;
}

static ibc_status count_classes(const ibc_team *team, const ibc_source *source, ibc_groups *groups)
{
    int64_t first = ibc_shard_start(source, team->rank, team->size), total = 0;
    int64_t count = ibc_shard_start(source, team->rank + 1, team->size) - first;
    occurrence *own = ibc_allocate(count, sizeof *own), *all = NULL;
    for (int64_t row = first; own && row < first + count; row++)
        own[row - first] = (occurrence){row, ibc_category_of(&source->groups, row),
                                        ibc_category_of(&source->labels, row)};
    ibc_status status = ibc_agree(team, own ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_team_gather_items(team, own, keep_first(own, count), sizeof *own,
                                       (void **)&all, &total);
    if (status == IBC_OK)
        tally_classes(all, keep_first(all, total), groups);
    free(own);
    free(all);
    return status;
}

/* The whole set's rows, and their points where near-duplicates were joined. */
typedef struct {
    ibc_source *source;
    const int64_t *shard_starts;
    const int64_t *lowest;
} whole_set;

static ibc_status join_as_in_whole(const whole_set *whole, ibc_points *points)
{
    int64_t *keys = ibc_allocate(points->own_rows, sizeof *keys);
    ibc_status status = ibc_agree(points->team, keys ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_look_up(points->team, whole->shard_starts, whole->lowest, sizeof *keys,
                             points->source->parent.rows, points->own_rows, keys);
    if (status == IBC_OK)
        status = ibc_points_join(points, keys);
    free(keys);
    return status;
}

static ibc_status open_group(const ibc_category_index *index, ibc_source *source, int32_t group,
                             ibc_source **view)
{
    IBC_TRY(ibc_category_view(index, source, group, view));
    free((*view)->name);
    (*view)->name = ibc_text_format("group '%s' of %s", source->groups.names[group], source->name);
    return ibc_agree(index->team, (*view)->name ? IBC_OK : IBC_ERROR_MEMORY);
}

/* The search shares the task's checkpoint folder, where snapshots are named by their data. */
static ibc_status measure_group(const ibc_team *team, const whole_set *whole, ibc_source *view,
                                const ibc_measure_settings *settings, int32_t group,
                                ibc_group_dimensions *at_k)
{
    ibc_team quiet = ibc_quiet_team(team);
    const ibc_dimension_settings *wanted = &settings->dimension;
    int k = ibc_largest_k(wanted);
    ibc_points *points = NULL;
    ibc_graph *graph = NULL;
    uint8_t *anchors = NULL;
    ibc_status status = ibc_points_read(&quiet, view, &settings->execution, &points);
    if (status == IBC_OK && whole->lowest)
        status = join_as_in_whole(whole, points);
    if (status == IBC_OK)
        status = ibc_draw_anchors(points, wanted, &anchors);
    if (status == IBC_OK)
        status = ibc_measure_search(points, (ibc_goal){.k = k, .anchors = anchors}, k, &graph);
    free(anchors);
    for (int i = 0; status == IBC_OK && i < wanted->k_count; i++) {
        ibc_dimension found;
        status = ibc_measure_dimension(
            points, graph, ibc_dimension_request_of(settings, i, whole->source), &found);
        status = ibc_confine_failure(team, status, wanted->k_count, &at_k[i].failure);
        double error = found.value * ibc_dimension_relative_error(found.low, found.high);
        at_k[i].each[group] = found.value;
        at_k[i].mean_estimate += found.estimate;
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
    dimensions->mean_estimate /= (double)count;
    dimensions->low = dimensions->high = NAN;
    if (!isnan(dimensions->variance))
        ibc_dimension_interval(dimensions->mean, sqrt(dimensions->variance) / total,
                               &dimensions->low, &dimensions->high);
}

static ibc_status measure_each(const ibc_team *team, const whole_set *whole,
                               const ibc_measure_settings *settings,
                               const ibc_category_index *index, ibc_groups *groups)
{
    ibc_source *source = whole->source;
    for (int32_t group = 0; group < source->groups.count; group++) {
        ibc_team_progress(team, "groups", (double)index->starts[group] / (double)source->rows);
        ibc_source *view = NULL;
        ibc_status status = open_group(index, source, group, &view);
        if (status == IBC_OK)
            status = measure_group(team, whole, view, settings, group, groups->at_k);
        ibc_source_close(view);
        IBC_TRY(status);
        groups->rows[group] = index->starts[group + 1] - index->starts[group];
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

ibc_status ibc_measure_groups(const ibc_team *team, ibc_source *source, const int64_t *shard_starts,
                              const int64_t *lowest, const ibc_measure_settings *settings,
                              ibc_groups *groups)
{
    IBC_TRY(ibc_agree(team,
                      allocate_groups(source->groups.count, settings->dimension.k_count, groups)));
    IBC_TRY(count_classes(team, source, groups));
    ibc_category_index index;
    ibc_status status = ibc_category_index_make(team, source, &source->groups, &index);
    if (status == IBC_OK)
        status = measure_each(team, &(whole_set){source, shard_starts, lowest}, settings, &index,
                              groups);
    ibc_category_index_release(&index);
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
