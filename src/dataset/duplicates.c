/* Each rank first finds the repeats among its own rows. It then sends the first rows with each hash
 * to the rank that owns that hash, which finds the repeats among those in the same way. So a row
 * that occurs a million times travels only twice from each rank. */
#include "dataset/duplicates.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/conflicts.h"
#include "parallel/reduce.h"
#include "parallel/route.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

enum { PREFETCH_ROWS = 16 };

/* Items in the order of their rows, and for each what is known of it as of a row: see ibc_points.
 */
typedef struct {
    int64_t count;
    const ibc_hash *hashes;
    int64_t *gaps;
    uint8_t *copies;
} hashed_items;

/* `kept` of the equal items stay points. `earlier` is NULL if that is one, and otherwise gets how
 * many equal items precede each. */
static ibc_status find_repeats(const hashed_items *items, int64_t kept, int64_t *earlier)
{
    const ibc_hash *hashes = items->hashes;
    uint64_t slots = (uint64_t)(items->count + items->count / 2 + 1);
    int64_t *table = ibc_allocate((int64_t)slots, sizeof *table); /* the last point plus 1, or 0 */
    if (!table)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < items->count; i++) {
        __builtin_prefetch(
            &table[hashes[ibc_min(i + PREFETCH_ROWS, items->count - 1)].low % slots]);
        uint64_t slot = hashes[i].low % slots;
        while (table[slot] && (hashes[table[slot] - 1].low != hashes[i].low ||
                               hashes[table[slot] - 1].high != hashes[i].high))
            slot = slot + 1 == slots ? 0 : slot + 1;
        int64_t point = table[slot] - 1;
        if (point < 0 || (earlier && earlier[point] + 1 < kept)) {
            table[slot] = i + 1;
            if (point >= 0)
                earlier[i] = earlier[point] + 1;
            continue;
        }
        items->gaps[i] = i - point;
        items->copies[i] = items->copies[point] == IBC_ALONE ? IBC_FIRST_REPEAT : IBC_LATER_REPEAT;
        items->copies[point] = IBC_REPEATED;
    }
    free(table);
    return IBC_OK;
}

static ibc_status mark_repeats(const hashed_items *items, int64_t kept)
{
    int64_t *earlier = kept > 1 ? ibc_allocate(items->count, sizeof *earlier) : NULL;
    ibc_status status =
        earlier || kept <= 1 ? find_repeats(items, kept, earlier) : IBC_ERROR_MEMORY;
    free(earlier);
    return status;
}

/* A row's number, which comes back as its gap and its kind of copy. */
enum { COPY_BITS = 2 };

static ibc_status answer_arrivals(const ibc_hash *hashes, int64_t *rows, int64_t count,
                                  int64_t kept)
{
    hashed_items items = {count, hashes, ibc_allocate(count, sizeof *items.gaps),
                          ibc_allocate(count, sizeof *items.copies)};
    ibc_status status = items.gaps && items.copies ? mark_repeats(&items, kept) : IBC_ERROR_MEMORY;
    for (int64_t i = count - 1; status == IBC_OK && i >= 0; i--)
        rows[i] = (rows[i] - rows[i - items.gaps[i]]) << COPY_BITS | items.copies[i];
    free(items.gaps);
    free(items.copies);
    return status;
}

static ibc_status ask_owners(const ibc_route *route, const ibc_hash *hashes, int64_t *rows,
                             int64_t kept)
{
    ibc_hash *their_hashes = ibc_allocate_bulk(route->arrivals, sizeof *their_hashes);
    int64_t *their_rows = ibc_allocate_bulk(route->arrivals, sizeof *their_rows);
    ibc_status status =
        ibc_agree(route->team, their_hashes && their_rows ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_route_send(route, hashes, sizeof *hashes, their_hashes);
    if (status == IBC_OK)
        status = ibc_route_send(route, rows, sizeof *rows, their_rows);
    if (status == IBC_OK)
        status = ibc_agree(route->team,
                           answer_arrivals(their_hashes, their_rows, route->arrivals, kept));
    if (status == IBC_OK)
        status = ibc_route_fetch(route, their_rows, sizeof *rows, rows);
    free(their_hashes);
    free(their_rows);
    return status;
}

static void take_answers(ibc_points *points, const int64_t *answers)
{
    for (int64_t own = 0; own < points->own_rows; own++) {
        int64_t gap = points->repeat_gaps[own];
        if (points->copies[own] == IBC_LATER_REPEAT) {
            points->repeat_gaps[own] += points->repeat_gaps[own - gap];
        } else if (*answers++ != IBC_ALONE) {
            points->repeat_gaps[own] = answers[-1] >> COPY_BITS;
            points->copies[own] = (uint8_t)(answers[-1] % (1 << COPY_BITS));
        }
    }
}

static ibc_status match_across_ranks(ibc_points *points, ibc_hash *hashes, int64_t kept)
{
    const ibc_team *team = points->team;
    int64_t *rows = ibc_allocate_bulk(points->own_rows, sizeof *rows), count = 0;
    int *owners = rows ? ibc_allocate_bulk(points->own_rows, sizeof *owners) : NULL;
    for (int64_t own = 0; owners && own < points->own_rows; own++) {
        if (points->copies[own] == IBC_LATER_REPEAT)
            continue;
        hashes[count] = hashes[own];
        owners[count] = (int)((hashes[own].high >> 32) * (uint64_t)team->size >> 32);
        rows[count++] = points->first_row + own;
    }
    ibc_route route;
    ibc_status status = ibc_route_to_ranks(team, owners, count, &route);
    free(owners);
    if (status == IBC_OK)
        status = ask_owners(&route, hashes, rows, kept);
    if (status == IBC_OK)
        take_answers(points, rows);
    ibc_route_release(&route);
    free(rows);
    return status;
}

static ibc_status set_digest(ibc_points *points, const ibc_hash *hashes)
{
    const int32_t *labels = ibc_own_labels(points);
    ibc_run_hash of_rows, of_labels;
    IBC_TRY(ibc_hash_across_ranks(points->team, hashes, points->own_rows * (int64_t)sizeof *hashes,
                                  points->source->element, &of_rows));
    IBC_TRY(ibc_hash_across_ranks(points->team, labels,
                                  labels ? points->own_rows * (int64_t)sizeof *labels : 0, 0,
                                  &of_labels));
    const ibc_hash parts[] = {of_rows.of_128_bits, of_labels.of_128_bits};
    XXH128_hash_t digest = XXH3_128bits(parts, sizeof parts);
    snprintf(points->digest, sizeof points->digest, "%016" PRIx64 "%016" PRIx64, digest.high64,
             digest.low64);
    return IBC_OK;
}

ibc_status ibc_find_duplicates(ibc_points *points, ibc_hash *hashes)
{
    const ibc_team *team = points->team;
    const ibc_source *source = points->source;
    IBC_TRY(set_digest(points, hashes));
    const int32_t *labels = ibc_own_labels(points);
    for (int64_t own = 0; source->splits_by_label && labels && own < points->own_rows; own++)
        hashes[own].low += (uint64_t)labels[own] * 0x9E3779B97F4A7C15U;
    points->repeat_gaps = ibc_allocate(points->own_rows, sizeof *points->repeat_gaps);
    points->copies = ibc_allocate(points->own_rows, sizeof *points->copies);
    hashed_items own = {points->own_rows, hashes, points->repeat_gaps, points->copies};
    IBC_TRY(ibc_agree(team, own.gaps && own.copies ? mark_repeats(&own, source->kept_copies)
                                                   : IBC_ERROR_MEMORY));
    if (team->size > 1)
        IBC_TRY(match_across_ranks(points, hashes, source->kept_copies));
    for (int64_t i = 0; i < points->own_rows; i++)
        points->own_points += points->repeat_gaps[i] == 0;
    points->distinct_rows = ibc_reduce_integer(team, points->own_points, IBC_SUM);
    return ibc_find_conflicts(points);
}
