#include "search/checkpoint/snapshot.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/reduce.h"
#include "search/checkpoint/checkpoint.h"
#include "search/checkpoint/checksummed_file.h"
#include "search/ring/closest.h"

#include <inttypes.h>
#include <stdlib.h>
#include <xxhash.h>

/* Part of the name, so that a snapshot in another format is never opened. */
enum { FORMAT_VERSION = 1 };

/* An index is this, the parts' checksums, the pairs done, the closest pairs and the class margins.
 * A part is the lists of as many blocks as a rank had. */
typedef struct {
    int64_t generation, parts, blocks;
} index_header;

typedef struct {
    index_header header;
    uint64_t *checksums;
    ibc_done_pairs done;
    ibc_found_pair *pairs;
    double *class_squares;
} contents;

typedef enum { SOUND, ABSENT, DAMAGED, CONDITIONS } condition;

static void set_name(ibc_snapshots *snapshots)
{
    const ibc_points *points = snapshots->points;
    const ibc_goal *goal = snapshots->nearest->goal;
    uint64_t facts[] = {
        FORMAT_VERSION,
        XXH3_64bits(points->digest, sizeof points->digest),
        goal->anchors ? XXH3_64bits(goal->anchors, (size_t)points->source->rows) : 0,
        (uint64_t)goal->k,
        (uint64_t)goal->closest_pairs,
        goal->other_class,
        goal->class_margins,
    };
    snprintf(snapshots->name, sizeof snapshots->name, IBC_CHECKPOINT_PREFIX "%016" PRIx64,
             XXH3_64bits(facts, sizeof facts));
}

static const char *directory_of(const ibc_snapshots *snapshots)
{
    return snapshots->points->execution.checkpoint_directory;
}

static char *index_path(const ibc_snapshots *snapshots)
{
    return ibc_text_format("%s/%s.index", directory_of(snapshots), snapshots->name);
}

static char *part_path(const ibc_snapshots *snapshots, int64_t generation, int64_t part)
{
    return ibc_text_format("%s/%s.%" PRId64 ".part%" PRId64, directory_of(snapshots),
                           snapshots->name, generation, part);
}

static int64_t list_bytes(const ibc_goal *goal, int64_t rows)
{
    return rows * ibc_goal_list_length(goal) * (int64_t)sizeof(ibc_list_entry);
}

static int64_t class_cells(const ibc_goal *goal)
{
    return goal->class_margins ? (int64_t)goal->classes * goal->classes : 0;
}

enum { INDEX_SPANS = 6 };

static void list_spans(const contents *x, const ibc_goal *goal, ibc_span *spans)
{
    spans[0] = (ibc_span){&x->header, sizeof x->header};
    spans[1] = (ibc_span){x->checksums, x->header.parts * (int64_t)sizeof *x->checksums};
    spans[2] = (ibc_span){x->done.starts, (x->header.blocks + 1) * (int64_t)sizeof(int64_t)};
    spans[3] = (ibc_span){x->done.bits, ibc_done_pairs_bytes(x->header.blocks)};
    spans[4] = (ibc_span){x->pairs, goal->closest_pairs * (int64_t)sizeof *x->pairs};
    spans[5] = (ibc_span){x->class_squares, class_cells(goal) * (int64_t)sizeof(double)};
}

static ibc_status write_index(const ibc_snapshots *snapshots, const contents *x)
{
    ibc_span spans[INDEX_SPANS];
    list_spans(x, snapshots->nearest->goal, spans);
    char *path = index_path(snapshots);
    ibc_status status =
        path ? ibc_checksummed_write(path, spans, INDEX_SPANS, NULL) : IBC_ERROR_MEMORY;
    free(path);
    if (status != IBC_OK)
        return status;
    char index_name[2 * sizeof snapshots->name], parts_name[2 * sizeof snapshots->name];
    snprintf(index_name, sizeof index_name, "%s.index", snapshots->name);
    snprintf(parts_name, sizeof parts_name, "%s.%" PRId64 ".", snapshots->name,
             x->header.generation);
    ibc_checksummed_remove(directory_of(snapshots), snapshots->name,
                           (const char *const[]){index_name, parts_name}, 2);
    return IBC_OK;
}

ibc_status ibc_snapshots_save(ibc_snapshots *snapshots)
{
    const ibc_team *team = snapshots->points->team;
    IBC_TRY(ibc_share_closest(team, snapshots->nearest));
    contents x = {.header = {snapshots->generation + 1, team->size, snapshots->done.blocks},
                  .checksums = ibc_allocate(team->size, sizeof *x.checksums),
                  .done = snapshots->done,
                  .pairs = snapshots->nearest->pairs,
                  .class_squares = snapshots->nearest->class_squares};
    char *path = part_path(snapshots, x.header.generation, team->rank);
    ibc_span lists = {snapshots->lists,
                      list_bytes(snapshots->nearest->goal, snapshots->points->own_rows)};
    uint64_t checksum = 0;
    ibc_status status =
        ibc_agree(team, x.checksums && path ? ibc_checksummed_write(path, &lists, 1, &checksum)
                                            : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        ibc_team_gather_all(team, &checksum, sizeof checksum, x.checksums);
        status = ibc_agree(team, team->rank == 0 ? write_index(snapshots, &x) : IBC_OK);
    }
    if (status == IBC_OK)
        snapshots->generation++;
    free(path);
    free(x.checksums);
    return status;
}

static ibc_status read_index_body(ibc_checksummed_reader *reader, const ibc_goal *goal, contents *x)
{
    const index_header *header = &x->header;
    /* The checksum is checked last, so the counts must first be shown to fit the file. */
    if (!ibc_checksummed_read(reader, &x->header, sizeof x->header) || header->parts < 1 ||
        header->blocks < header->parts || header->blocks > INT32_MAX ||
        ibc_done_pairs_bytes(header->blocks) > reader->remaining_bytes) {
        reader->is_sound = false;
        return IBC_OK;
    }
    x->checksums = ibc_allocate(header->parts, sizeof *x->checksums);
    x->pairs = ibc_allocate(goal->closest_pairs, sizeof *x->pairs);
    x->class_squares = ibc_allocate(class_cells(goal), sizeof *x->class_squares);
    if (!x->checksums || !x->pairs || !x->class_squares)
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_done_pairs_allocate(&x->done, header->blocks));
    ibc_span spans[INDEX_SPANS];
    list_spans(x, goal, spans);
    for (int i = 1; i < INDEX_SPANS; i++)
        ibc_checksummed_read(reader, (void *)spans[i].data, spans[i].bytes);
    return IBC_OK;
}

static ibc_status open_file(ibc_checksummed_reader *reader, char *path)
{
    ibc_status status = path ? ibc_checksummed_open(reader, path) : IBC_ERROR_MEMORY;
    free(path);
    return status;
}

static ibc_status read_part(const ibc_snapshots *snapshots, const contents *x, int64_t part,
                            condition *found)
{
    const ibc_points *points = snapshots->points;
    int64_t blocks = x->header.blocks / x->header.parts;
    int64_t start = x->done.starts[part * blocks], end = x->done.starts[(part + 1) * blocks];
    int64_t first = ibc_max(start, points->first_row);
    int64_t count = ibc_min(end, points->first_row + points->own_rows) - first;
    if (count <= 0)
        return IBC_OK;
    ibc_checksummed_reader reader;
    IBC_TRY(open_file(&reader, part_path(snapshots, x->header.generation, part)));
    ibc_checksummed_read(&reader, NULL, list_bytes(snapshots->nearest->goal, first - start));
    ibc_checksummed_read(&reader,
                         snapshots->lists + (first - points->first_row) *
                                                ibc_goal_list_length(snapshots->nearest->goal),
                         list_bytes(snapshots->nearest->goal, count));
    ibc_checksummed_read(&reader, NULL, list_bytes(snapshots->nearest->goal, end - first - count));
    uint64_t checksum = 0;
    if (!ibc_checksummed_close(&reader, &checksum) || checksum != x->checksums[part])
        *found = DAMAGED;
    return IBC_OK;
}

static ibc_status read_snapshot(const ibc_snapshots *snapshots, contents *x, condition *found)
{
    ibc_checksummed_reader reader;
    IBC_TRY(open_file(&reader, index_path(snapshots)));
    ibc_status status = read_index_body(&reader, snapshots->nearest->goal, x);
    condition unsound = reader.is_missing ? ABSENT : DAMAGED;
    *found = ibc_checksummed_close(&reader, NULL) && x->done.starts ? SOUND : unsound;
    for (int64_t part = 0; status == IBC_OK && *found == SOUND && part < x->header.parts; part++)
        status = read_part(snapshots, x, part, found);
    return status;
}

static void take_up(ibc_snapshots *snapshots, const contents *x)
{
    snapshots->generation = x->header.generation;
    snapshots->resumed_share = ibc_done_pairs_inherit(&snapshots->done, &x->done);
    ibc_merge_pairs(snapshots->nearest, x->pairs);
    for (int64_t i = 0; i < class_cells(snapshots->nearest->goal); i++)
        snapshots->nearest->class_squares[i] = x->class_squares[i];
    ibc_refresh_class_reaches(snapshots->nearest);
    ibc_team_notice(snapshots->points->team,
                    "resuming from the checkpoint in %s, with %.0f%% of the search done",
                    directory_of(snapshots), 100 * snapshots->resumed_share);
}

static ibc_status start_done_pairs(ibc_snapshots *snapshots, const ibc_layout *layout)
{
    int64_t blocks = layout->blocks;
    ibc_done_pairs *done = &snapshots->done;
    IBC_TRY(ibc_done_pairs_allocate(done, blocks * snapshots->points->team->size));
    for (int64_t i = 0; i < done->blocks; i++)
        done->starts[i] = ibc_layout_block_start(layout, snapshots->points->shard_starts,
                                                 (int)(i / blocks), i % blocks);
    done->starts[done->blocks] = snapshots->points->source->rows;
    return IBC_OK;
}

ibc_status ibc_snapshots_resume(ibc_snapshots *snapshots, const ibc_layout *layout)
{
    set_name(snapshots);
    contents x = {0};
    condition found = ABSENT;
    ibc_status status = start_done_pairs(snapshots, layout);
    status = ibc_agree(snapshots->points->team,
                       status == IBC_OK ? read_snapshot(snapshots, &x, &found) : status);
    int64_t is_seen[CONDITIONS] = {0};
    is_seen[found] = 1;
    ibc_reduce_integers(snapshots->points->team, is_seen, CONDITIONS, IBC_GREATEST);
    bool is_damaged = is_seen[DAMAGED] || (is_seen[SOUND] && is_seen[ABSENT]);
    if (status == IBC_OK && found == SOUND && !is_damaged)
        take_up(snapshots, &x);
    else
        ibc_lists_clear(snapshots->lists, snapshots->points->own_rows *
                                              ibc_goal_list_length(snapshots->nearest->goal));
    if (status == IBC_OK && is_damaged)
        ibc_team_notice(snapshots->points->team,
                        "warning: the checkpoint in %s is damaged or incomplete, so it is not used "
                        "and the search starts afresh",
                        directory_of(snapshots));
    free(x.checksums);
    free(x.pairs);
    free(x.class_squares);
    ibc_done_pairs_release(&x.done);
    return status;
}

void ibc_snapshots_release(ibc_snapshots *snapshots)
{
    ibc_done_pairs_release(&snapshots->done);
}
