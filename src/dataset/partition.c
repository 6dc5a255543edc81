#include "dataset/partition.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/shard.h"

#include <stdlib.h>
#include <string.h>

ibc_status ibc_partition_keep(const ibc_points *points, const uint8_t *anchors,
                              ibc_partition *partition)
{
    int entries = points->team->size + 1;
    *partition =
        (ibc_partition){.points = points,
                        .starts = ibc_allocate(entries, sizeof *partition->starts),
                        .own = {points->own_rows, NULL, points->first_row, points->repeat_gaps,
                                ibc_own_labels(points), .anchors = anchors},
                        .values = points->shard->resident};
    if (!partition->starts)
        return IBC_ERROR_MEMORY;
    memcpy(partition->starts, points->shard_starts, (size_t)entries * sizeof *partition->starts);
    return IBC_OK;
}

int64_t ibc_moved_start(const ibc_points *points, int rank)
{
    return ibc_part_start(points->distinct_rows, rank, points->team->size);
}

/* Sets *items, which the partition then owns, to the moved points' entries of `held`. */
static ibc_status bring(const ibc_partition *partition, const void *held, int64_t bytes,
                        void **items)
{
    *items = ibc_allocate_bulk(partition->own.count * bytes + IBC_OVERREAD_BYTES, 1);
    IBC_TRY(ibc_agree(partition->points->team, *items ? IBC_OK : IBC_ERROR_MEMORY));
    return ibc_route_fetch(&partition->homeward, held, bytes, *items);
}

ibc_status ibc_partition_move(const ibc_points *points, const uint8_t *anchors, int64_t *rows,
                              ibc_partition *partition)
{
    const ibc_team *team = points->team;
    ibc_row_set *own = &partition->own;
    *partition = (ibc_partition){.points = points,
                                 .starts = ibc_allocate(team->size + 1, sizeof *partition->starts),
                                 .own.rows = rows};
    IBC_TRY(ibc_agree(team, partition->starts ? ibc_shard_hold(points) : IBC_ERROR_MEMORY));
    for (int rank = 0; rank <= team->size; rank++)
        partition->starts[rank] = ibc_moved_start(points, rank);
    own->count = partition->starts[team->rank + 1] - partition->starts[team->rank];
    IBC_TRY(
        ibc_route_to_entries(team, points->shard_starts, rows, own->count, &partition->homeward));
    if (ibc_own_labels(points))
        IBC_TRY(
            bring(partition, ibc_own_labels(points), sizeof *own->labels, (void **)&own->labels));
    if (anchors)
        IBC_TRY(bring(partition, anchors, sizeof *anchors, (void **)&own->anchors));
    return bring(partition, points->shard->resident, points->shard->conversion.storage.row_bytes,
                 (void **)&partition->values);
}

ibc_status ibc_partition_add_targets(ibc_partition *partition, const ibc_targets *targets)
{
    ibc_row_set *own = &partition->own;
    if (!targets)
        return IBC_OK;
    own->target_width = targets->width;
    if (own->rows)
        return bring(partition, targets->own, targets->width * (int64_t)sizeof *own->targets,
                     (void **)&own->targets);
    own->targets = targets->own;
    return IBC_OK;
}

ibc_status ibc_partition_bring_home(ibc_partition *partition, void **items, int64_t item_bytes)
{
    const ibc_points *points = partition->points;
    free(partition->values);
    partition->values = NULL;
    void *home = ibc_allocate_bulk(points->own_rows * item_bytes, 1);
    ibc_status status = ibc_agree(points->team, home ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_route_send(&partition->homeward, *items, item_bytes, home);
    free(*items);
    *items = home;
    return status;
}

void ibc_partition_release(ibc_partition *partition)
{
    if (partition->own.rows) {
        free((void *)partition->own.rows);
        free((void *)partition->own.labels);
        free((void *)partition->own.anchors);
        free((void *)partition->own.targets);
        free(partition->values);
    }
    free(partition->starts);
    ibc_route_release(&partition->homeward);
    *partition = (ibc_partition){0};
}
