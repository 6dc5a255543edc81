#include "wasserstein/transport.h"

#include "base/memory.h"
#include "base/status.h"
#include "base/warning.h"
#include "dataset/scan.h"
#include "load/execution.h"
#include "load/open.h"
#include "options/options.h"
#include "parallel/context.h"
#include "parallel/reduce.h"
#include "search/checkpoint/checkpoint.h"
#include "search/graph.h"
#include "source/view.h"
#include "wasserstein/sample.h"

#include <ibc/wasserstein.h>

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each pair of entries is for the first set and the second. Lengths are scaled. */
typedef struct {
    int64_t rows[2];
    int64_t used_rows[2];
    int64_t shared_rows[2]; /* those that occur in the other set too */
    double mean_nearest[2]; /* from a row to the nearest row of the other set */
    double distance;
} comparison;

/* The sets are labelled 0 and 1, so a point with two labels is in both. */
static ibc_status flag_shared_points(const ibc_points *points, bool **shared)
{
    *shared = ibc_allocate(points->source->rows, sizeof **shared);
    if (!*shared)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < points->conflicting_points; i++)
        (*shared)[points->conflicts[i][0]] = true;
    return IBC_OK;
}

static ibc_status find_mean_nearest(ibc_points *points, const bool *shared, comparison *found)
{
    ibc_graph *graph = NULL;
    IBC_TRY(ibc_graph_search(points, &(ibc_request){.other_class = true}, &graph));
    ibc_exact_sum sums[2] = {{{0}}};
    for (int64_t i = 0; i < points->own_rows; i++) {
        int64_t row = points->first_row + i;
        if (!shared[ibc_point_of(points, row)])
            ibc_exact_sum_add(&sums[row >= found->rows[0]], graph->other_class[i].distance);
    }
    ibc_graph_free(graph);
    ibc_reduce_sums(points->team, sums, 2);
    for (int side = 0; side < 2; side++)
        found->mean_nearest[side] =
            ibc_exact_sum_value(&sums[side]) / (double)found->rows[side] * points->source->scale;
    return IBC_OK;
}

static ibc_status compare_nearest(ibc_points *points, comparison *found)
{
    bool *shared = NULL;
    ibc_status status = ibc_agree(points->team, flag_shared_points(points, &shared));
    if (status == IBC_OK) {
        for (int64_t row = 0; row < points->source->rows; row++)
            found->shared_rows[row >= found->rows[0]] += shared[ibc_point_of(points, row)];
        if (points->conflicting_points < points->distinct_rows)
            status = find_mean_nearest(points, shared, found);
    }
    free(shared);
    return status;
}

/* If every point is equally frequent in the two sets, no mass moves, whatever samples would say. */
static ibc_status find_whether_alike(const ibc_points *points, const int64_t rows[2], bool *alike)
{
    *alike = points->conflicting_points == points->distinct_rows;
    if (!*alike)
        return IBC_OK;
    int64_t *excess = ibc_allocate(rows[0], sizeof *excess);
    if (!excess)
        return IBC_ERROR_MEMORY;
    for (int64_t row = 0; row < rows[0] + rows[1]; row++)
        excess[ibc_point_of(points, row)] += row < rows[0] ? rows[1] : -rows[0];
    for (int64_t point = 0; point < rows[0]; point++)
        *alike = *alike && excess[point] == 0;
    free(excess);
    return IBC_OK;
}

static ibc_status compare_points(ibc_points *points, const ibc_options *options, comparison *found)
{
    IBC_TRY(compare_nearest(points, found));
    bool alike = false;
    IBC_TRY(ibc_agree(points->team, find_whether_alike(points, found->rows, &alike)));
    if (alike) {
        memcpy(found->used_rows, found->rows, sizeof found->rows);
        return IBC_OK;
    }
    ibc_transport_sample_sizes(found->rows, ibc_options_integer(options, "transport-pairs"),
                               found->used_rows);
    IBC_TRY(ibc_transport_sample_distance(points, found->rows, found->used_rows,
                                          (uint64_t)ibc_options_integer(options, "seed"),
                                          &found->distance));
    found->distance *= points->source->scale;
    return IBC_OK;
}

static ibc_status claim_checkpoint(const ibc_points *points, const char *directory)
{
    ibc_record *identity = ibc_record_create();
    ibc_record_set_text(identity, "kind", "wasserstein");
    ibc_record_set_text(identity, "digest", points->digest);
    ibc_status status = ibc_agree(points->team, ibc_record_status(identity));
    if (status == IBC_OK)
        status = ibc_checkpoint_claim(points->team, directory, identity);
    ibc_record_free(identity);
    return status;
}

/* After a fault in the joined rows, finds it again in its own file, under its own row number. */
static ibc_status place_fault(const ibc_team *team, ibc_source *first, ibc_source *second)
{
    IBC_TRY(ibc_scan_rows(team, first, NULL, NULL));
    IBC_TRY(ibc_scan_rows(team, second, NULL, NULL));
    return IBC_ERROR_INPUT;
}

/* Within a measurement, the checkpoint folder is the measurement's to claim and to clear. */
static ibc_status compare_sources(const ibc_team *team, ibc_source *first, ibc_source *second,
                                  const ibc_options *options, bool within_measurement,
                                  comparison *found)
{
    *found = (comparison){.rows = {first->rows, second->rows}};
    if (first->rows == 0 || second->rows == 0)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has no rows; a distance needs at least one in each set",
                        first->rows == 0 ? first->name : second->name);
    ibc_execution execution;
    ibc_execution_from_options(options, &execution);
    const char *checkpoint = within_measurement ? NULL : execution.checkpoint_directory;
    ibc_source *both = NULL;
    ibc_points *points = NULL;
    ibc_status status = ibc_agree(team, ibc_view_join(first, second, team->size, &both));
    if (status == IBC_OK) {
        status = ibc_points_read(team, both, &execution, &points);
        if (status == IBC_ERROR_INPUT)
            status = place_fault(team, first, second);
    }
    if (status == IBC_OK && checkpoint)
        status = claim_checkpoint(points, checkpoint);
    if (status == IBC_OK)
        status = compare_points(points, options, found);
    if (status == IBC_OK && checkpoint)
        ibc_checkpoint_clear(team, checkpoint);
    ibc_points_free(points);
    ibc_source_close(both);
    return status;
}

static void record_distance(const ibc_source *first, const ibc_source *second,
                            const comparison *found, ibc_record *result)
{
    bool exact = found->used_rows[0] == found->rows[0] && found->used_rows[1] == found->rows[1];
    ibc_record_set_real(result, "wasserstein", found->distance);
    ibc_record_set_text(result, "wasserstein_method", exact ? "exact" : "subsample");
    ibc_record_set_integers(result, "wasserstein_rows", found->used_rows, 2);
    ibc_record_set_real(result, "wasserstein_lower_bound",
                        fmax(found->mean_nearest[0], found->mean_nearest[1]));
    if (!exact)
        ibc_warn(result, "sampled-transport",
                 "the Wasserstein distance is between samples of %" PRId64 " and %" PRId64
                 " rows, which tends to overstate it; the lower "
                 "bound covers all rows, and --transport-pairs sets the samples' size",
                 found->used_rows[0], found->used_rows[1]);
    if (first->scale != second->scale)
        ibc_warn(result, "different-scales",
                 "%s is scaled by %g but %s by %g; if their values are in the same "
                 "units, give --scale",
                 first->name, first->scale, second->name, second->scale);
}

ibc_status ibc_transport_add(const ibc_team *team, ibc_source *training, ibc_source *test,
                             const ibc_options *options, ibc_record *result)
{
    comparison found;
    IBC_TRY(compare_sources(team, training, test, options, true, &found));
    record_distance(training, test, &found, result);
    ibc_record_set_integer(result, "test_rows", found.rows[1]);
    ibc_record_set_integer(result, "test_rows_in_training", found.shared_rows[1]);
    if (found.shared_rows[1] > 0)
        ibc_warn(result, "leaks",
                 "test rows that also occur in the training set: %" PRId64 " of %" PRId64,
                 found.shared_rows[1], found.rows[1]);
    return ibc_agree(team, ibc_record_status(result));
}

static void copy_lines(ibc_record *result, const ibc_source *source, const char *key)
{
    int64_t count = 0;
    const char *const *lines = ibc_record_texts(source->notes, key, &count);
    for (int64_t i = 0; i < count; i++)
        ibc_record_append_text(result, key, "%s: %s", source->name, lines[i]);
}

static ibc_status record_comparison(ibc_source *const sources[2], const comparison *found,
                                    const ibc_options *options, ibc_record *result)
{
    ibc_record_set_subject(result, IBC_SUBJECT_DISTANCE);
    ibc_record_set_text(result, "kind", "wasserstein");
    ibc_record_set_text(result, "a", sources[0]->name);
    ibc_record_set_text(result, "b", sources[1]->name);
    ibc_record_set_integer(result, "rows_a", found->rows[0]);
    ibc_record_set_integer(result, "rows_b", found->rows[1]);
    ibc_record_set_integer(result, "features", sources[0]->features);
    ibc_record_set_real(result, "scale_a", sources[0]->scale);
    ibc_record_set_real(result, "scale_b", sources[1]->scale);
    record_distance(sources[0], sources[1], found, result);
    ibc_record_set_real(result, "nearest_a_to_b", found->mean_nearest[0]);
    ibc_record_set_real(result, "nearest_b_to_a", found->mean_nearest[1]);
    ibc_record_set_integer(result, "a_rows_in_b", found->shared_rows[0]);
    ibc_record_set_integer(result, "b_rows_in_a", found->shared_rows[1]);
    ibc_record_set_integer(result, "seed", ibc_options_integer(options, "seed"));
    for (int side = 0; side < 2; side++) {
        copy_lines(result, sources[side], "input_notes");
        ibc_warnings_add(result, sources[side]->notes, sources[side]->name);
    }
    return ibc_record_status(result);
}

static ibc_status compare_files(const ibc_team *team, const char *const paths[2],
                                const ibc_options *options, ibc_record *result)
{
    ibc_source *sources[2] = {NULL, NULL};
    ibc_status status = IBC_OK;
    for (int side = 0; side < 2 && status == IBC_OK; side++) {
        ibc_input_request request = {.paths = &paths[side],
                                     .path_count = 1,
                                     .options = options,
                                     .purpose = IBC_INPUT_POINTS,
                                     .secondary = side == 1};
        ibc_import_job job;
        status = ibc_input_job(&request, team->cores, &job);
        if (status == IBC_OK)
            status = ibc_input_open_sources(team, &job, &sources[side], NULL);
    }
    comparison found;
    if (status == IBC_OK)
        status = compare_sources(team, sources[0], sources[1], options, false, &found);
    if (status == IBC_OK)
        status = ibc_agree(team, record_comparison(sources, &found, options, result));
    ibc_source_close(sources[0]);
    ibc_source_close(sources[1]);
    return status;
}

ibc_status ibc_wasserstein(ibc_context *context, const char *path_a, const char *path_b,
                           const ibc_options *options, ibc_record **result)
{
    *result = NULL;
    ibc_options *own = NULL;
    ibc_record *made = ibc_record_create();
    ibc_status status = made ? ibc_options_create("wasserstein", &own) : IBC_ERROR_MEMORY;
    if (status == IBC_OK && options)
        status = ibc_options_update(own, options, IBC_ROLES_ALL);
    status = ibc_agree(&context->team, status);
    if (status == IBC_OK)
        status = compare_files(&context->team, (const char *const[]){path_a, path_b}, own, made);
    ibc_options_free(own);
    if (status == IBC_OK)
        *result = made;
    else
        ibc_record_free(made);
    return status;
}
