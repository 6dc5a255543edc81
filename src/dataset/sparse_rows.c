#include "dataset/sparse_rows.h"

#include "base/convert.h"
#include "base/memory.h"
#include "base/sort.h"
#include "base/stop.h"
#include "dataset/scan.h"
#include "kernel/kernel.h"
#include "source/transform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A distance adds its terms to eight sums in turn, and a row's length to four. */
enum { SUMS = IBC_RUNNING_SUMS, LENGTH_SUMS = 4 };

typedef struct {
    ibc_source *source; /* as it was before its change */
    const ibc_routines *routines;
    ibc_packed_row row;
    ibc_sparse_row read;
    uint64_t *keys; /* a column, and below it the place of its value among those read */
    int64_t key_room;
} packer;

bool ibc_can_read_sparse(ibc_source *source)
{
    const ibc_row_change *change = ibc_source_change(source);
    return ibc_unchanged_source(source)->read_sparse &&
           !(change && (change->centers || change->mean));
}

/* Replaces each column that was read by its place in the packed row. The columns past the last
 * whole turn of the sums stay at the end, after one more turn of zeros if the row has that. */
static void place_columns(packer *p)
{
    int64_t features = p->source->features, whole = features / SUMS * SUMS;
    int64_t next[LENGTH_SUMS] = {0}, body = ibc_min(whole, SUMS), place = 0;
    for (int64_t i = 0; i < p->read.count; i++) {
        int64_t column = (int64_t)(p->keys[i] >> 32), *lane = &next[column % LENGTH_SUMS];
        if (column >= whole) {
            place = body + column - whole;
        } else if (i == 0 || column != (int64_t)(p->keys[i - 1] >> 32)) {
            place = *lane + (column - *lane) % SUMS;
            *lane = place + 1;
            body = ibc_max(body, ibc_min(whole, (place / SUMS + 2) * SUMS));
        }
        p->read.columns[(uint32_t)p->keys[i]] = (int32_t)place;
    }
    p->row.length = body + features - whole;
}

static ibc_status pack(packer *p, int64_t row)
{
    ibc_element element = p->source->element;
    ibc_sparse_row *read = &p->read;
    IBC_TRY(p->source->read_sparse(p->source, row, read));
    IBC_TRY(ibc_reserve((void *)&p->keys, &p->key_room, read->count + 1, sizeof *p->keys));
    for (int64_t i = 0; i < read->count; i++)
        p->keys[i] = (uint64_t)read->columns[i] << 32 | (uint64_t)i;
    ibc_sort_keys(p->keys, read->count);
    place_columns(p);
    memset(p->row.as_read, 0, (size_t)p->row.length * ibc_element_bytes(element));
    ibc_element_convert(IBC_FLOAT64, read->values, read->count, element, read->values);
    ibc_element_scatter(element, read->values, read->columns, read->count, p->row.as_read);
    return IBC_OK;
}

static ibc_status list_nonzero(packer *p)
{
    p->row.nonzero.count = 0;
    IBC_TRY(ibc_sparse_row_reserve(&p->row.nonzero, p->read.count));
    for (int64_t i = 0; i < p->read.count; i++) {
        double value = p->row.values[p->read.columns[(uint32_t)p->keys[i]]];
        if (value != 0 && (i == 0 || p->keys[i] >> 32 != p->keys[i - 1] >> 32))
            IBC_TRY(ibc_sparse_row_add(&p->row.nonzero, (int32_t)(p->keys[i] >> 32), value));
    }
    return IBC_OK;
}

/* `changed` is the source with its change. */
static ibc_status read_row(ibc_source *changed, packer *p, int64_t row)
{
    IBC_TRY(ibc_check_stop());
    IBC_TRY(pack(p, row));
    bool is_sound =
        ibc_change_row(p->routines, ibc_source_change(changed), p->source->element, p->row.as_read,
                       p->row.length, p->row.values, &(ibc_row_length){0});
    for (int64_t i = 0; i < p->read.count; i++)
        is_sound = is_sound && isfinite(p->row.values[p->read.columns[i]]);
    return is_sound ? list_nonzero(p) : ibc_refuse_row(changed, row);
}

ibc_status ibc_visit_sparse(ibc_source *source, const int64_t *rows, int64_t first, int64_t count,
                            ibc_packed_visitor *visit, void *user)
{
    packer p = {ibc_unchanged_source(source), .routines = ibc_kernel_best()->routines};
    p.row.as_read =
        ibc_allocate(source->features + IBC_OVERREAD_BYTES, ibc_element_bytes(p.source->element));
    p.row.values = ibc_allocate(source->features, sizeof *p.row.values);
    ibc_status status = p.row.as_read && p.row.values ? IBC_OK : IBC_ERROR_MEMORY;
    for (int64_t i = 0; status == IBC_OK && i < count; i++) {
        status = read_row(source, &p, rows ? rows[i] : first + i);
        if (status == IBC_OK && visit)
            visit(user, i, &p.row);
    }
    free(p.row.as_read);
    free(p.row.values);
    free(p.keys);
    ibc_sparse_row_free(&p.row.nonzero);
    ibc_sparse_row_free(&p.read);
    return status;
}

ibc_status ibc_check_rows(const ibc_team *team, ibc_source *source)
{
    if (!ibc_can_read_sparse(source))
        return ibc_scan_rows(team, source, NULL, NULL);
    int64_t first = ibc_shard_start(source, team->rank, team->size);
    int64_t count = ibc_shard_start(source, team->rank + 1, team->size) - first;
    return ibc_agree(team, ibc_visit_sparse(source, NULL, first, count, NULL, NULL));
}
