#include "dataset/scan.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "base/stop.h"
#include "dataset/shard.h"
#include "parallel/reduce.h"
#include "source/transform.h"
#include "source/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

ibc_status ibc_refuse_row(ibc_source *source, int64_t row)
{
    double *values = ibc_allocate(source->features, sizeof *values);
    ibc_status status = values ? ibc_source_read_doubles(source, row, 1, values) : IBC_ERROR_MEMORY;
    for (int64_t column = 0; status == IBC_OK && column < source->features; column++)
        if (!isfinite(values[column]))
            status =
                IBC_FAIL(IBC_ERROR_INPUT,
                         "%s: row %" PRId64 ", column %" PRId64 " (counted from 0) is %s; "
                         "distances need finite numbers, so replace the value or remove the row",
                         source->name, ibc_row_number(source, row), column,
                         isnan(values[column]) ? "NaN" : "infinite");
    free(values);
    return status == IBC_OK ? ibc_refuse_changed_row(source, row) : status;
}

ibc_status ibc_read_pieces(const ibc_team *team, ibc_source *source,
                           ibc_status (*take)(const ibc_piece_of_rows *piece, void *user),
                           void *user)
{
    ibc_source *unchanged = ibc_unchanged_source(source);
    int64_t step = ibc_shard_piece_rows(unchanged);
    int64_t end = ibc_shard_start(source, team->rank + 1, team->size);
    ibc_piece_of_rows p = {source,
                           ibc_kernel_best()->routines,
                           ibc_source_change(source),
                           unchanged->element,
                           source->features * (int64_t)ibc_element_bytes(unchanged->element),
                           .first = ibc_shard_start(source, team->rank, team->size)};
    p.rows = ibc_allocate_bulk(ibc_min(step, end - p.first) * p.row_bytes, 1);
    ibc_status status = p.rows ? ibc_shard_check_rereads(team, source) : IBC_ERROR_MEMORY;
    for (; status == IBC_OK && p.first < end; p.first += p.count) {
        p.count = ibc_min(step - p.first % step, end - p.first);
        status = ibc_check_stop();
        if (status == IBC_OK)
            status = unchanged->read(unchanged, p.first, p.count, p.rows);
        if (status == IBC_OK)
            status = take(&p, user);
    }
    free(p.rows);
    return status;
}

static bool are_finite(const double *values, int64_t count)
{
    double zeros = 0;
#pragma omp simd simdlen(8) reduction(+ : zeros)
    for (int64_t i = 0; i < count; i++)
        zeros += 0 * values[i];
    return zeros == 0;
}

typedef struct {
    void (*visit)(void *user, const double *row);
    void *user;
    double *values;
} row_scan;

static ibc_status visit_rows(const ibc_piece_of_rows *p, void *user)
{
    const row_scan *scan = user;
    int64_t features = p->source->features;
    for (int64_t i = 0; i < p->count; i++) {
        if (!ibc_change_row(p->routines, p->change, p->element, p->rows + i * p->row_bytes,
                            features, scan->values, &(ibc_row_length){0}) ||
            !are_finite(scan->values, features))
            return ibc_refuse_row(p->source, p->first + i);
        if (scan->visit)
            scan->visit(scan->user, scan->values);
    }
    return IBC_OK;
}

ibc_status ibc_scan_rows(const ibc_team *team, ibc_source *source,
                         void (*visit)(void *user, const double *row), void *user)
{
    row_scan scan = {visit, user, ibc_allocate(source->features, sizeof(double))};
    ibc_status status =
        scan.values ? ibc_read_pieces(team, source, visit_rows, &scan) : IBC_ERROR_MEMORY;
    free(scan.values);
    return ibc_agree(team, status);
}

ibc_status ibc_scan_points(const ibc_points *points, void (*visit)(void *user, const double *row),
                           void *user)
{
    const ibc_shard *shard = points->shard;
    if (!shard->resident)
        return ibc_scan_rows(points->team, points->source, visit, user);
    double *values = ibc_allocate(points->source->features, sizeof *values);
    for (int64_t own = 0; values && own < points->own_rows; own++) {
        ibc_convert_from_stored(&shard->conversion, shard->routines,
                                shard->resident + own * shard->conversion.storage.row_bytes,
                                values);
        visit(user, values);
    }
    ibc_status status = values ? IBC_OK : IBC_ERROR_MEMORY;
    free(values);
    return ibc_agree(points->team, status);
}

typedef struct {
    int64_t width;
    double greatest_square;
} norm_search;

static void visit_norm(void *user, const double *row)
{
    norm_search *search = user;
    double square = 0;
    for (int64_t i = 0; i < search->width; i++)
        square += row[i] * row[i];
    search->greatest_square = fmax(search->greatest_square, square);
}

ibc_status ibc_scan_largest_norm(const ibc_team *team, ibc_source *source, double *norm)
{
    norm_search search = {.width = source->features};
    IBC_TRY(ibc_scan_rows(team, source, visit_norm, &search));
    ibc_reduce_reals(team, &search.greatest_square, 1, IBC_GREATEST);
    *norm = sqrt(search.greatest_square);
    return IBC_OK;
}
