#include "source/view.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEN_BATCH = 256, GAP_BYTES = 1 << 15, SPAN_BYTES = 1 << 18 };

ibc_status ibc_source_read_doubles(ibc_source *source, int64_t first, int64_t count, double *out)
{
    if (count == 0)
        return IBC_OK;
    IBC_TRY(source->read(source, first, count, out));
    if (source->element == IBC_FLOAT64)
        return IBC_OK;
    /* Widening from the end overwrites only values that have been used. */
    size_t bytes = ibc_element_bytes(source->element);
    for (int64_t end = count * source->features; end > 0; end -= WIDEN_BATCH) {
        double batch[WIDEN_BATCH];
        int64_t start = ibc_max(0, end - WIDEN_BATCH);
        ibc_element_to_doubles(source->element, (char *)out + (size_t)start * bytes, end - start,
                               batch);
        memcpy(out + start, batch, (size_t)(end - start) * sizeof *out);
    }
    return IBC_OK;
}

/* The start of any view: the parent's name, sizes, type, scale and shards, and a zeroed state that
 * is freed with it. The caller sets `read`. */
static ibc_status create_view(const ibc_source *parent, int ranks, size_t state_bytes,
                              ibc_source **view)
{
    ibc_source *made = ibc_allocate(1, sizeof *made);
    *view = NULL;
    if (!made)
        return IBC_ERROR_MEMORY;
    *made = (ibc_source){.name = ibc_text_copy(parent->name),
                         .rows = parent->rows,
                         .features = parent->features,
                         .element = parent->element,
                         .scale = parent->scale,
                         .row_axes = parent->row_axes,
                         .chunk_rows = parent->chunk_rows,
                         .release = free,
                         .state = ibc_allocate(1, state_bytes)};
    memcpy(made->row_shape, parent->row_shape, sizeof made->row_shape);
    if (parent->shard_starts)
        made->shard_starts = ibc_allocate(ranks + 1, sizeof *made->shard_starts);
    if (!made->name || !made->state || (parent->shard_starts && !made->shard_starts)) {
        ibc_source_close(made);
        return IBC_ERROR_MEMORY;
    }
    if (parent->shard_starts)
        memcpy(made->shard_starts, parent->shard_starts,
               ((size_t)ranks + 1) * sizeof *made->shard_starts);
    *view = made;
    return IBC_OK;
}

static ibc_status read_whole(ibc_source *view, int64_t first, int64_t count, void *out)
{
    return view->parent.source->read(view->parent.source, first, count, out);
}

/* One read costs as much as copying many rows, so rows that lie close are read together, with those
 * between them, into the view's state. */
static ibc_status read_selected(ibc_source *view, int64_t first, int64_t count, void *out)
{
    ibc_source *parent = view->parent.source;
    const int64_t *rows = view->parent.rows + (first - view->parent.first);
    int64_t bytes = view->features * (int64_t)ibc_element_bytes(view->element);
    for (int64_t start = 0, end = 1; start < count; start = end++) {
        while (end < count && (rows[end] - rows[end - 1] - 1) * bytes <= GAP_BYTES &&
               (rows[end] + 1 - rows[start]) * bytes <= SPAN_BYTES)
            end++;
        int64_t span = rows[end - 1] + 1 - rows[start];
        bool has_gaps = span > end - start;
        IBC_TRY(parent->read(parent, rows[start], span,
                             has_gaps ? view->state : (char *)out + start * bytes));
        for (int64_t i = start; has_gaps && i < end; i++)
            memcpy((char *)out + i * bytes, (char *)view->state + (rows[i] - rows[start]) * bytes,
                   (size_t)bytes);
    }
    return IBC_OK;
}

static int64_t row_in_parent(const ibc_source *view, int64_t row)
{
    return view->parent.rows ? view->parent.rows[row - view->parent.first] : row;
}

static ibc_status name_in_parent(ibc_source *view, int64_t row, char **name)
{
    return view->parent.source->read_name(view->parent.source, row_in_parent(view, row), name);
}

static ibc_status sparse_in_parent(ibc_source *view, int64_t row, ibc_sparse_row *out)
{
    return view->parent.source->read_sparse(view->parent.source, row_in_parent(view, row), out);
}

static ibc_status create_child(ibc_source *parent, int ranks, size_t state_bytes, ibc_source **view)
{
    IBC_TRY(create_view(parent, ranks, state_bytes, view));
    (*view)->parent.source = parent;
    (*view)->read_name = parent->read_name ? name_in_parent : NULL;
    (*view)->read_sparse = parent->read_sparse ? sparse_in_parent : NULL;
    return IBC_OK;
}

ibc_status ibc_view_whole(ibc_source *parent, int ranks, ibc_source **view)
{
    IBC_TRY(create_child(parent, ranks, 0, view));
    (*view)->read = read_whole;
    return IBC_OK;
}

ibc_status ibc_view_select(ibc_source *parent, const int64_t *rows, int64_t count, int ranks,
                           ibc_source **view)
{
    IBC_TRY(create_child(parent, ranks, SPAN_BYTES, view));
    ibc_source *made = *view;
    made->rows = count;
    made->read = read_selected;
    made->parent.rows = ibc_allocate(count, sizeof *rows);
    if (!made->parent.rows)
        return IBC_ERROR_MEMORY;
    memcpy(made->parent.rows, rows, (size_t)count * sizeof *rows);
    for (int64_t rank = 0, row = 0; made->shard_starts && rank <= ranks; rank++) {
        while (row < count && rows[row] < parent->shard_starts[rank])
            row++;
        made->shard_starts[rank] = row;
    }
    return IBC_OK;
}

ibc_status ibc_view_select_shard(ibc_source *parent, const int64_t *own_rows,
                                 const int64_t *shard_starts, int rank, int ranks,
                                 ibc_source **view)
{
    int64_t first = shard_starts[rank];
    IBC_TRY(ibc_view_select(parent, own_rows, shard_starts[rank + 1] - first, ranks, view));
    ibc_source *made = *view;
    if (ranks == 1)
        return IBC_OK;
    made->parent.first = first;
    made->rows = shard_starts[ranks];
    if (!made->shard_starts)
        made->shard_starts = ibc_allocate(ranks + 1, sizeof *made->shard_starts);
    if (!made->shard_starts)
        return IBC_ERROR_MEMORY;
    memcpy(made->shard_starts, shard_starts, ((size_t)ranks + 1) * sizeof *shard_starts);
    return IBC_OK;
}

typedef struct {
    ibc_source *sides[2];
    bool widened;
} junction;

static ibc_status read_side(const junction *joined, int side, int64_t first, int64_t count,
                            void *out)
{
    ibc_source *source = joined->sides[side];
    if (count == 0)
        return IBC_OK;
    if (!joined->widened)
        return source->read(source, first, count, out);
    double *values = out;
    IBC_TRY(ibc_source_read_doubles(source, first, count, values));
    for (int64_t i = 0; i < count * source->features; i++)
        values[i] *= source->scale;
    return IBC_OK;
}

static ibc_status read_joined(ibc_source *view, int64_t first, int64_t count, void *out)
{
    const junction *joined = view->state;
    int64_t seam = joined->sides[0]->rows;
    int64_t before_seam = ibc_max(0, ibc_min(count, seam - first));
    size_t row_bytes = (size_t)view->features * ibc_element_bytes(view->element);
    IBC_TRY(read_side(joined, 0, first, before_seam, out));
    return read_side(joined, 1, first + before_seam - seam, count - before_seam,
                     (char *)out + (size_t)before_seam * row_bytes);
}

static ibc_status read_joined_sparse(ibc_source *view, int64_t row, ibc_sparse_row *out)
{
    ibc_source *const *sides = ((const junction *)view->state)->sides;
    return row < sides[0]->rows ? sides[0]->read_sparse(sides[0], row, out)
                                : sides[1]->read_sparse(sides[1], row - sides[0]->rows, out);
}

static ibc_status label_sides(ibc_source *view, const ibc_source *first, const ibc_source *second,
                              int rank, int ranks)
{
    ibc_categories *labels = &view->labels;
    int64_t end = ibc_shard_start(view, rank + 1, ranks);
    labels->first_row = ibc_shard_start(view, rank, ranks);
    labels->codes = ibc_allocate(end - labels->first_row, sizeof *labels->codes);
    labels->names = ibc_allocate(2, sizeof *labels->names);
    if (!labels->codes || !labels->names)
        return IBC_ERROR_MEMORY;
    labels->count = 2;
    labels->names[0] = ibc_text_copy(first->name);
    labels->names[1] = ibc_text_copy(second->name);
    free(view->name);
    view->name = ibc_text_format("%s followed by %s", first->name, second->name);
    for (int64_t row = labels->first_row; row < end; row++)
        labels->codes[row - labels->first_row] = row >= first->rows;
    return labels->names[0] && labels->names[1] && view->name ? IBC_OK : IBC_ERROR_MEMORY;
}

ibc_status ibc_view_join(ibc_source *first, ibc_source *second, int rank, int ranks,
                         ibc_source **view)
{
    *view = NULL;
    if (first->features != second->features)
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s has %" PRId64 " features but %s has %" PRId64
                        "; they must have the same columns",
                        first->name, first->features, second->name, second->features);
    if (second->shard_starts)
        return IBC_FAIL(IBC_ERROR_USAGE, "%s must be readable by every rank", second->name);
    ibc_source *made = NULL;
    IBC_TRY(create_view(first, ranks, sizeof(junction), &made));
    junction *joined = made->state;
    *joined =
        (junction){.sides = {first, second},
                   .widened = first->element != second->element || first->scale != second->scale};
    if (joined->widened) {
        made->element = IBC_FLOAT64;
        made->scale = 1;
    }
    made->rows += second->rows;
    made->chunk_rows = ibc_max(first->chunk_rows, second->chunk_rows);
    made->read = read_joined;
    if (first->read_sparse && second->read_sparse && !joined->widened)
        made->read_sparse = read_joined_sparse;
    if (made->shard_starts)
        made->shard_starts[ranks] = made->rows;
    ibc_status status = label_sides(made, first, second, rank, ranks);
    if (status == IBC_OK)
        *view = made;
    else
        ibc_source_close(made);
    return status;
}
