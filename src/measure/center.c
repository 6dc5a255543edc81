#include "measure/center.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/scan.h"
#include "dataset/shard.h"
#include "dataset/sparse_rows.h"
#include "parallel/reduce.h"
#include "source/view.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Values are taken in a unit that brings them within 1, so that no sum or square overflows. */
typedef struct {
    int64_t count;
    double gain; /* one over the unit: a power of two */
    double greatest;
    const double *mean;
    /* Each value is cut into a coarse and a fine part, on grids so wide that their sums are exact,
     * and so do not depend on the order of the rows. Adding a rounder rounds to its grid. */
    double rounders[2];
    double *sums;     /* the coarse, then the fine */
    double *excesses; /* of each sparse row's squared distance, over that of a row of zeros */
} pass;

static double gain_for(double bound)
{
    return bound > DBL_MIN && isfinite(bound) ? ldexp(0.5, -ilogb(bound)) : 1;
}

static void visit_size(void *user, const double *row)
{
    pass *p = user;
    double greatest = p->greatest;
#pragma omp simd reduction(max : greatest)
    for (int64_t i = 0; i < p->count; i++)
        greatest = fabs(row[i]) > greatest ? fabs(row[i]) : greatest;
    p->greatest = greatest;
}

static inline void add_value(const pass *p, int64_t column, double value)
{
    double coarse = (value * p->gain + p->rounders[0]) - p->rounders[0];
    p->sums[column] += coarse;
    p->sums[p->count + column] += (value * p->gain - coarse + p->rounders[1]) - p->rounders[1];
}

static void visit_sums(void *user, const double *row)
{
    const pass p = *(pass *)user;
#pragma omp simd
    for (int64_t i = 0; i < p.count; i++)
        add_value(&p, i, row[i]);
}

static void visit_sparse_sums(void *user, int64_t own, const ibc_packed_row *row)
{
    (void)own;
    for (int64_t i = 0; i < row->nonzero.count; i++)
        add_value(user, row->nonzero.columns[i], row->nonzero.values[i]);
}

static ibc_status add_rows(const ibc_points *points, pass *p)
{
    if (!points->shard->reads_sparse)
        return ibc_scan_points(points, visit_sums, p);
    return ibc_agree(points->team, ibc_visit_sparse(points->source, NULL, points->first_row,
                                                    points->own_rows, visit_sparse_sums, p));
}

/* `points` are those of the source, or NULL. `bound` is at least the size of every value. */
static ibc_status find_mean(const ibc_team *team, ibc_source *source, const ibc_points *points,
                            double bound, double *mean)
{
    pass p = {.count = source->features, .gain = gain_for(bound)};
    int headroom = ilogb((double)source->rows) + 2;
    p.rounders[0] = ldexp(1.5, headroom);
    p.rounders[1] = ldexp(1.5, 2 * headroom - DBL_MANT_DIG);
    p.sums = ibc_allocate(2 * p.count, sizeof *p.sums);
    ibc_status status = ibc_agree(team, p.sums ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = points ? add_rows(points, &p) : ibc_scan_rows(team, source, visit_sums, &p);
    if (status == IBC_OK) {
        ibc_reduce_reals(team, p.sums, 2 * p.count, IBC_SUM);
        for (int64_t i = 0; i < p.count; i++)
            mean[i] = (p.sums[i] + p.sums[p.count + i]) / (double)source->rows / p.gain;
    }
    free(p.sums);
    return status;
}

ibc_status ibc_find_mean_row(const ibc_team *team, ibc_source *source, double *mean)
{
    pass p = {.count = source->features};
    IBC_TRY(ibc_scan_rows(team, source, visit_size, &p));
    ibc_reduce_reals(team, &p.greatest, 1, IBC_GREATEST);
    return find_mean(team, source, NULL, p.greatest, mean);
}

static void visit_distance(void *user, const double *row)
{
    enum { LANES = 4 };
    pass *p = user;
    double squares[LANES] = {0};
    int64_t whole = p->count - p->count % LANES;
    for (int64_t i = 0; i < whole; i += LANES)
        for (int lane = 0; lane < LANES; lane++) {
            double gap = (row[i + lane] - p->mean[i + lane]) * p->gain;
            squares[lane] += gap * gap;
        }
    for (int64_t i = whole; i < p->count; i++) {
        double gap = (row[i] - p->mean[i]) * p->gain;
        squares[0] += gap * gap;
    }
    p->greatest = fmax(p->greatest, (squares[0] + squares[1]) + (squares[2] + squares[3]));
}

static void visit_sparse_distance(void *user, int64_t own, const ibc_packed_row *row)
{
    const pass *p = user;
    for (int64_t i = 0; i < row->nonzero.count; i++) {
        double value = row->nonzero.values[i] * p->gain;
        p->excesses[own] += value * (value - 2 * p->mean[row->nonzero.columns[i]] * p->gain);
    }
}

/* A row's values alone give its distance but for rounding. Only those that may be the farthest are
 * then measured whole, for the bits that dense rows would give. */
static ibc_status find_farthest_sparse(const ibc_points *points, pass *p)
{
    double *row = ibc_allocate(p->count, sizeof *row), most = -INFINITY;
    p->excesses = ibc_allocate(points->own_rows, sizeof *p->excesses);
    ibc_status status = row && p->excesses
                            ? ibc_visit_sparse(points->source, NULL, points->first_row,
                                               points->own_rows, visit_sparse_distance, p)
                            : IBC_ERROR_MEMORY;
    for (int64_t own = 0; status == IBC_OK && own < points->own_rows; own++)
        most = fmax(most, p->excesses[own]);
    for (int64_t own = 0; status == IBC_OK && own < points->own_rows; own++) {
        if (p->excesses[own] < most - (double)(p->count + 4) * 0x1p-48)
            continue;
        status = ibc_source_read_doubles(points->source, points->first_row + own, 1, row);
        if (status == IBC_OK)
            visit_distance(p, row);
    }
    free(row);
    free(p->excesses);
    return ibc_agree(points->team, status);
}

ibc_status ibc_find_centered_radius(const ibc_points *points, double *centered)
{
    const ibc_team *team = points->team;
    ibc_source *source = points->source;
    double *mean = ibc_allocate(source->features, sizeof *mean);
    pass p = {.count = source->features, .gain = gain_for(points->radius), .mean = mean};
    ibc_status status = ibc_agree(team, mean ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_mean(team, source, points, points->radius, mean);
    if (status == IBC_OK)
        status = points->shard->reads_sparse ? find_farthest_sparse(points, &p)
                                             : ibc_scan_points(points, visit_distance, &p);
    free(mean);
    IBC_TRY(status);
    ibc_reduce_reals(team, &p.greatest, 1, IBC_GREATEST);
    *centered = sqrt(p.greatest) / p.gain;
    return IBC_OK;
}
