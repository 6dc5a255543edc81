/* What the ranks of a search settle between them: the plan before, and the nearest found after. */
#include "search/ring/ring_search.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "kernel/blas.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"
#include "search/filters/table.h"

#include <stdlib.h>
#include <string.h>

static ibc_goal goal_of(const ibc_points *points, const ibc_request *request)
{
    const ibc_categories *labels = &points->source->labels;
    bool crosses = labels->codes && labels->count > 1;
    return (ibc_goal){.k = request->k,
                      .closest_pairs = crosses ? request->closest_pairs : 0,
                      .other_class = request->other_class,
                      .class_margins = labels->codes && request->class_margins,
                      .anchors = request->anchors,
                      .repeat_gaps = points->repeat_gaps,
                      .labels = labels->codes,
                      .classes = labels->count,
                      .memberships = points->shard->memberships,
                      .membership_count = points->shard->membership_count};
}

/* Rank 0's `sample` has room for it all, and the others' for their own part. */
static void gather_sample(const ibc_hunt *hunt, uint8_t *sample)
{
    const ibc_team *team = hunt->team;
    const ibc_shard *shard = hunt->points->shard;
    const ibc_storage *storage = &shard->conversion.storage;
    int64_t bytes = shard->own_sample_rows * storage->row_bytes;
    if (ibc_conversion_is_needed(&shard->conversion))
        ibc_convert_to_stored(&shard->conversion, shard->sample,
                              shard->own_sample_rows * storage->features, sample);
    else
        memcpy(sample, shard->sample, (size_t)bytes);
    if (team->rank > 0) {
        ibc_send(team, &bytes, sizeof bytes, 0, IBC_TAG_ROWS);
        ibc_send(team, sample, bytes, 0, IBC_TAG_ROWS);
    }
    for (int rank = 1; team->rank == 0 && rank < team->size; rank++) {
        sample += bytes;
        ibc_receive(team, &bytes, sizeof bytes, rank, IBC_TAG_ROWS);
        ibc_receive(team, sample, bytes, rank, IBC_TAG_ROWS);
    }
}

static void allow_for_streaming(const ibc_hunt *hunt, ibc_workload *workload)
{
    int64_t budget = hunt->points->execution.memory_bytes;
    int64_t shard_rows = ibc_divide_up(workload->points, hunt->team->size);
    double panels =
        (double)shard_rows * (double)hunt->plan.storage.row_bytes / (0.6 * (double)budget);
    workload->passes = panels > 1.5 ? 1 + panels * hunt->team->size / 2 : 1;
    workload->spare_row_bytes =
        (budget / 8 * 7 / shard_rows - (workload->k + 1) * (int64_t)sizeof(ibc_list_entry)) / 2;
}

static ibc_status choose_plan(ibc_hunt *hunt, int64_t point_count)
{
    const ibc_team *team = hunt->team;
    const ibc_shard *shard = hunt->points->shard;
    const ibc_execution *execution = &hunt->points->execution;
    uint8_t *sample =
        ibc_allocate_bulk(team->rank == 0 ? shard->sample_rows : shard->own_sample_rows,
                          (size_t)hunt->plan.storage.row_bytes);
    ibc_status status = ibc_agree(team, sample ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        gather_sample(hunt, sample);
        ibc_workload workload = {.allowed =
                                     ibc_filters_allowed(team, execution, &hunt->plan.storage),
                                 .points = point_count,
                                 .k = hunt->goal.k,
                                 .threads = execution->threads,
                                 .basis_bytes = execution->memory_bytes / 8,
                                 .sample = sample,
                                 .sample_rows = shard->sample_rows};
        allow_for_streaming(hunt, &workload);
        status =
            ibc_agree(team, team->rank == 0 ? ibc_plan_choose(&hunt->plan, &workload) : IBC_OK);
    }
    free(sample);
    return status;
}

static void warn_of_slow_blas(const ibc_hunt *hunt)
{
    static bool warned;
    if (warned || !hunt->plan.filter->uses_blas || !ibc_blas_core_is_slow())
        return;
    warned = true;
    ibc_team_notice(hunt->team,
                    "warning: OpenBLAS is using its slow %s core on this processor; set "
                    "OPENBLAS_CORETYPE=Haswell or use a newer OpenBLAS",
                    ibc_blas_core());
}

ibc_status ibc_hunt_plan(ibc_hunt *hunt, const ibc_request *request, int64_t point_count)
{
    const ibc_team *team = hunt->team;
    ibc_plan *plan = &hunt->plan;
    hunt->goal = goal_of(hunt->points, request);
    plan->storage = hunt->points->shard->conversion.storage;
    plan->kernel = ibc_execution_kernel(&hunt->points->execution);
    IBC_TRY(choose_plan(hunt, point_count));
    ibc_team_broadcast(team, &plan->design, sizeof plan->design, 0);
    IBC_TRY(ibc_agree(team, team->rank == 0 ? IBC_OK : ibc_plan_allocate(plan)));
    int64_t features = plan->storage.features;
    ibc_team_broadcast(team, plan->center, features * (int64_t)sizeof *plan->center, 0);
    ibc_team_broadcast(team, plan->basis, plan->design.axes * features * (int64_t)sizeof(float), 0);
    warn_of_slow_blas(hunt);
    return IBC_OK;
}

ibc_job_size ibc_hunt_size(const ibc_hunt *hunt)
{
    const ibc_points *points = hunt->points;
    const ibc_source *source = points->source;
    int64_t largest[] = {points->own_rows, points->shard->own_sample_rows,
                         points->execution.threads};
    ibc_reduce_integers(hunt->team, largest, IBC_COUNT_OF(largest), IBC_GREATEST);
    return (ibc_job_size){.name = source->name,
                          .rows = source->rows,
                          .shard_rows = largest[0],
                          .sample_bytes = largest[1] * source->features *
                                          (int64_t)ibc_element_bytes(source->element),
                          .ranks = hunt->team->size,
                          .threads = (int)largest[2]};
}

ibc_status ibc_hunt_lay_out(ibc_hunt *hunt, const ibc_job_size *size)
{
    const ibc_team *team = hunt->team;
    ibc_status status = IBC_OK;
    if (team->rank == 0)
        status = ibc_layout_choose(&hunt->plan, &hunt->goal, &hunt->points->execution, size,
                                   &hunt->layout);
    ibc_team_broadcast(team, &hunt->layout, sizeof hunt->layout, 0);
    return ibc_agree(team, status);
}

void ibc_hunt_describe(const ibc_hunt *hunt, ibc_record *notes)
{
    ibc_record_set_integer(notes, "threads", hunt->points->execution.threads);
    ibc_plan_describe(&hunt->plan, notes);
    ibc_record_set_text(notes, "blas_core", ibc_blas_core());
    ibc_record_set_integer(notes, "blocks_per_rank", hunt->layout.blocks);
    ibc_record_set_integer(notes, "blocks_in_memory", hunt->layout.value_slots);
    ibc_record_set_integer(notes, "block_rows", hunt->layout.block_rows);
}

ibc_status ibc_hunt_start(ibc_hunt *hunt)
{
    ibc_shard *shard = hunt->points->shard;
    if (hunt->layout.value_slots < hunt->layout.blocks) {
        free(shard->resident);
        shard->resident = NULL;
    }
    int64_t entries = hunt->points->own_rows * ibc_goal_list_length(&hunt->goal);
    hunt->lists = ibc_allocate_bulk(entries, sizeof *hunt->lists);
    if (!hunt->lists)
        return IBC_ERROR_MEMORY;
    ibc_lists_clear(hunt->lists, entries);
    return ibc_nearest_start(&hunt->nearest, &hunt->plan, &hunt->goal);
}

void ibc_hunt_release(ibc_hunt *hunt)
{
    ibc_joiner_release(&hunt->joiner);
    ibc_nearest_release(&hunt->nearest);
    ibc_plan_release(&hunt->plan);
    free(hunt->lists);
}

ibc_status ibc_hunt_share_nearest(ibc_hunt *hunt)
{
    const ibc_team *team = hunt->team;
    const ibc_goal *goal = &hunt->goal;
    ibc_nearest *nearest = &hunt->nearest;
    int64_t bytes = goal->closest_pairs * (int64_t)sizeof *nearest->pairs;
    ibc_found_pair *others = ibc_allocate(bytes, 1);
    ibc_status status = ibc_agree(team, others ? IBC_OK : IBC_ERROR_MEMORY);
    /* A binomial tree towards rank 0. */
    for (int step = 1; status == IBC_OK && step < team->size && team->rank % step == 0; step *= 2) {
        if (team->rank % (2 * step) != 0) {
            ibc_send(team, nearest->pairs, bytes, team->rank - step, IBC_TAG_LISTS);
        } else if (team->rank + step < team->size) {
            ibc_receive(team, others, bytes, team->rank + step, IBC_TAG_LISTS);
            ibc_merge_pairs(nearest, others);
        }
    }
    free(others);
    IBC_TRY(status);
    ibc_team_broadcast(team, nearest->pairs, bytes, 0);
    if (goal->class_margins) {
        ibc_reduce_reals(team, nearest->class_squares, (int64_t)goal->classes * goal->classes,
                         IBC_LEAST);
        ibc_refresh_class_reaches(nearest);
    }
    return IBC_OK;
}
