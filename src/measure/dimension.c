#include "measure/dimension.h"

#include "base/memory.h"
#include "base/status.h"
#include "estimate/dimension.h"
#include "measure/search.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <math.h>
#include <stdlib.h>

enum { BATCH_TERMS = 1 << 18 };
enum { SQUARES, PRODUCTS, SUMS };

/* Sums each gap between successive neighbours, and gives the number of anchors. `terms` may be
 * NULL; otherwise it gets each own row's term, NaN where the row is no anchor. */
static int64_t sum_gaps(const ibc_points *points, const ibc_graph *graph, int k,
                        ibc_exact_sum *gap_sums, double *terms)
{
    int64_t anchors = 0;
    for (int64_t own = 0; own < points->own_rows; own++) {
        const ibc_neighbor *neighbors = ibc_anchor_neighbors(points, graph, own);
        double total = neighbors ? 0 : NAN;
        for (int j = 1; neighbors && j < k; j++) {
            double gap = ibc_log_ratio(neighbors[j].distance, neighbors[j - 1].distance);
            ibc_exact_sum_add(&gap_sums[j - 1], gap);
            total += j * gap;
        }
        anchors += neighbors != NULL;
        if (terms)
            terms[own] = total / (k - 1);
    }
    anchors = ibc_reduce_integer(points->team, anchors, IBC_SUM);
    ibc_reduce_sums(points->team, gap_sums, k - 1);
    return anchors;
}

/* Neighbouring points share distances, so their terms are correlated: the variance of the sum takes
 * in the product of each point's residual with those of its k neighbours. */
static void add_residuals(double term, const double *neighbors_terms, int k, double mean,
                          ibc_exact_sum *sums)
{
    double residual = term - mean, around = 0;
    for (int j = 0; j < k; j++)
        if (!isnan(neighbors_terms[j]))
            around += neighbors_terms[j] - mean;
    ibc_exact_sum_add(&sums[SQUARES], residual * residual);
    ibc_exact_sum_add(&sums[PRODUCTS], residual * around);
}

static ibc_status sum_residuals(const ibc_points *points, const ibc_graph *graph, int k,
                                const double *terms, double mean, ibc_exact_sum *sums)
{
    int64_t batch = ibc_min(ibc_divide_up(BATCH_TERMS, k), points->own_rows + 1);
    int64_t batches =
        ibc_reduce_integer(points->team, ibc_divide_up(points->own_rows, batch), IBC_GREATEST);
    int64_t *rows = ibc_allocate_bulk(batch * k, sizeof *rows);
    double *around = ibc_allocate_bulk(batch * k, sizeof *around);
    ibc_status status = ibc_agree(points->team, rows && around ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t first = 0; status == IBC_OK && first < batches * batch; first += batch) {
        int64_t end = ibc_min(first + batch, points->own_rows), count = 0;
        for (int64_t own = first; own < end; own++)
            for (int j = 0; !isnan(terms[own]) && j < k; j++)
                rows[count++] = graph->neighbors[own * graph->k + j].row;
        status = ibc_look_up_rows(points, terms, sizeof *terms, rows, count, around);
        for (int64_t own = first, used = 0; status == IBC_OK && own < end; own++)
            if (!isnan(terms[own]))
                add_residuals(terms[own], around + k * used++, k, mean, sums);
    }
    free(rows);
    free(around);
    return status;
}

static ibc_status find_interval(const ibc_points *points, const ibc_graph *graph, int k,
                                const double *terms, ibc_dimension *dimension)
{
    int64_t anchors = dimension->anchors;
    ibc_exact_sum sums[SUMS] = {0};
    double mean = 1 / dimension->value;
    IBC_TRY(sum_residuals(points, graph, k, terms, mean, sums));
    ibc_reduce_sums(points->team, sums, SUMS);
    if (anchors < 2)
        return IBC_OK;
    double variance =
        ibc_exact_sum_value(&sums[SQUARES]) + fmax(0, ibc_exact_sum_value(&sums[PRODUCTS]));
    double error = sqrt(variance / ((double)anchors * (double)(anchors - 1)));
    ibc_dimension_interval(dimension->value, error / mean, &dimension->low, &dimension->high);
    return IBC_OK;
}

static ibc_status find_by_class(const ibc_points *points, const double *terms,
                                ibc_dimension *dimension)
{
    const ibc_categories *labels = &points->source->labels;
    int64_t *counts = dimension->class_points = ibc_allocate(labels->count, sizeof *counts);
    double *values = dimension->by_class = ibc_allocate(labels->count, sizeof *values);
    IBC_TRY(ibc_agree(points->team, counts && values ? IBC_OK : IBC_ERROR_MEMORY));
    const int32_t *codes = ibc_own_labels(points);
    for (int64_t own = 0; own < points->own_rows; own++)
        counts[codes[own]] += !isnan(terms[own]);
    ibc_reduce_integers(points->team, counts, labels->count, IBC_SUM);
    ibc_relay_take(points->team, values, labels->count * (int64_t)sizeof *values);
    for (int64_t own = 0; own < points->own_rows; own++)
        if (!isnan(terms[own]))
            values[codes[own]] += terms[own];
    ibc_relay_pass(points->team, values, labels->count * (int64_t)sizeof *values);
    for (int32_t code = 0; code < labels->count; code++)
        values[code] = values[code] > 0 ? (double)counts[code] / values[code] : NAN;
    return IBC_OK;
}

static ibc_status check_dimension(const ibc_source *source, int k, double dimension)
{
    if (isinf(dimension))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: every point is equally far from its %d nearest neighbours, as on a "
                        "lattice, so they say nothing of the dimension; use a larger -k, or give "
                        "--dimension",
                        source->name, k);
    if (!(dimension > 0))
        return IBC_FAIL(IBC_ERROR_INPUT,
                        "%s: some distances are too large or too small for float64; rescale the "
                        "data, or use --standardize",
                        source->name);
    return IBC_OK;
}

static ibc_status estimate(const ibc_points *points, const ibc_graph *graph, int k,
                           ibc_exact_sum *gap_sums, double *terms, ibc_dimension *dimension)
{
    dimension->anchors = sum_gaps(points, graph, k, gap_sums, terms);
    for (int gap = 0; gap < k - 1; gap++)
        dimension->by_k[gap] = ibc_exact_sum_value(&gap_sums[gap]);
    ibc_dimension_by_k(dimension->by_k, k - 1, dimension->anchors, dimension->by_k);
    dimension->value = dimension->by_k[k - 2];
    IBC_TRY(check_dimension(points->source, k, dimension->value));
    if (!terms)
        return IBC_OK;
    IBC_TRY(find_interval(points, graph, k, terms, dimension));
    return points->source->labels.codes ? find_by_class(points, terms, dimension) : IBC_OK;
}

ibc_status ibc_measure_dimension(const ibc_points *points, const ibc_graph *graph, int k,
                                 bool in_detail, ibc_dimension *dimension)
{
    *dimension =
        (ibc_dimension){.by_k = ibc_allocate(k - 1, sizeof(double)), .low = NAN, .high = NAN};
    ibc_exact_sum *gap_sums = ibc_allocate(k - 1, sizeof *gap_sums);
    double *terms = in_detail ? ibc_allocate(points->own_rows, sizeof *terms) : NULL;
    bool allocated = gap_sums && dimension->by_k && (terms || !in_detail);
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_agree(points->team, estimate(points, graph, k, gap_sums, terms, dimension));
    free(gap_sums);
    free(terms);
    return status;
}

ibc_status ibc_confine_failure(const ibc_team *team, ibc_status status, int k_count, char **failure)
{
    if (status != IBC_ERROR_INPUT || k_count == 1)
        return status;
    if (!*failure)
        *failure = ibc_text_copy(ibc_error_message());
    return ibc_agree(team, *failure ? IBC_OK : IBC_ERROR_MEMORY);
}

void ibc_dimension_free(ibc_dimension *dimension)
{
    free(dimension->failure);
    free(dimension->by_k);
    free(dimension->class_points);
    free(dimension->by_class);
}
