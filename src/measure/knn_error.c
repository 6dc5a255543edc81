#include "measure/knn_error.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/category_index.h"
#include "measure/center.h"
#include "measure/nearest_rows.h"
#include "parallel/reduce.h"
#include "source/view.h"

#include <math.h>
#include <stdlib.h>

enum { K_CHOICES = 6 }; /* 1, 2, 4 and so on up to IBC_VOTERS */

/* Over the judged rows, for each choice of k. A loss is 0 or 1, or a squared error. */
typedef struct {
    ibc_exact_sum losses[K_CHOICES], squares[K_CHOICES];
} loss_sums;

static void add_loss(loss_sums *sums, int choice, double loss)
{
    ibc_exact_sum_add(&sums->losses[choice], loss);
    ibc_exact_sum_add(&sums->squares[choice], loss * loss);
}

/* Of classes with equal votes, the one whose voters are nearer in all wins, and then the one with
 * the first voter. */
static int32_t winner_of(const ibc_neighbor *voters, const int32_t *labels, int k)
{
    int32_t winner = 0;
    int most = 0;
    double least = 0;
    for (int i = 0; i < k - most + 1 && i < k; i++) {
        int votes = 0;
        double distance = 0;
        for (int j = i; j < k; j++) {
            votes += labels[j] == labels[i];
            distance += labels[j] == labels[i] ? voters[j].distance : 0;
        }
        if (votes > most || (votes == most && distance < least)) {
            winner = labels[i];
            most = votes;
            least = distance;
        }
    }
    return winner;
}

static ibc_status judge_labels(const ibc_points *points, const ibc_nearest_rows *nearest,
                               loss_sums *sums, ibc_knn_error *found)
{
    const ibc_source *source = points->source;
    int64_t count = nearest->count * (1 + nearest->length), largest = 0;
    int64_t *rows = ibc_allocate(count, sizeof *rows);
    int32_t *labels = ibc_allocate(count, sizeof *labels);
    int64_t *sizes = ibc_allocate(source->labels.count, sizeof *sizes);
    ibc_status status =
        ibc_agree(points->team, rows && labels && sizes ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        rows[i] = nearest->lists[i].row;
    if (status == IBC_OK)
        status = ibc_look_up_labels(points, rows, count, labels);
    for (int64_t at = 0; status == IBC_OK && at < count; at += 1 + nearest->length)
        for (int choice = 0; 1 << choice <= nearest->length; choice++)
            add_loss(sums, choice,
                     winner_of(nearest->lists + at + 1, labels + at + 1, 1 << choice) !=
                         labels[at]);
    if (status == IBC_OK)
        ibc_count_categories(points->team, source, &source->labels, sizes);
    for (int32_t code = 0; status == IBC_OK && code < source->labels.count; code++)
        largest = ibc_max(largest, sizes[code]);
    found->chance_error = (double)(source->rows - largest) / (double)source->rows;
    free(rows);
    free(labels);
    free(sizes);
    return status;
}

/* The room in which targets are judged. All but `rows` have a target's width for each item. */
typedef struct {
    int64_t width;
    double *own;                       /* for each own row */
    double *truths, *totals, *fetched; /* for each judged row, and room for one at least */
    int64_t *rows;
} target_work;

static ibc_status find_spread(const ibc_points *points, ibc_source *targets, const target_work *w,
                              double *spread)
{
    IBC_TRY(ibc_agree(points->team, ibc_source_read_doubles(targets, points->first_row,
                                                            points->own_rows, w->own)));
    double *mean = w->fetched;
    IBC_TRY(ibc_find_mean_row(points->team, targets, mean));
    ibc_exact_sum squares = {0};
    for (int64_t i = 0; i < points->own_rows * w->width; i++) {
        double gap = w->own[i] - mean[i % w->width];
        ibc_exact_sum_add(&squares, gap * gap);
    }
    ibc_reduce_sums(points->team, &squares, 1);
    *spread = sqrt(ibc_exact_sum_value(&squares) / (double)targets->rows);
    return IBC_OK;
}

static ibc_status fetch_targets(const ibc_points *points, const ibc_nearest_rows *nearest,
                                const target_work *w, int place, double *out)
{
    for (int64_t i = 0; i < nearest->count; i++)
        w->rows[i] = nearest->lists[i * (1 + nearest->length) + place].row;
    return ibc_look_up_rows(points, w->own, w->width * (int64_t)sizeof *out, w->rows,
                            nearest->count, out);
}

static ibc_status judge_means(const ibc_points *points, const ibc_nearest_rows *nearest,
                              const target_work *w, double spread, loss_sums *sums)
{
    IBC_TRY(fetch_targets(points, nearest, w, 0, w->truths));
    for (int k = 1, choice = 0; 1 << choice <= nearest->length; choice += k++ == 1 << choice) {
        IBC_TRY(fetch_targets(points, nearest, w, k, w->fetched));
        for (int64_t row = 0; row < nearest->count; row++) {
            double loss = 0;
            for (int64_t i = row * w->width; i < (row + 1) * w->width; i++) {
                w->totals[i] += (w->fetched[i] - w->truths[i]) / spread;
                loss += (w->totals[i] / k) * (w->totals[i] / k);
            }
            if (k == 1 << choice)
                add_loss(sums, choice, loss);
        }
    }
    return IBC_OK;
}

static ibc_status judge_targets(const ibc_points *points, const ibc_nearest_rows *nearest,
                                ibc_source *targets, loss_sums *sums, ibc_knn_error *found)
{
    int64_t width = targets->features, size = (nearest->count + 1) * width;
    target_work w = {width,
                     ibc_allocate(points->own_rows * width, sizeof(double)),
                     ibc_allocate(size, sizeof(double)),
                     ibc_allocate(size, sizeof(double)),
                     ibc_allocate(size, sizeof(double)),
                     ibc_allocate(nearest->count, sizeof(int64_t))};
    bool allocated = w.own && w.truths && w.totals && w.fetched && w.rows;
    ibc_status status = ibc_agree(points->team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = find_spread(points, targets, &w, &found->target_spread);
    if (status == IBC_OK)
        status = judge_means(points, nearest, &w, found->target_spread, sums);
    found->chance_error = 1;
    free(w.own);
    free(w.truths);
    free(w.totals);
    free(w.fetched);
    free(w.rows);
    return status;
}

static void take_best(const ibc_team *team, const ibc_nearest_rows *nearest, bool are_squares,
                      loss_sums *sums, ibc_knn_error *found)
{
    double count = (double)ibc_reduce_integer(team, nearest->count, IBC_SUM);
    ibc_reduce_sums(team, sums->losses, K_CHOICES);
    ibc_reduce_sums(team, sums->squares, K_CHOICES);
    int best = 0;
    for (int choice = 1; 1 << choice <= nearest->length; choice++)
        if (ibc_exact_sum_value(&sums->losses[choice]) < ibc_exact_sum_value(&sums->losses[best]))
            best = choice;
    double mean = ibc_exact_sum_value(&sums->losses[best]) / count;
    double variance = ibc_exact_sum_value(&sums->squares[best]) / count - mean * mean;
    found->k = 1 << best;
    found->error = are_squares ? sqrt(mean) : mean;
    found->standard_error = variance < 0 ? 0 : sqrt(variance / count);
    if (are_squares && mean > 0)
        found->standard_error /= 2 * found->error;
}

ibc_status ibc_measure_knn_error(ibc_points *points, const ibc_graph *graph, ibc_source *targets,
                                 uint64_t seed, ibc_knn_error *found)
{
    ibc_nearest_rows nearest;
    loss_sums sums = {0};
    ibc_status status = ibc_find_nearest_rows(points, graph, seed, &nearest);
    if (status == IBC_OK)
        status = targets ? judge_targets(points, &nearest, targets, &sums, found)
                         : judge_labels(points, &nearest, &sums, found);
    if (status == IBC_OK && nearest.length > 0)
        take_best(points->team, &nearest, targets != NULL, &sums, found);
    free(nearest.lists);
    return status;
}
