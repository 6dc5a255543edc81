/* Single rows from wherever they are held: gathered on rank 0, or measured in given pairs. */
#include "dataset/shard.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/status.h"
#include "parallel/route.h"
#include "parallel/transfer.h"
#include "source/view.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 1 << 20 };

static ibc_status read_values(const ibc_points *points, int64_t row, double *values)
{
    const ibc_shard *shard = points->shard;
    if (shard->resident) {
        int64_t at = (row - points->first_row) * shard->conversion.storage.row_bytes;
        ibc_convert_from_stored(&shard->conversion, shard->routines, shard->resident + at, values);
        return IBC_OK;
    }
    return ibc_source_read_doubles(points->source, row, 1, values);
}

/* A key holds a row, and below it the row's place in the list. */
enum { PLACE_BITS = 64 - IBC_ROW_BITS, MOST_KEYS = 1 << PLACE_BITS };

/* A rank's rows travel together. A rank that fails to read still sends, so that nobody waits. */
static ibc_status pass_rows(const ibc_points *points, const uint64_t *keys, int64_t count,
                            int64_t batch_rows, double *batch, double *out)
{
    const ibc_team *team = points->team;
    const int64_t *starts = points->shard_starts;
    int64_t features = points->source->features, bytes = features * (int64_t)sizeof *out;
    ibc_status status = IBC_OK;
    for (int64_t first = 0, end = 1; first < count; first = end++) {
        int owner = ibc_run_holding(starts, team->size, (int64_t)(keys[first] >> PLACE_BITS));
        while (end < ibc_min(count, first + batch_rows) &&
               (int64_t)(keys[end] >> PLACE_BITS) < starts[owner + 1])
            end++;
        for (int64_t i = first; owner == team->rank && status == IBC_OK && i < end; i++)
            status = read_values(points, (int64_t)(keys[i] >> PLACE_BITS),
                                 batch + (i - first) * features);
        if (owner != 0 && team->rank == owner)
            ibc_send(team, batch, (end - first) * bytes, 0, IBC_TAG_ROWS);
        if (owner != 0 && team->rank == 0)
            ibc_receive(team, batch, (end - first) * bytes, owner, IBC_TAG_ROWS);
        for (int64_t i = first; out && i < end; i++)
            memcpy(out + keys[i] % MOST_KEYS * features, batch + (i - first) * features,
                   (size_t)bytes);
    }
    return status;
}

/* The rows are read in order, so that a file's chunks are each unpacked once. */
ibc_status ibc_points_gather(const ibc_points *points, const int64_t *rows, int64_t count,
                             double *out)
{
    const ibc_team *team = points->team;
    int64_t features = points->source->features;
    int64_t batch_rows = ibc_divide_up(BATCH_BYTES, features * (int64_t)sizeof *out);
    double *batch = ibc_allocate_bulk(batch_rows * features, sizeof *batch);
    uint64_t *keys = ibc_allocate_bulk(ibc_min(count, MOST_KEYS), sizeof *keys);
    ibc_status status = ibc_agree(team, batch && keys ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t first = 0; status == IBC_OK && first < count; first += MOST_KEYS) {
        int64_t length = ibc_min(count - first, MOST_KEYS);
        for (int64_t i = 0; i < length; i++)
            keys[i] = (uint64_t)rows[first + i] << PLACE_BITS | (uint64_t)i;
        ibc_sort_keys(keys, length);
        status = ibc_agree(team, pass_rows(points, keys, length, batch_rows, batch,
                                           team->rank == 0 ? out + first * features : NULL));
    }
    free(batch);
    free(keys);
    return status;
}

typedef struct {
    const ibc_points *points;
    const int64_t (*pairs)[2];
    int64_t count;
    double *distances;
    int (*owners)[2];
    int64_t row_bytes, batch_rows;
    uint8_t *outgoing, *incoming, *own_row;
    ibc_status status;
} pairing;

/* The next pair from `at` on whose rows the two ranks hold; `count` if there is none. */
static int64_t next_pair(const pairing *p, int64_t at, int first_owner, int second_owner)
{
    while (at < p->count && (p->owners[at][0] != first_owner || p->owners[at][1] != second_owner))
        at++;
    return at;
}

static void load_row(pairing *p, int64_t row, uint8_t *stored)
{
    if (p->status == IBC_OK)
        p->status = ibc_shard_load(p->points, row, 1, stored);
}

static void measure_pair(pairing *p, int64_t at, const uint8_t *second_row)
{
    const ibc_conversion *conversion = &p->points->shard->conversion;
    load_row(p, p->pairs[at][0], p->own_row);
    ibc_row_pair pair = ibc_lone_pair(p->own_row, second_row);
    ibc_list_entry entry =
        ibc_stored_distance(&conversion->storage, p->points->shard->routines, &pair);
    p->distances[at] = sqrt(entry.squared) * conversion->unit;
}

/* Second rows travel in batches to the rank that holds the first. */
static void measure_shift(pairing *p, int to, int from)
{
    const ibc_team *team = p->points->team;
    int64_t sent = next_pair(p, 0, to, team->rank), taken = next_pair(p, 0, team->rank, from);
    while (sent < p->count || taken < p->count) {
        int64_t rows = 0;
        for (; rows < p->batch_rows && sent < p->count;
             sent = next_pair(p, sent + 1, to, team->rank))
            load_row(p, p->pairs[sent][1], p->outgoing + rows++ * p->row_bytes);
        int64_t expected = 0;
        for (int64_t at = taken; expected < p->batch_rows && at < p->count;
             at = next_pair(p, at + 1, team->rank, from))
            expected++;
        if (to != team->rank)
            ibc_swap_all(team,
                         &(ibc_swap){p->outgoing, p->incoming, rows * p->row_bytes,
                                     expected * p->row_bytes, to, from},
                         1);
        const uint8_t *batch = from == team->rank ? p->outgoing : p->incoming;
        for (rows = 0; rows < p->batch_rows && taken < p->count;
             taken = next_pair(p, taken + 1, team->rank, from))
            measure_pair(p, taken, batch + rows++ * p->row_bytes);
    }
}

static ibc_status start_pairing(pairing *p)
{
    const ibc_points *points = p->points;
    p->row_bytes = points->shard->conversion.storage.row_bytes;
    p->batch_rows = ibc_divide_up(BATCH_BYTES, p->row_bytes);
    p->owners = ibc_allocate(p->count, sizeof *p->owners);
    p->outgoing = ibc_allocate(p->batch_rows, (size_t)p->row_bytes);
    p->incoming = ibc_allocate(p->batch_rows, (size_t)p->row_bytes);
    p->own_row = ibc_allocate(1, (size_t)p->row_bytes);
    if (!p->owners || !p->outgoing || !p->incoming || !p->own_row)
        return IBC_ERROR_MEMORY;
    for (int64_t i = 0; i < p->count; i++)
        for (int side = 0; side < 2; side++)
            p->owners[i][side] =
                ibc_run_holding(points->shard_starts, points->team->size, p->pairs[i][side]);
    return IBC_OK;
}

ibc_status ibc_points_distances(const ibc_points *points, const int64_t (*pairs)[2], int64_t count,
                                double *distances)
{
    const ibc_team *team = points->team;
    pairing p = {.points = points, .pairs = pairs, .count = count, .distances = distances};
    for (int64_t i = 0; i < count; i++)
        distances[i] = NAN;
    ibc_status status = ibc_agree(team, start_pairing(&p));
    for (int shift = 0; status == IBC_OK && shift < team->size; shift++)
        measure_shift(&p, (team->rank + team->size - shift) % team->size,
                      (team->rank + shift) % team->size);
    free(p.owners);
    free(p.outgoing);
    free(p.incoming);
    free(p.own_row);
    return status == IBC_OK ? ibc_agree(team, p.status) : status;
}
