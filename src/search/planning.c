#include "search/planning.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "frame/sample.h"
#include "kernel/blas.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"
#include "search/filters/table.h"
#include "search/ranks/run.h"

bool ibc_can_fetch(const ibc_source *source, int ranks)
{
    enum { MOST_CHUNK_ROWS = 8 };
    return (ranks == 1 || !source->shard_starts) && source->chunk_rows <= MOST_CHUNK_ROWS;
}

static void allow_for_blocks(const ibc_points *points, int64_t seekers, ibc_workload *workload)
{
    enum { BLOCKS_IN_A_PANEL = 10 };
    int64_t budget = points->execution.memory_bytes;
    int64_t shard_rows = ibc_divide_up(workload->points, points->team->size);
    double panels = (double)shard_rows * (double)points->shard->conversion.storage.row_bytes /
                    (0.6 * (double)budget);
    workload->passes = panels > 1.5 ? 1 + panels * points->team->size / 2 : 1;
    /* Seekers are searched by whole leaves, and each block may have a leaf with only one. */
    int64_t blocks =
        points->team->size * (panels > 1.5 ? (int64_t)(BLOCKS_IN_A_PANEL * panels) : 1);
    workload->partners =
        ibc_min(workload->points, 2 * (seekers + IBC_LEAF_ROWS * ibc_min(seekers + 1, blocks)));
    workload->can_fetch = ibc_can_fetch(points->source, points->team->size);
    workload->spare_row_bytes =
        (budget / 8 * 7 / shard_rows - (workload->k + 1) * (int64_t)sizeof(ibc_list_entry)) / 2;
}

static void warn_of_slow_blas(const ibc_team *team, const ibc_plan *plan)
{
    static bool warned;
    if (warned || !plan->filter->uses_blas || !ibc_blas_core_is_slow())
        return;
    warned = true;
    ibc_team_notice(team,
                    "warning: OpenBLAS is using its slow %s core on this processor; set "
                    "OPENBLAS_CORETYPE=Haswell or use a newer OpenBLAS",
                    ibc_blas_core());
}

ibc_status ibc_plan_together(const ibc_points *points, int k, int64_t point_count, int64_t seekers,
                             ibc_plan *plan)
{
    const ibc_team *team = points->team;
    const ibc_execution *execution = &points->execution;
    const ibc_storage *storage = &points->shard->conversion.storage;
    ibc_workload workload = {.storage = storage,
                             .kernel = ibc_execution_kernel(execution),
                             .allowed = ibc_filters_allowed(team, execution, storage),
                             .queues_pairs = execution->queues_pairs,
                             .points = point_count,
                             .k = k,
                             .basis_bytes = execution->memory_bytes / 8};
    allow_for_blocks(points, seekers, &workload);
    ibc_status status = ibc_sample_gather(points, &workload.sample);
    if (status == IBC_OK)
        status = ibc_plan_choose(plan, &workload);
    ibc_sample_release(&workload.sample);
    if (status == IBC_OK)
        warn_of_slow_blas(team, plan);
    return status;
}

ibc_job ibc_job_of(const ibc_points *points, const ibc_plan *plan, const ibc_goal *goal)
{
    const ibc_source *source = points->source;
    const ibc_execution *execution = &points->execution;
    int64_t largest[] = {points->own_rows, execution->threads, points->own_points};
    ibc_reduce_integers(points->team, largest, IBC_COUNT_OF(largest), IBC_GREATEST);
    int64_t block_rows = execution->block_rows > 0 ? execution->block_rows : INT64_MAX;
    return (ibc_job){.name = source->name,
                     .plan = plan,
                     .goal = goal,
                     .points = points->distinct_rows,
                     .shard_points = largest[2],
                     .shard_rows = largest[0],
                     .can_fetch = ibc_can_fetch(source, points->team->size),
                     .ranks = points->team->size,
                     .threads = (int)largest[1],
                     .budget_bytes = execution->memory_bytes,
                     .most_block_rows = ibc_min(block_rows, IBC_MAX_BLOCK_ROWS)};
}

ibc_status ibc_lay_out_together(const ibc_team *team, const ibc_job *job, ibc_layout *layout)
{
    if (team->rank == 0)
        *layout = job->plan->filter->driver->lay_out(job);
    ibc_team_broadcast(team, layout, sizeof *layout, 0);
    return ibc_layout_check(job, layout);
}

void ibc_describe_search(const ibc_plan *plan, const ibc_layout *layout, int threads,
                         ibc_record *notes)
{
    ibc_record_set_integer(notes, "threads", threads);
    ibc_plan_describe(plan, notes);
    ibc_record_set_text(notes, "blas_core", ibc_blas_core());
    ibc_record_set_integer(notes, "cells_per_rank", layout->cells);
    ibc_record_set_integer(notes, "hubs", layout->hubs);
    ibc_record_set_integer(notes, "blocks_per_rank", layout->blocks);
    ibc_record_set_integer(notes, "blocks_in_memory", layout->value_slots);
    ibc_record_set_integer(notes, "block_rows", layout->block_rows);
}
