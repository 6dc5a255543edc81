#include "dataset/interleave.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "parallel/route.h"
#include "source/transform.h"
#include "source/view.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const ibc_team *team;
    ibc_source *sides[IBC_SIDES];
    int64_t *starts[IBC_SIDES];
} interleaving;

static int64_t own_count(const interleaving *self, ibc_query_side side)
{
    return self->starts[side][self->team->rank + 1] - self->starts[side][self->team->rank];
}

static ibc_status read_side(const ibc_source *view, ibc_query_side side, int64_t own, int64_t count,
                            void *out)
{
    const interleaving *self = view->state;
    ibc_source *source = self->sides[side];
    int64_t first = self->starts[side][self->team->rank] + own;
    if (count == 0)
        return IBC_OK;
    return source->element == view->element ? source->read(source, first, count, out)
                                            : ibc_source_read_doubles(source, first, count, out);
}

static ibc_status read_both(ibc_source *view, int64_t first, int64_t count, void *out)
{
    const interleaving *self = view->state;
    int64_t own = first - view->shard_starts[self->team->rank],
            seam = own_count(self, IBC_SIDE_ROWS);
    int64_t before_seam = ibc_max(0, ibc_min(count, seam - own));
    size_t row_bytes = (size_t)view->features * ibc_element_bytes(view->element);
    IBC_TRY(read_side(view, IBC_SIDE_ROWS, own, before_seam, out));
    return read_side(view, IBC_SIDE_QUERIES, own + before_seam - seam, count - before_seam,
                     (char *)out + (size_t)before_seam * row_bytes);
}

static ibc_status read_sparse(ibc_source *view, int64_t row, ibc_sparse_row *out)
{
    const interleaving *self = view->state;
    int64_t own = row - view->shard_starts[self->team->rank], seam = own_count(self, IBC_SIDE_ROWS);
    int side = own < seam ? IBC_SIDE_ROWS : IBC_SIDE_QUERIES;
    row = self->starts[side][self->team->rank] + (own < seam ? own : own - seam);
    return self->sides[side]->read_sparse(self->sides[side], row, out);
}

static void release(void *state)
{
    interleaving *self = state;
    for (int side = 0; self && side < IBC_SIDES; side++)
        free(self->starts[side]);
    free(self);
}

static ibc_status label_sides(const interleaving *self, ibc_source *view)
{
    int64_t seam = own_count(self, IBC_SIDE_ROWS), end = seam + own_count(self, IBC_SIDE_QUERIES);
    ibc_categories *labels = &view->labels;
    labels->first_row = view->shard_starts[self->team->rank];
    labels->codes = ibc_allocate(end, sizeof *labels->codes);
    labels->names = ibc_allocate(IBC_SIDES, sizeof *labels->names);
    if (!labels->codes || !labels->names)
        return IBC_ERROR_MEMORY;
    for (int64_t own = seam; own < end; own++)
        labels->codes[own] = IBC_SIDE_QUERIES;
    labels->count = IBC_SIDES;
    for (int side = 0; side < IBC_SIDES; side++)
        labels->names[side] = ibc_text_copy(self->sides[side]->name);
    return labels->names[0] && labels->names[1] ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_status interleave(const ibc_team *team, ibc_source *rows, ibc_source *queries,
                             ibc_source **view)
{
    ibc_source *made = *view = ibc_allocate(1, sizeof *made);
    if (!made)
        return IBC_ERROR_MEMORY;
    interleaving *self = ibc_allocate(1, sizeof *self);
    *made = (ibc_source){.name = ibc_text_format("%s with %s", rows->name, queries->name),
                         .rows = rows->rows + queries->rows,
                         .features = rows->features,
                         .element = rows->element == queries->element ? rows->element : IBC_FLOAT64,
                         .scale = rows->scale,
                         .row_axes = rows->row_axes,
                         .splits_by_label = true,
                         .shard_starts = ibc_allocate(team->size + 1, sizeof *made->shard_starts),
                         .read = read_both,
                         .release = release,
                         .state = self};
    memcpy(made->row_shape, rows->row_shape, sizeof made->row_shape);
    if (rows->read_sparse && queries->read_sparse && rows->element == queries->element)
        made->read_sparse = read_sparse;
    if (self)
        *self = (interleaving){
            team,
            {rows, queries},
            {ibc_shard_starts(rows, team->size), ibc_shard_starts(queries, team->size)}};
    if (!made->name || !made->shard_starts || !self || !self->starts[0] || !self->starts[1])
        return IBC_ERROR_MEMORY;
    for (int rank = 0; rank <= team->size; rank++)
        made->shard_starts[rank] = self->starts[0][rank] + self->starts[1][rank];
    return label_sides(self, made);
}

/* Rows that are changed alike are changed after they are interleaved, so that they stay narrow. */
ibc_status ibc_interleave(const ibc_team *team, ibc_source *rows, ibc_source *queries,
                          ibc_source **view)
{
    if (!ibc_are_changed_alike(rows, queries))
        return interleave(team, rows, queries, view);
    IBC_TRY(interleave(team, ibc_unchanged_source(rows), ibc_unchanged_source(queries), view));
    return ibc_transform_like(*view, rows);
}

const int64_t *ibc_interleaved_starts(const ibc_source *view, ibc_query_side side)
{
    const interleaving *self = ibc_transform_origin(view)->state;
    return self->starts[side];
}

int64_t ibc_interleaved_place(const ibc_source *view, ibc_query_side side, int64_t row)
{
    const interleaving *self = ibc_transform_origin(view)->state;
    int rank = ibc_run_holding(self->starts[side], self->team->size, row);
    return row + (side == IBC_SIDE_ROWS ? self->starts[IBC_SIDE_QUERIES][rank]
                                        : self->starts[IBC_SIDE_ROWS][rank + 1]);
}

ibc_query_side ibc_interleaved_side(const ibc_source *view, int64_t place)
{
    const interleaving *self = ibc_transform_origin(view)->state;
    int rank = ibc_run_holding(view->shard_starts, self->team->size, place);
    return ibc_interleaved_row(view, place) >= self->starts[IBC_SIDE_ROWS][rank + 1];
}

int64_t ibc_interleaved_row(const ibc_source *view, int64_t place)
{
    const interleaving *self = ibc_transform_origin(view)->state;
    int rank = ibc_run_holding(view->shard_starts, self->team->size, place);
    return place - self->starts[IBC_SIDE_QUERIES][rank];
}
