#include "wasserstein/compare.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/conflicts.h"
#include "dataset/replica.h"
#include "dataset/sparse_rows.h"
#include "load/execution.h"
#include "options/options.h"
#include "parallel/reduce.h"
#include "search/checkpoint/checkpoint.h"
#include "search/graph.h"
#include "source/transform.h"
#include "source/view.h"
#include "wasserstein/sample.h"

#include <stdlib.h>
#include <string.h>

void ibc_transport_settings_read(const ibc_options *options, ibc_transport_settings *settings)
{
    *settings =
        (ibc_transport_settings){.temporary_directory = ibc_options_text(options, "temp-dir"),
                                 .most_pairs = ibc_options_integer(options, "transport-pairs"),
                                 .seed = (uint64_t)ibc_options_integer(options, "seed")};
    ibc_execution_from_options(options, &settings->execution);
}

static ibc_status find_mean_nearest(ibc_points *points, ibc_comparison *found)
{
    ibc_graph *graph = NULL;
    IBC_TRY(ibc_graph_search(points, &(ibc_goal){.other_class = 1}, &graph));
    ibc_exact_sum sums[2] = {{{0}}};
    for (int64_t i = 0; i < points->own_rows; i++) {
        int64_t row = points->first_row + i;
        if (ibc_conflict_of(points, row) < 0)
            ibc_exact_sum_add(&sums[row >= found->rows[0]], graph->other_class[i].distance);
    }
    ibc_graph_free(graph);
    ibc_reduce_sums(points->team, sums, 2);
    for (int side = 0; side < 2; side++)
        found->mean_nearest[side] =
            ibc_exact_sum_value(&sums[side]) / (double)found->rows[side] * points->source->scale;
    return IBC_OK;
}

/* The sets are labelled 0 and 1, so a point with two labels is in both. */
static ibc_status compare_nearest(ibc_points *points, ibc_comparison *found)
{
    for (int64_t row = points->first_row; row < points->first_row + points->own_rows; row++)
        found->shared_rows[row >= found->rows[0]] += ibc_conflict_of(points, row) >= 0;
    ibc_reduce_integers(points->team, found->shared_rows, 2, IBC_SUM);
    return points->conflicting_points < points->distinct_rows ? find_mean_nearest(points, found)
                                                              : IBC_OK;
}

/* If every point is equally frequent in the two sets, no mass moves, whatever samples would say. */
static ibc_status find_whether_alike(const ibc_points *points, const int64_t rows[2], bool *alike)
{
    *alike = points->conflicting_points == points->distinct_rows;
    if (!*alike)
        return IBC_OK;
    int64_t *excess = ibc_allocate(points->conflicting_points, sizeof *excess);
    ibc_status status = ibc_agree(points->team, excess ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t row = points->first_row; row < points->first_row + points->own_rows; row++)
            excess[ibc_conflict_of(points, row)] += row < rows[0] ? rows[1] : -rows[0];
        ibc_reduce_integers(points->team, excess, points->conflicting_points, IBC_SUM);
        for (int64_t point = 0; point < points->conflicting_points; point++)
            *alike = *alike && excess[point] == 0;
    }
    free(excess);
    return status;
}

static ibc_status compare_points(ibc_points *points, const ibc_transport_settings *settings,
                                 ibc_comparison *found)
{
    IBC_TRY(compare_nearest(points, found));
    bool alike = false;
    IBC_TRY(find_whether_alike(points, found->rows, &alike));
    if (alike) {
        memcpy(found->used_rows, found->rows, sizeof found->rows);
        return IBC_OK;
    }
    ibc_transport_sample_sizes(found->rows, settings->most_pairs, found->used_rows);
    IBC_TRY(ibc_transport_sample_distance(points, found->rows, found->used_rows, settings->seed,
                                          settings->temporary_directory, &found->distance));
    found->distance *= points->source->scale;
    return IBC_OK;
}

static ibc_status claim_checkpoint(const ibc_points *points, const char *directory)
{
    ibc_record *identity = ibc_record_create();
    ibc_record_set_text(identity, "kind", "wasserstein");
    return ibc_checkpoint_claim(points->team, directory, points->digest, identity);
}

/* After a fault in the joined rows, finds it again in its own file, under its own row number. */
static ibc_status place_fault(const ibc_team *team, ibc_source *first, ibc_source *second)
{
    IBC_TRY(ibc_check_rows(team, first));
    IBC_TRY(ibc_check_rows(team, second));
    return IBC_ERROR_INPUT;
}

/* Rows that are changed alike are changed after they are joined, so that they stay narrow. */
static ibc_status join_sets(const ibc_team *team, ibc_source *first, ibc_source *second,
                            ibc_source **both)
{
    if (!ibc_are_changed_alike(first, second))
        return ibc_view_join(first, second, team->rank, team->size, both);
    IBC_TRY(ibc_view_join(ibc_unchanged_source(first), ibc_unchanged_source(second), team->rank,
                          team->size, both));
    return ibc_transform_like(*both, first);
}

ibc_status ibc_transport_compare(const ibc_team *team, ibc_source *first, ibc_source *second,
                                 const ibc_transport_settings *settings, ibc_comparison *found)
{
    *found = (ibc_comparison){.rows = {first->rows, second->rows}};
    if (first->rows == 0 || second->rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no rows; a distance needs at least one in each set",
                        first->rows == 0 ? first->name : second->name);
    const char *checkpoint =
        settings->owns_checkpoint ? settings->execution.checkpoint_directory : NULL;
    ibc_source *replica = NULL, *both = NULL;
    ibc_points *points = NULL;
    ibc_status status = second->shard_starts ? ibc_replica_make(team, second, &replica) : IBC_OK;
    if (status == IBC_OK)
        status = ibc_agree(team, join_sets(team, first, replica ? replica : second, &both));
    if (status == IBC_OK) {
        status = ibc_points_read(team, both, &settings->execution, &points);
        if (status == IBC_ERROR_INPUT)
            status = place_fault(team, first, second);
    }
    if (status == IBC_OK && checkpoint)
        status = claim_checkpoint(points, checkpoint);
    if (status == IBC_OK)
        status = compare_points(points, settings, found);
    if (status == IBC_OK && checkpoint)
        ibc_checkpoint_clear(team, checkpoint);
    ibc_points_free(points);
    ibc_source_close(both);
    ibc_source_close(replica);
    return status;
}
