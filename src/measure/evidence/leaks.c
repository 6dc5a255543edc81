/* A test row leaks if it equals a training row, or nearly repeats one by the rule of
 * near_duplicates.h: a step between its nearest training rows is far longer than chance allows. */
#include "measure/evidence/leaks.h"

#include "base/memory.h"
#include "base/names.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/trace.h"
#include "estimate/dimension.h"
#include "parallel/reduce.h"
#include "parallel/route.h"
#include "search/queries.h"

#include <math.h>
#include <stdlib.h>

enum { SOUGHT = 10 };
enum { TEST, TRAINING }; /* the sides of a pair */

/* Clean data show a near leak at about one of this many sets. */
static const double SETS_PER_FALSE_ALARM = 1e3;

typedef struct {
    const ibc_team *team;
    const ibc_task_data *data;
    ibc_query_search search;
    ibc_listed_pair *pairs; /* this rank's test rows, each with its nearest training row */
} matching;

typedef struct {
    double longest;      /* of those that at least double the distance; else 0 */
    double mean_of_rest; /* NaN if there are too few to tell */
} steps;

static steps steps_of(const ibc_neighbor *nearest)
{
    if (nearest[SOUGHT - 1].row < 0 || nearest[0].distance == 0)
        return (steps){0, NAN};
    double total = 0, longest = 0, doubling = 0, expected = 0;
    for (int j = 1; j < SOUGHT; j++) {
        double step = j * ibc_log_ratio(nearest[j].distance, nearest[j - 1].distance);
        total += step;
        expected += 1 - 1.0 / j;
        longest = fmax(longest, step);
        if (nearest[j].distance > 2 * nearest[j - 1].distance)
            doubling = fmax(doubling, step);
    }
    return (steps){doubling, (total - longest) / expected};
}

static double mean_step(const matching *m)
{
    ibc_exact_sum sum = {0};
    int64_t count = 0;
    for (int64_t i = 0; i < m->search.count; i++) {
        double mean = steps_of(m->search.nearest + i * SOUGHT).mean_of_rest;
        if (!isnan(mean))
            ibc_exact_sum_add(&sum, mean);
        count += !isnan(mean);
    }
    ibc_reduce_sums(m->team, &sum, 1);
    return ibc_exact_sum_value(&sum) / (double)ibc_reduce_integer(m->team, count, IBC_SUM);
}

/* Leaves only the pairs that leak, and gives their number. */
static int64_t keep_leaks(const matching *m)
{
    double usual = mean_step(m);
    double threshold = log(SETS_PER_FALSE_ALARM * SOUGHT * (double)m->data->test->rows);
    int64_t count = 0;
    for (int64_t i = 0; i < m->search.count; i++) {
        steps own = steps_of(m->search.nearest + i * SOUGHT);
        if (m->pairs[i].distance == 0 || own.longest > threshold * fmax(usual, own.mean_of_rest))
            m->pairs[count++] = m->pairs[i];
    }
    return count;
}

static ibc_status label_training_rows(const matching *m)
{
    const ibc_categories *labels = &m->data->source->labels;
    const int64_t *starts = ibc_interleaved_starts(m->search.both, IBC_SIDE_ROWS);
    int64_t count = m->search.count, *rows = ibc_allocate(count, sizeof *rows);
    int32_t *found = ibc_allocate(count, sizeof *found);
    ibc_status status = ibc_agree(m->team, rows && found ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        rows[i] = m->pairs[i].rows[TRAINING];
    if (status == IBC_OK)
        status = ibc_look_up(m->team, starts,
                             labels->codes + (starts[m->team->rank] - labels->first_row),
                             sizeof *found, rows, count, found);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        m->pairs[i].labels[TRAINING] = found[i];
    free(rows);
    free(found);
    return status;
}

static ibc_status make_pairs(matching *m)
{
    const ibc_query_search *search = &m->search;
    const ibc_source *test = m->data->test;
    m->pairs = ibc_allocate(search->count, sizeof *m->pairs);
    IBC_TRY(ibc_agree(m->team, m->pairs ? IBC_OK : IBC_ERROR_MEMORY));
    for (int64_t i = 0, row = search->first; i < search->count; i++, row++) {
        ibc_neighbor nearest = search->nearest[i * SOUGHT];
        m->pairs[i] =
            (ibc_listed_pair){{row, nearest.row},
                              {test->labels.codes ? ibc_category_of(&test->labels, row) : 0},
                              nearest.distance * search->both->scale};
    }
    return m->data->source->labels.codes ? label_training_rows(m) : IBC_OK;
}

/* Classes are matched by name. `codes` gets the training set's code of each test class, or -1. */
static ibc_status match_classes(const ibc_categories *training, const ibc_categories *test,
                                int32_t *codes)
{
    ibc_names names = {0};
    ibc_status status = IBC_OK;
    for (int32_t code = 0; status == IBC_OK && code < training->count; code++)
        status = ibc_names_add(&names, training->names[code], &(int32_t){0});
    for (int32_t code = 0; status == IBC_OK && code < test->count; code++)
        codes[code] = ibc_names_find(&names, test->names[code]);
    ibc_names_free(&names);
    return status;
}

static ibc_status count_errors(const matching *m, ibc_leaks *leaks)
{
    const ibc_categories *test = &m->data->test->labels;
    int32_t *codes = ibc_allocate(test->count, sizeof *codes);
    ibc_status status = ibc_agree(
        m->team, codes ? match_classes(&m->data->source->labels, test, codes) : IBC_ERROR_MEMORY);
    for (int32_t code = 0; status == IBC_OK && code < test->count; code++)
        leaks->has_nn_error |= codes[code] >= 0;
    if (status == IBC_OK && leaks->has_nn_error) {
        int64_t wrong = 0;
        for (int64_t i = 0; i < m->search.count; i++)
            wrong += codes[m->pairs[i].labels[TEST]] != m->pairs[i].labels[TRAINING];
        leaks->nn_error =
            (double)ibc_reduce_integer(m->team, wrong, IBC_SUM) / (double)m->data->test->rows;
    }
    free(codes);
    return status;
}

static int compare_leaks(const void *left, const void *right)
{
    const ibc_listed_pair *a = left, *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->rows[TEST] > b->rows[TEST]) - (a->rows[TEST] < b->rows[TEST]);
}

/* Gives rank 0 the nearest of all the ranks' leaks. */
static ibc_status list_nearest(const matching *m, int64_t leaked, int64_t most, ibc_pair_list *list)
{
    qsort(m->pairs, (size_t)leaked, sizeof *m->pairs, compare_leaks);
    int64_t count = ibc_min(leaked, most);
    int *to_first_rank = ibc_allocate(count, sizeof *to_first_rank);
    ibc_route route = {0};
    ibc_status status = ibc_agree(m->team, to_first_rank ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_route_to_ranks(m->team, to_first_rank, count, &route);
    if (status == IBC_OK) {
        list->pairs = ibc_allocate(route.arrivals, sizeof *list->pairs);
        status = ibc_agree(m->team, list->pairs ? IBC_OK : IBC_ERROR_MEMORY);
    }
    if (status == IBC_OK)
        status = ibc_route_send(&route, m->pairs, sizeof *list->pairs, list->pairs);
    if (status == IBC_OK) {
        qsort(list->pairs, (size_t)route.arrivals, sizeof *list->pairs, compare_leaks);
        list->count = ibc_min(route.arrivals, most);
    }
    ibc_route_release(&route);
    free(to_first_rank);
    return status;
}

static ibc_status draw_leaks(const matching *m, int64_t listed, ibc_leaks *leaks)
{
    int64_t places[IBC_PAIRS_DRAWN][2] = {{0}}, count = ibc_min(listed, IBC_PAIRS_DRAWN);
    for (int64_t i = 0; m->team->rank == 0 && i < count; i++) {
        const int64_t *rows = leaks->nearest.pairs[i].rows;
        places[i][TEST] = ibc_interleaved_place(m->search.both, IBC_SIDE_QUERIES, rows[TEST]);
        places[i][TRAINING] = ibc_interleaved_place(m->search.both, IBC_SIDE_ROWS, rows[TRAINING]);
    }
    ibc_team_broadcast(m->team, places, sizeof places, 0);
    return ibc_draw_rows(m->search.points, (const int64_t *)places, count, 2, &leaks->pictures);
}

/* The test set is never a selection of rows, but the training set may be. */
static ibc_status trace_training_rows(const matching *m, const ibc_pair_list *list)
{
    int64_t *rows = ibc_allocate(list->count, sizeof *rows);
    ibc_status status = ibc_agree(m->team, rows ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < list->count; i++)
        rows[i] = list->pairs[i].rows[TRAINING];
    if (status == IBC_OK)
        status = ibc_trace_rows(m->team, m->data->source, rows, list->count);
    for (int64_t i = 0; status == IBC_OK && i < list->count; i++)
        list->pairs[i].rows[TRAINING] = rows[i];
    free(rows);
    return status;
}

static ibc_status find(matching *m, const ibc_measure_settings *settings, ibc_leaks *leaks)
{
    const ibc_task_data *data = m->data;
    int64_t most = settings->evidence.max_listed;
    IBC_TRY(ibc_query_search_start(m->team, data->source, data->test, &settings->execution,
                                   &m->search));
    IBC_TRY(ibc_query_search_run(&m->search, SOUGHT));
    IBC_TRY(make_pairs(m));
    if (data->source->labels.codes && data->test->labels.codes)
        IBC_TRY(count_errors(m, leaks));
    int64_t leaked = keep_leaks(m);
    leaks->sought = true;
    leaks->count = ibc_reduce_integer(m->team, leaked, IBC_SUM);
    IBC_TRY(list_nearest(m, leaked, most, &leaks->nearest));
    IBC_TRY(draw_leaks(m, ibc_min(leaks->count, most), leaks));
    return trace_training_rows(m, &leaks->nearest);
}

ibc_status ibc_find_leaks(const ibc_team *team, const ibc_task_data *data,
                          const ibc_measure_settings *settings, ibc_leaks *leaks)
{
    matching m = {team, .data = data};
    ibc_status status = find(&m, settings, leaks);
    ibc_query_search_release(&m.search);
    free(m.pairs);
    return status;
}

void ibc_leaks_free(ibc_leaks *leaks)
{
    free(leaks->nearest.pairs);
    free(leaks->pictures.pixels);
}
