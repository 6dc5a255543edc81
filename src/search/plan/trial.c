#include "search/plan/trial.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/quantile.h"
#include "base/status.h"
#include "frame/projection.h"
#include "parallel/gather.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { NEAREST = 8, LEAST_QUERIES = 16, QUERY_BYTES = 1 << 20 };

/* A few rows with wide reaches may pass most of the pairs. A large set repays finding them. */
enum { USUAL_QUERIES = 48, VALUES_PER_QUERY = 1 << 18 };

/* While the search runs, a row's reach holds about this many times its final k neighbours. It is
 * more among many points, of which the near buckets that come first are a smaller share. */
static double looseness(const ibc_workload *workload)
{
    return fmin(4, fmax(2, (double)workload->points / 50000));
}

/* Fills `nearest` with the least distances that are not 0, and returns how many there are. */
static int find_nearest(const float *distances, int count, double *nearest)
{
    int found = 0;
    for (int i = 0; i < count; i++) {
        if (distances[i] == 0 || (found == NEAREST && distances[i] >= nearest[NEAREST - 1]))
            continue;
        int place = found < NEAREST ? found++ : NEAREST - 1;
        for (; place > 0 && nearest[place - 1] > distances[i]; place--)
            nearest[place] = nearest[place - 1];
        nearest[place] = distances[i];
    }
    return found;
}

ibc_trial *ibc_trial_create(const ibc_storage *storage, ibc_sample sample, int64_t points)
{
    int64_t depth =
        ibc_max(IBC_TRIAL_DEPTH, storage->type == IBC_STORED_BYTES ? 0 : storage->features);
    int64_t wanted =
        ibc_min(ibc_max(USUAL_QUERIES,
                        points * ibc_min(storage->features, IBC_USUAL_AXES) / VALUES_PER_QUERY),
                IBC_TRIAL_QUERIES);
    int64_t queries = ibc_min(
        ibc_max(LEAST_QUERIES, ibc_min(wanted, QUERY_BYTES / storage->row_bytes)), sample.count);
    ibc_trial *trial = ibc_allocate((int64_t)sizeof(ibc_trial) + (queries + 1) * depth, 1);
    if (!trial)
        return NULL;
    trial->sample = sample;
    trial->count = sample.count;
    trial->queries = (int)queries;
    return trial;
}

void ibc_trial_free(ibc_trial *trial)
{
    if (trial)
        free(trial->coordinates);
    free(trial);
}

double ibc_trial_nearest(const ibc_trial *trial, int query, int n)
{
    double nearest[NEAREST];
    int found = find_nearest(trial->distances[query], trial->count, nearest);
    return found ? nearest[ibc_min(n, found) - 1] : 1;
}

/* `queries` has room for their rows, and `found` for each row's distances to them. */
static ibc_status measure_distances(ibc_trial *trial, const ibc_plan *plan, uint8_t *queries,
                                    float *found)
{
    const ibc_sample *sample = &trial->sample;
    int64_t bytes = plan->storage.row_bytes, count = trial->queries;
    int own = sample->own_end - sample->own_first;
    for (int query = 0; sample->team->rank == 0 && query < count; query++)
        memcpy(queries + query * bytes, sample->rows[ibc_trial_query_row(trial, query)],
               (size_t)bytes);
    ibc_team_broadcast(sample->team, queries, count * bytes, 0);
#pragma omp parallel for num_threads(sample->threads)
    for (int row = 0; row < own; row++)
        for (int query = 0; query < count; query++) {
            ibc_row_pair pair =
                ibc_lone_pair(queries + query * bytes, sample->rows[sample->own_first + row]);
            ibc_list_entry entry =
                ibc_stored_distance(&plan->storage, plan->kernel->routines, &pair);
            found[row * count + query] =
                (float)fmin(sqrt(entry.squared) * plan->frame.gain, 0x1p60);
        }
    IBC_TRY(ibc_team_collect(sample->team, found, own, count * (int64_t)sizeof *found));
    for (int row = 0; sample->team->rank == 0 && row < trial->count; row++)
        for (int query = 0; query < count; query++)
            trial->distances[query][row] = found[row * count + query];
    return IBC_OK;
}

static void find_reaches(ibc_trial *trial, const ibc_plan *plan, const ibc_workload *workload)
{
    int terms = 0;
    double logs = 0, own_powers[IBC_TRIAL_QUERIES] = {0}, sorted[IBC_TRIAL_QUERIES];
    for (int query = 0; query < trial->queries; query++) {
        double nearest[NEAREST];
        int found = find_nearest(trial->distances[query], trial->count, nearest);
        trial->reaches[query] = found ? nearest[found - 1] : 1;
        for (int i = 0; i + 1 < found; i++, terms++)
            own_powers[query] += log(nearest[found - 1] / nearest[i]) / (found - 1);
        logs += own_powers[query] * (found - 1);
    }
    trial->dimension = logs > 0 ? fmax(1, terms / logs) : (double)plan->storage.features;
    /* In m dimensions, the count within a distance grows as its m-th power. A query whose
     * own dimension is well above the others' keeps a wide reach. */
    double wanted =
        looseness(workload) * fmax(workload->k, 1) * trial->count / (double)workload->points;
    for (int query = 0; query < trial->queries; query++) {
        trial->reaches[query] *=
            pow(wanted / NEAREST, fmin(1 / trial->dimension, 1.5 * own_powers[query]));
        sorted[query] = trial->reaches[query];
    }
    trial->typical_reach = fmax(ibc_quantile(sorted, trial->queries, 0.5), 0x1p-45);
}

ibc_status ibc_trial_measure(ibc_trial *trial, const ibc_plan *plan, const ibc_workload *workload)
{
    const ibc_team *team = trial->sample.team;
    uint8_t *queries =
        ibc_allocate_bulk(trial->queries * plan->storage.row_bytes + IBC_OVERREAD_BYTES, 1);
    float *found = ibc_allocate((int64_t)trial->count * trial->queries, sizeof *found);
    ibc_status status = ibc_agree(team, queries && found ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = measure_distances(trial, plan, queries, found);
    if (status == IBC_OK && team->rank == 0)
        find_reaches(trial, plan, workload);
    free(queries);
    free(found);
    return status;
}

static void measure_spreads(ibc_trial *trial)
{
    memset(trial->spreads, 0, sizeof trial->spreads);
    for (int row = 0; row < trial->count; row++) {
        const float *coordinates = ibc_trial_coordinates(trial, row);
        double weight = 16 / fmax(16, trial->squares[row]) / trial->count;
        for (int axis = 0; axis < trial->axes; axis++)
            trial->spreads[axis] += weight * coordinates[axis] * coordinates[axis];
    }
    for (int axis = 0; axis < trial->axes; axis++)
        trial->spreads[axis] = sqrt(trial->spreads[axis]);
}

ibc_status ibc_trial_project(ibc_trial *trial, const ibc_plan *plan)
{
    const ibc_sample *sample = &trial->sample;
    const ibc_team *team = sample->team;
    size_t axes = (size_t)(trial->axes = plan->frame.axes);
    int threads = (int)ibc_min(sample->threads, 8), own = sample->own_end - sample->own_first;
    free(trial->coordinates);
    trial->coordinates =
        ibc_allocate_bulk(team->rank == 0 ? trial->count : own, axes * sizeof(float));
    ibc_projection *projections = ibc_projections_create(&plan->frame, threads);
    ibc_status status =
        ibc_agree(team, trial->coordinates && projections ? IBC_OK : IBC_ERROR_MEMORY);
    int step = status == IBC_OK ? (int)ibc_min(projections->capacity, IBC_PROJECT_ROWS / 2) : 1;
#pragma omp parallel for num_threads(threads)
    for (int first = 0; first < (status == IBC_OK ? own : 0); first += step) {
        ibc_projection *projection = &projections[omp_get_thread_num()];
        int count = (int)ibc_min(step, own - first);
        ibc_project_rows(&plan->frame, sample->rows + sample->own_first + first, count, projection);
        memcpy(trial->coordinates + first * axes, projection->coordinates,
               count * axes * sizeof(float));
        memcpy(trial->squares + first, projection->squares, (size_t)count * sizeof(double));
    }
    free(projections);
    IBC_TRY(status);
    IBC_TRY(ibc_team_collect(team, trial->coordinates, own, (int64_t)(axes * sizeof(float))));
    IBC_TRY(ibc_team_collect(team, trial->squares, own, sizeof *trial->squares));
    if (team->rank == 0)
        measure_spreads(trial);
    return IBC_OK;
}

double ibc_trial_residual(const ibc_trial *trial, int axes)
{
    double lengths[IBC_TRIAL_QUERIES];
    for (int query = 0; query < trial->queries; query++) {
        int row = ibc_trial_query_row(trial, query);
        lengths[query] =
            ibc_residual_length(ibc_trial_coordinates(trial, row), axes, trial->squares[row]);
    }
    return ibc_quantile(lengths, trial->queries, 0.5);
}

/* A pair passes on the reach of either of its rows, and the trial tries only the query's. */
double ibc_trial_share(const ibc_trial *trial, int passed)
{
    double share = (double)passed / (trial->queries * trial->count);
    return share * (2 - share);
}

double ibc_trial_share_within_reach(const ibc_trial *trial)
{
    int passed = 0;
    for (int query = 0; query < trial->queries; query++)
        for (int row = 0; row < trial->count; row++) {
            float distance = trial->distances[query][row];
            passed += distance > 0 && distance <= trial->reaches[query];
        }
    return ibc_trial_share(trial, passed);
}

double ibc_trial_share_of_codes(ibc_trial *trial, const ibc_plan *plan, int64_t depth,
                                float per_unit, ibc_trial_encoder *encode)
{
    uint8_t *codes = trial->codes + trial->queries * depth;
    for (int query = 0; query < trial->queries; query++)
        encode(trial, plan, ibc_trial_query_row(trial, query), trial->codes + query * depth);
    int passed = 0;
    for (int row = 0; row < trial->count; row++) {
        float slack = encode(trial, plan, row, codes);
        for (int query = 0; query < trial->queries; query++) {
            double limit = (trial->reaches[query] + 2 * slack) * per_unit;
            ibc_row_pair pair = ibc_lone_pair(trial->codes + query * depth, codes);
            uint64_t squared = plan->kernel->routines->byte_distance(&pair, depth);
            passed += ibc_trial_counts(trial, query, row) && (double)squared <= limit * limit;
        }
    }
    return ibc_trial_share(trial, passed);
}

bool ibc_trial_residual_helps(const ibc_trial *trial, int axes)
{
    return ibc_trial_residual(trial, axes) > fmax(0.03, 0.1 * trial->typical_reach);
}
