#include "search/checkpoint/snapshot.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/status.h"
#include "dataset/digest.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

static int64_t list_bytes(const ibc_snapshots *snapshots)
{
    return ibc_goal_list_length(snapshots->name.goal) * (int64_t)sizeof(ibc_list_entry);
}

/* Takes this rank's rows from the parts that have any. It closes the index if one is damaged. */
static ibc_status read_parts(ibc_snapshots *snapshots)
{
    const ibc_points *points = snapshots->points;
    ibc_snapshot_index *x = &snapshots->found;
    int64_t bytes = list_bytes(snapshots);
    snapshots->found_sections = ibc_allocate(points->own_rows, sizeof(int32_t));
    snapshots->found_lists = ibc_allocate_bulk(points->own_rows * bytes, 1);
    if (!snapshots->found_sections || !snapshots->found_lists)
        return IBC_ERROR_MEMORY;
    for (int64_t part = 0; x->file.data && part < x->header.parts; part++) {
        int64_t start = x->starts[part], rows = x->starts[part + 1] - start;
        int64_t first = ibc_max(start, points->first_row), own = first - points->first_row;
        int64_t count = ibc_min(start + rows - first, points->own_rows - own);
        if (count <= 0)
            continue;
        char *path = ibc_snapshot_part_path(&snapshots->name, x->header.generation, part);
        if (!path)
            return IBC_ERROR_MEMORY;
        ibc_checksummed file = ibc_checksummed_open(path);
        free(path);
        if (file.data && file.checksum == x->checksums[part]) {
            memcpy(snapshots->found_sections + own, file.data + (first - start) * sizeof(int32_t),
                   (size_t)count * sizeof(int32_t));
            memcpy((char *)snapshots->found_lists + own * bytes,
                   file.data + rows * sizeof(int32_t) + (first - start) * bytes,
                   (size_t)(count * bytes));
        } else {
            ibc_checksummed_close(&x->file);
        }
        ibc_checksummed_close(&file);
    }
    return IBC_OK;
}

static void drop_found(ibc_snapshots *snapshots)
{
    ibc_checksummed_close(&snapshots->found.file);
    free(snapshots->found_sections);
    free(snapshots->found_lists);
    snapshots->found_sections = NULL;
    snapshots->found_lists = NULL;
}

/* A snapshot is used only if every rank finds it sound. */
static void judge(ibc_snapshots *snapshots)
{
    const ibc_team *team = snapshots->points->team;
    const ibc_checksummed *index = &snapshots->found.file;
    if (ibc_reduce_integer(team, index->data != NULL, IBC_LEAST))
        return;
    drop_found(snapshots);
    if (!ibc_reduce_integer(team, index->is_missing, IBC_LEAST))
        ibc_team_notice(team,
                        "warning: the checkpoint in %s is damaged or incomplete, so it is not used "
                        "and the search starts afresh",
                        snapshots->name.directory);
}

ibc_status ibc_snapshots_open(const ibc_points *points, const ibc_goal *goal,
                              ibc_snapshots *snapshots)
{
    *snapshots = (ibc_snapshots){points, .name = {points->execution.checkpoint_directory,
                                                  points->digest, points->distinct_rows, 0, goal}};
    if (!snapshots->name.directory)
        return IBC_OK;
    ibc_run_hash hash = {0};
    if (goal->anchors)
        IBC_TRY(ibc_hash_across_ranks(points->team, goal->anchors, points->own_rows, 0, &hash));
    snapshots->name.anchors_hash = hash.of_64_bits;
    ibc_status status = ibc_snapshot_index_read(&snapshots->name, &snapshots->found);
    if (status == IBC_OK && snapshots->found.file.data)
        status = read_parts(snapshots);
    IBC_TRY(ibc_agree(points->team, status));
    judge(snapshots);
    return IBC_OK;
}

static int64_t block_start(const ibc_snapshots *snapshots, int64_t block)
{
    return ibc_part_start(snapshots->partition->own.count, block, snapshots->layout->blocks);
}

/* Cuts a block into sections in the order of its points' earlier ones, which keeps together the
 * points that have been searched in the same others. `keys` has room for the block. */
static void cut_block(ibc_snapshots *snapshots, int64_t block, uint64_t *keys,
                      ibc_section_origin *origins)
{
    const int64_t *gaps = snapshots->partition->own.repeat_gaps;
    int64_t first = block_start(snapshots, block), count = 0;
    for (int64_t slot = first; slot < block_start(snapshots, block + 1); slot++)
        if (!gaps || gaps[slot] == 0)
            keys[count++] = (uint64_t)snapshots->found_sections[slot] << 32 | (slot - first);
    ibc_sort_keys(keys, count);
    for (int64_t at = 0; at < count; at++) {
        int64_t section = at / snapshots->layout->section_rows, earlier = (int64_t)(keys[at] >> 32);
        snapshots->sections[first + (uint32_t)keys[at]] = (int32_t)section;
        if (origins[section].points++ == 0)
            origins[section].first = earlier;
        origins[section].end = earlier + 1;
    }
}

static ibc_status inherit(ibc_snapshots *snapshots)
{
    const ibc_team *team = snapshots->points->team;
    const ibc_layout *layout = snapshots->layout;
    int64_t own = layout->blocks * layout->sections, all = own * team->size;
    uint64_t *keys = ibc_allocate(layout->block_rows, sizeof *keys);
    ibc_section_origin *origins = ibc_allocate(all + own, sizeof *origins);
    ibc_status status =
        ibc_agree(team, keys && origins ? ibc_done_pairs_allocate(&snapshots->inherited, all)
                                        : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        for (int64_t block = 0; block < layout->blocks; block++)
            cut_block(snapshots, block, keys, origins + all + block * layout->sections);
        ibc_team_gather_all(team, origins + all, (int)(own * sizeof *origins), origins);
        status =
            ibc_agree(team, ibc_done_pairs_inherit(&snapshots->inherited, &snapshots->found.done,
                                                   origins, &snapshots->resumed_share));
    }
    if (status == IBC_OK)
        memcpy(snapshots->done.bits, snapshots->inherited.bits, (size_t)ibc_done_pairs_bytes(all));
    free(keys);
    free(origins);
    return status;
}

ibc_status ibc_snapshots_resume(ibc_snapshots *snapshots, const ibc_partition *partition,
                                const ibc_layout *layout, ibc_nearest *nearest,
                                ibc_list_entry **lists)
{
    const ibc_team *team = snapshots->points->team;
    const ibc_goal *goal = nearest->goal;
    if (!snapshots->name.directory)
        return IBC_OK;
    snapshots->partition = partition;
    snapshots->layout = layout;
    snapshots->sections = ibc_allocate(partition->own.count, sizeof *snapshots->sections);
    int64_t sections = ibc_section_number(layout, team->size, 0, 0);
    IBC_TRY(ibc_agree(team, snapshots->sections
                                ? ibc_done_pairs_allocate(&snapshots->done, sections)
                                : IBC_ERROR_MEMORY));
    if (!snapshots->found_lists)
        return IBC_OK;
    IBC_TRY(
        ibc_partition_take_out(partition, (void **)&snapshots->found_sections, sizeof(int32_t)));
    IBC_TRY(
        ibc_partition_take_out(partition, (void **)&snapshots->found_lists, list_bytes(snapshots)));
    IBC_TRY(inherit(snapshots));
    snapshots->generation = snapshots->found.header.generation;
    ibc_merge_pairs(nearest, snapshots->found.pairs);
    for (int64_t i = 0; i < ibc_goal_class_cells(goal); i++)
        nearest->class_squares[i] = snapshots->found.class_squares[i];
    ibc_refresh_class_reaches(nearest);
    memcpy(nearest->long_lists, snapshots->found.long_lists,
           (size_t)(goal->long_count * goal->long_k) * sizeof *nearest->long_lists);
    *lists = snapshots->found_lists;
    snapshots->found_lists = NULL;
    drop_found(snapshots);
    ibc_team_notice(team, "resuming from the checkpoint in %s, with %.0f%% of the search done",
                    snapshots->name.directory, 100 * snapshots->resumed_share);
    return IBC_OK;
}

/* Writes this rank's part, from items that are by slot. */
static ibc_status write_part(const ibc_snapshots *snapshots, const int32_t *sections,
                             const ibc_list_entry *lists, uint64_t *checksum)
{
    const ibc_points *points = snapshots->points;
    ibc_file_part spans[] = {{sections, sizeof *sections}, {lists, list_bytes(snapshots)}};
    void *by_row[IBC_COUNT_OF(spans)] = {0};
    ibc_status status = IBC_OK;
    for (int i = 0; status == IBC_OK && i < IBC_COUNT_OF(spans); i++) {
        status = ibc_partition_copy_home(snapshots->partition, spans[i].data, spans[i].bytes,
                                         &by_row[i]);
        spans[i] = (ibc_file_part){by_row[i] ? by_row[i] : spans[i].data,
                                   points->own_rows * spans[i].bytes};
    }
    char *path =
        ibc_snapshot_part_path(&snapshots->name, snapshots->generation + 1, points->team->rank);
    if (status == IBC_OK)
        status = path ? ibc_checksummed_write(path, spans, IBC_COUNT_OF(spans), checksum)
                      : IBC_ERROR_MEMORY;
    free(path);
    free(by_row[0]);
    free(by_row[1]);
    return ibc_agree(points->team, status);
}

static void merge_marks(const void *from, void *into, int bytes)
{
    for (int i = 0; i < bytes; i++)
        ((uint8_t *)into)[i] |= ((const uint8_t *)from)[i];
}

ibc_status ibc_snapshots_save(ibc_snapshots *snapshots, const ibc_nearest *nearest,
                              const ibc_list_entry *lists)
{
    const ibc_team *team = snapshots->points->team;
    ibc_snapshot_index x = {{snapshots->generation + 1, team->size, snapshots->done.sections},
                            .checksums = ibc_allocate(team->size, sizeof *x.checksums),
                            .starts = snapshots->points->shard_starts,
                            .done = snapshots->done,
                            .pairs = nearest->pairs,
                            .class_squares = nearest->class_squares,
                            .long_lists = nearest->long_lists};
    int32_t *numbers = ibc_allocate(snapshots->partition->own.count, sizeof *numbers);
    for (int64_t block = 0, slot = 0; numbers && block < snapshots->layout->blocks; block++)
        for (int64_t end = block_start(snapshots, block + 1); slot < end; slot++)
            numbers[slot] = (int32_t)ibc_section_number(snapshots->layout, team->rank, block,
                                                        snapshots->sections[slot]);
    uint64_t checksum = 0;
    ibc_status status = ibc_agree(team, x.checksums && numbers ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = write_part(snapshots, numbers, lists, &checksum);
    if (status == IBC_OK) {
        ibc_team_gather_all(team, &checksum, sizeof checksum, x.checksums);
        ibc_reduce_with(team, x.done.bits, (int)ibc_done_pairs_bytes(x.done.sections), merge_marks);
        status = ibc_agree(team, team->rank == 0 ? ibc_snapshot_index_write(&snapshots->name, &x)
                                                 : IBC_OK);
    }
    snapshots->generation += status == IBC_OK;
    snapshots->has_news = false;
    free(numbers);
    free(x.checksums);
    return status;
}

void ibc_snapshots_release(ibc_snapshots *snapshots)
{
    drop_found(snapshots);
    free(snapshots->sections);
    ibc_done_pairs_release(&snapshots->inherited);
    ibc_done_pairs_release(&snapshots->done);
}
