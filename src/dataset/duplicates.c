/* Equal rows, found across ranks by their 128-bit hashes. */
#include "dataset/shard.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

enum { PREFETCH_ROWS = 16 };

typedef struct {
    int64_t point, label, row;
} labelled_row;

static ibc_status find_points(ibc_points *points, const ibc_hash *hashes)
{
    int64_t rows = points->source->rows;
    uint64_t slots = (uint64_t)(rows + rows / 2 + 1);
    int64_t *table = ibc_allocate((int64_t)slots, sizeof *table); /* a row plus 1, or 0 */
    points->repeat_gaps = ibc_allocate(rows, sizeof *points->repeat_gaps);
    for (int64_t row = 0; table && points->repeat_gaps && row < rows; row++) {
        __builtin_prefetch(&table[hashes[ibc_min(row + PREFETCH_ROWS, rows - 1)].low % slots]);
        uint64_t slot = hashes[row].low % slots;
        while (table[slot] && (hashes[table[slot] - 1].low != hashes[row].low ||
                               hashes[table[slot] - 1].high != hashes[row].high))
            slot = slot + 1 == slots ? 0 : slot + 1;
        if (!table[slot]) {
            table[slot] = row + 1;
            points->distinct_rows++;
        } else {
            points->repeat_gaps[row] = row - (table[slot] - 1);
        }
    }
    ibc_status status = table && points->repeat_gaps ? IBC_OK : IBC_ERROR_MEMORY;
    free(table);
    return status;
}

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_point_label_row(const void *first, const void *second)
{
    const labelled_row *a = first, *b = second;
    if (a->point != b->point)
        return compare(a->point, b->point);
    return a->label != b->label ? compare(a->label, b->label) : compare(a->row, b->row);
}

static int by_point_row(const void *first, const void *second)
{
    const ibc_membership *a = first, *b = second;
    return a->point != b->point ? compare(a->point, b->point) : compare(a->row, b->row);
}

/* The rows whose label is not their point's own. Only counts them if `strays` is NULL. */
static int64_t list_strays(const ibc_points *points, labelled_row *strays)
{
    const int32_t *labels = points->source->labels.codes;
    int64_t count = 0;
    for (int64_t row = 0; labels && row < points->source->rows; row++) {
        if (labels[row] == labels[ibc_point_of(points, row)])
            continue;
        if (strays)
            strays[count] = (labelled_row){ibc_point_of(points, row), labels[row], row};
        count++;
    }
    return count;
}

static void list_conflicts(ibc_points *points, labelled_row *strays, int64_t count)
{
    ibc_membership *memberships = points->shard->memberships;
    int64_t used = 0;
    qsort(strays, (size_t)count, sizeof *strays, by_point_label_row);
    for (int64_t i = 0; i < count; i++) {
        bool new_point = i == 0 || strays[i].point != strays[i - 1].point;
        if (new_point)
            memberships[used++] = (ibc_membership){strays[i].point, strays[i].point};
        if (new_point || strays[i].label != strays[i - 1].label)
            memberships[used++] = (ibc_membership){strays[i].point, strays[i].row};
    }
    qsort(memberships, (size_t)used, sizeof *memberships, by_point_row);
    points->shard->membership_count = used;
    for (int64_t i = 0; i + 1 < used; i++)
        if (memberships[i].row == memberships[i].point) {
            points->conflicts[points->conflicting_points][0] = memberships[i].row;
            points->conflicts[points->conflicting_points++][1] = memberships[i + 1].row;
        }
}

static ibc_status find_conflicts(ibc_points *points)
{
    int64_t count = list_strays(points, NULL);
    labelled_row *strays = ibc_allocate(count, sizeof *strays);
    points->shard->memberships = ibc_allocate(2 * count, sizeof(ibc_membership));
    points->conflicts = ibc_allocate(count, sizeof *points->conflicts);
    bool allocated = strays && points->shard->memberships && points->conflicts;
    if (allocated)
        list_conflicts(points, strays, list_strays(points, strays));
    free(strays);
    return allocated ? IBC_OK : IBC_ERROR_MEMORY;
}

static void set_digest(ibc_points *points, const ibc_hash *hashes)
{
    const ibc_source *source = points->source;
    size_t rows = (size_t)source->rows;
    XXH128_hash_t parts[] = {
        XXH3_128bits_withSeed(hashes, rows * sizeof *hashes, source->element),
        XXH3_128bits(source->labels.codes, source->labels.codes ? rows * sizeof(int32_t) : 0)};
    XXH128_hash_t digest = XXH3_128bits(parts, sizeof parts);
    snprintf(points->digest, sizeof points->digest, "%016" PRIx64 "%016" PRIx64, digest.high64,
             digest.low64);
}

ibc_status ibc_find_duplicates(ibc_points *points, ibc_hash *hashes)
{
    const int64_t *starts = points->shard_starts;
    for (int rank = 0; rank < points->team->size; rank++)
        ibc_team_broadcast(points->team, hashes + starts[rank],
                           (starts[rank + 1] - starts[rank]) * (int64_t)sizeof *hashes, rank);
    set_digest(points, hashes);
    ibc_status status = find_points(points, hashes);
    return ibc_agree(points->team, status == IBC_OK ? find_conflicts(points) : status);
}
