#include "search/checkpoint/snapshot_index.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/points.h"
#include "search/checkpoint/checkpoint.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

enum { SPANS = 7, STEM_BYTES = 48 };

/* All the files of one search start with this. */
static void write_stem(const ibc_snapshot_name *name, char stem[STEM_BYTES])
{
    const ibc_goal *goal = name->goal;
    uint64_t facts[] = {
        XXH3_64bits(IBC_VERSION_TEXT, sizeof IBC_VERSION_TEXT),
        (uint64_t)goal->lowest_others,
        XXH3_64bits_withSeed(&goal->radius, sizeof goal->radius, goal->only_with_anchors),
        goal->targets
            ? XXH3_64bits_withSeed(&goal->targets->tolerance, sizeof(double), goal->targets->digest)
            : 0,
        XXH3_64bits(name->digest, IBC_DIGEST_BYTES),
        (uint64_t)name->points,
        name->anchors_hash,
        (uint64_t)goal->k,
        (uint64_t)goal->closest_pairs,
        (uint64_t)goal->other_class,
        goal->class_margins,
        XXH3_64bits_withSeed(goal->long_rows, (size_t)goal->long_count * sizeof(int64_t),
                             (uint64_t)goal->long_k),
    };
    snprintf(stem, STEM_BYTES, IBC_CHECKPOINT_PREFIX "%016" PRIx64,
             XXH3_64bits(facts, sizeof facts));
}

static char *index_path(const ibc_snapshot_name *name)
{
    char stem[STEM_BYTES];
    write_stem(name, stem);
    return ibc_text_format("%s/%s.index", name->directory, stem);
}

char *ibc_snapshot_part_path(const ibc_snapshot_name *name, int64_t generation, int64_t part)
{
    char stem[STEM_BYTES];
    write_stem(name, stem);
    return ibc_text_format("%s/%s.%" PRId64 ".part%" PRId64, name->directory, stem, generation,
                           part);
}

static void list_spans(const ibc_snapshot_name *name, const ibc_snapshot_index *x,
                       ibc_file_part *spans)
{
    spans[0] = (ibc_file_part){&x->header, sizeof x->header};
    spans[1] = (ibc_file_part){x->checksums, x->header.parts * (int64_t)sizeof *x->checksums};
    spans[2] = (ibc_file_part){x->starts, (x->header.parts + 1) * (int64_t)sizeof(int64_t)};
    spans[3] = (ibc_file_part){x->done.bits, ibc_done_pairs_bytes(x->header.sections)};
    spans[4] = (ibc_file_part){x->pairs, name->goal->closest_pairs * (int64_t)sizeof *x->pairs};
    spans[5] = (ibc_file_part){x->class_squares,
                               ibc_goal_class_cells(name->goal) * (int64_t)sizeof(double)};
    spans[6] = (ibc_file_part){x->long_lists, name->goal->long_count * name->goal->long_k *
                                                  (int64_t)sizeof *x->long_lists};
}

ibc_status ibc_snapshot_index_write(const ibc_snapshot_name *name, const ibc_snapshot_index *index)
{
    ibc_file_part spans[SPANS];
    list_spans(name, index, spans);
    char *path = index_path(name);
    ibc_status status = path ? ibc_checksummed_write(path, spans, SPANS, NULL) : IBC_ERROR_MEMORY;
    free(path);
    IBC_TRY(status);
    char stem[STEM_BYTES], index_name[2 * STEM_BYTES], parts_name[2 * STEM_BYTES];
    write_stem(name, stem);
    snprintf(index_name, sizeof index_name, "%s.index", stem);
    snprintf(parts_name, sizeof parts_name, "%s.%" PRId64 ".", stem, index->header.generation);
    ibc_checksummed_remove(name->directory, stem, (const char *const[]){index_name, parts_name}, 2);
    return IBC_OK;
}

/* The name covers the version and the goal, so a file with the right checksum has these arrays. */
ibc_status ibc_snapshot_index_read(const ibc_snapshot_name *name, ibc_snapshot_index *index)
{
    char *path = index_path(name);
    if (!path)
        return IBC_ERROR_MEMORY;
    index->file = ibc_checksummed_open(path);
    free(path);
    if (!index->file.data)
        return IBC_OK;
    memcpy(&index->header, index->file.data, sizeof index->header);
    ibc_file_part spans[SPANS];
    list_spans(name, index, spans);
    void *at[SPANS + 1] = {(void *)index->file.data};
    for (int i = 0; i < SPANS; i++)
        at[i + 1] = (char *)at[i] + spans[i].bytes;
    *index = (ibc_snapshot_index){index->header, at[1], at[2], {index->header.sections, at[3]},
                                  at[4],         at[5], at[6], index->file};
    if (at[SPANS] != index->file.data + index->file.bytes)
        ibc_checksummed_close(&index->file);
    return IBC_OK;
}
