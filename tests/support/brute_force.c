#include "support/brute_force.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A squared distance: an integer of up to 192 bits, or a float64 to be scaled. */
typedef struct {
    uint64_t high;
    unsigned __int128 low;
    double real;
} square;

typedef struct {
    square distance;
    int64_t rows[2];
} row_pair;

typedef struct {
    const ibc_source *source;
    int64_t rows;
    double scale;     /* a power of two that keeps float64 squares in range */
    double *reals;    /* scaled */
    __int128 *wholes; /* for integer data instead */
    int64_t *point_of;
    square *line; /* one row's distances to all */
} truth;

static char difference[256];

#define DIFFERS(...) (snprintf(difference, sizeof difference, __VA_ARGS__), difference)

static void *must_allocate(int64_t count, size_t bytes)
{
    void *memory = ibc_allocate(count, bytes);
    if (!memory)
        abort();
    return memory;
}

static void read_values(truth *t, ibc_source *source)
{
    int64_t count = source->rows * source->features;
    size_t bytes = ibc_element_bytes(source->element);
    uint8_t *raw = must_allocate(count, bytes);
    source->read(source, 0, source->rows, raw);
    t->reals = must_allocate(count, sizeof *t->reals);
    ibc_element_to_doubles(source->element, raw, count, t->reals);
    t->scale = 1;
    if (ibc_element_is_integer(source->element)) {
        t->wholes = must_allocate(count, sizeof *t->wholes);
        for (int64_t i = 0; i < count; i++) {
            uint64_t word = 0;
            memcpy(&word, raw + i * bytes, bytes);
            t->wholes[i] = t->reals[i] < 0 ? (__int128)word - ((__int128)1 << 8 * bytes) : word;
        }
    } else {
        double largest = 0x1p-1000;
        for (int64_t i = 0; i < count; i++)
            largest = fmax(largest, fabs(t->reals[i]));
        t->scale = ldexp(1, -ilogb(largest));
        for (int64_t i = 0; i < count; i++)
            t->reals[i] *= t->scale;
    }
    free(raw);
}

/* Floating terms are added in the documented order: eight running sums, then the remainder. */
static square measure(const truth *t, int64_t a, int64_t b)
{
    int64_t features = t->source->features, f = 0;
    square sum = {0};
    for (; t->wholes && f < features; f++) {
        __int128 gap = t->wholes[a * features + f] - t->wholes[b * features + f];
        uint64_t size = (uint64_t)(gap < 0 ? -gap : gap);
        unsigned __int128 term = (unsigned __int128)size * size;
        sum.low += term;
        sum.high += sum.low < term;
    }
    const double *x = t->reals + a * features, *y = t->reals + b * features;
    double s[8] = {0};
    for (; f < features / 8 * 8; f++)
        s[f % 8] += (x[f] - y[f]) * (x[f] - y[f]);
    sum.real = ((s[0] + s[1]) + (s[2] + s[3])) + ((s[4] + s[5]) + (s[6] + s[7]));
    for (; f < features; f++)
        sum.real += (x[f] - y[f]) * (x[f] - y[f]);
    return sum;
}

static int compare_squares(square a, square b)
{
    if (a.high != b.high)
        return a.high < b.high ? -1 : 1;
    if (a.low != b.low)
        return a.low < b.low ? -1 : 1;
    return (a.real > b.real) - (a.real < b.real);
}

static bool is_zero(square a)
{
    return compare_squares(a, (square){0}) == 0;
}

/* Bit for bit, except where an integer has more digits than a double. */
static bool has_length(const truth *t, square expected, double found)
{
    if (!t->wholes)
        return found == sqrt(expected.real) / t->scale;
    double length = sqrt(0x1p128 * (double)expected.high + (double)expected.low);
    return length < 0x1p26 ? found == length : fabs(found - length) <= 4e-16 * length;
}

static bool precedes(const row_pair *a, const row_pair *b)
{
    int order = compare_squares(a->distance, b->distance);
    if (order == 0 && a->rows[0] == b->rows[0])
        return a->rows[1] < b->rows[1];
    return order == 0 ? a->rows[0] < b->rows[0] : order < 0;
}

/* The least candidate that comes after `after`, which may be -1; -1 if there is none. */
static int64_t next_nearest(const truth *t, const bool *candidates, int64_t after)
{
    int64_t best = -1;
    for (int64_t row = 0; row < t->rows; row++) {
        int order = after < 0 ? 1 : compare_squares(t->line[row], t->line[after]);
        if (candidates[row] && (order > 0 || (order == 0 && row > after)) &&
            (best < 0 || compare_squares(t->line[row], t->line[best]) < 0))
            best = row;
    }
    return best;
}

static const char *check_list(const truth *t, int64_t row, const bool *candidates,
                              const ibc_neighbor *found, int count)
{
    int64_t expected = -1;
    for (int i = 0; i < count; i++) {
        expected = i > 0 && expected < 0 ? -1 : next_nearest(t, candidates, expected);
        if (found[i].row != expected ||
            (expected >= 0 && !has_length(t, t->line[expected], found[i].distance)))
            return DIFFERS("row %lld, place %d of %d: found %lld at %.17g, expected %lld",
                           (long long)row, i, count, (long long)found[i].row, found[i].distance,
                           (long long)expected);
    }
    return NULL;
}

static const char *check_row(truth *t, const ibc_goal *goal, const ibc_graph *graph, int64_t row,
                             int64_t own, bool *candidates)
{
    const int32_t *labels = t->source->labels.codes;
    int64_t point = t->point_of[row];
    bool is_anchor = !goal->anchors || goal->anchors[point], is_mixed = false;
    for (int64_t other = 0; other < t->rows; other++) {
        t->line[other] = measure(t, row, other);
        candidates[other] = is_anchor && t->point_of[other] == other && other != point;
        is_mixed |= t->point_of[other] == point && labels[other] != labels[row];
    }
    const char *found = check_list(t, row, candidates, graph->neighbors + own * graph->k, goal->k);
    const ibc_neighbor *long_list = ibc_graph_long_list(graph, row);
    for (int64_t i = 0; !found && i < goal->long_count; i++) {
        if (goal->long_rows[i] != row)
            continue;
        for (int64_t other = 0; other < t->rows; other++)
            candidates[other] = t->point_of[other] == other && other != point;
        found =
            long_list ? check_list(t, row, candidates, long_list, goal->long_k) : "no long list";
    }
    if (found || !goal->other_class)
        return found;
    memset(candidates, 0, (size_t)t->rows * sizeof *candidates);
    for (int64_t other = 0; other < t->rows && (is_anchor || goal->k > 0); other++)
        if (t->point_of[other] != point && (is_mixed || labels[other] != labels[row]))
            candidates[t->point_of[other]] = true;
    return check_list(t, row, candidates, graph->other_class + own * goal->other_class,
                      goal->other_class);
}

static bool same_points(const truth *t, const row_pair *a, const row_pair *b)
{
    const int64_t *of = t->point_of;
    return (of[a->rows[0]] == of[b->rows[0]] && of[a->rows[1]] == of[b->rows[1]]) ||
           (of[a->rows[0]] == of[b->rows[1]] && of[a->rows[1]] == of[b->rows[0]]);
}

/* Pairs come in ascending order of rows, so the first for any two points is their lowest. */
static void keep_pair(const truth *t, row_pair pair, row_pair *kept, int *count, int most)
{
    if (most == 0 || (*count == most && !precedes(&pair, &kept[most - 1])))
        return;
    for (int i = 0; i < *count; i++)
        if (same_points(t, &kept[i], &pair))
            return;
    int place = *count < most ? (*count)++ : most - 1;
    for (; place > 0 && precedes(&pair, &kept[place - 1]); place--)
        kept[place] = kept[place - 1];
    kept[place] = pair;
}

static const char *compare_margins(const truth *t, const ibc_graph *graph, const row_pair *pairs,
                                   int count, const square *margins)
{
    int32_t classes = t->source->labels.count;
    if (graph->pair_count != count)
        return DIFFERS("%d closest pairs, expected %d", (int)graph->pair_count, count);
    for (int i = 0; i < count; i++)
        if (memcmp(graph->pairs[i].rows, pairs[i].rows, sizeof pairs[i].rows) != 0 ||
            !has_length(t, pairs[i].distance, graph->pairs[i].distance))
            return DIFFERS("pair %d: found %lld, %lld, expected %lld, %lld", i,
                           (long long)graph->pairs[i].rows[0], (long long)graph->pairs[i].rows[1],
                           (long long)pairs[i].rows[0], (long long)pairs[i].rows[1]);
    for (int i = 0; margins && i < classes * classes; i++)
        if (is_zero(margins[i]) ? !isinf(graph->class_margins[i])
                                : !has_length(t, margins[i], graph->class_margins[i]))
            return DIFFERS("classes %d and %d: found %.17g", i / classes, i % classes,
                           graph->class_margins[i]);
    return NULL;
}

static const char *check_margins(const truth *t, const ibc_goal *goal, const ibc_graph *graph)
{
    const int32_t *labels = t->source->labels.codes;
    int32_t classes = t->source->labels.count;
    row_pair *pairs = must_allocate(goal->closest_pairs, sizeof *pairs);
    square *margins = must_allocate((int64_t)classes * classes, sizeof *margins);
    int count = 0;
    for (int64_t a = 0; a < t->rows; a++)
        for (int64_t b = a + 1; b < t->rows; b++) {
            if (labels[a] == labels[b] || t->point_of[a] == t->point_of[b])
                continue;
            square distance = measure(t, a, b), *margin = &margins[labels[a] * classes + labels[b]];
            keep_pair(t, (row_pair){distance, {a, b}}, pairs, &count, goal->closest_pairs);
            if (is_zero(*margin) || compare_squares(distance, *margin) < 0)
                *margin = margins[labels[b] * classes + labels[a]] = distance;
        }
    const char *found =
        compare_margins(t, graph, pairs, count, goal->class_margins ? margins : NULL);
    free(pairs);
    free(margins);
    return found;
}

static bool rows_equal(const truth *t, int64_t a, int64_t b)
{
    int64_t features = t->source->features;
    for (int64_t f = 0; f < features; f++)
        if (t->wholes ? t->wholes[a * features + f] != t->wholes[b * features + f]
                      : t->reals[a * features + f] != t->reals[b * features + f])
            return false;
    return true;
}

static const char *check_points(truth *t, const ibc_points *points)
{
    for (int64_t row = 0; row < t->rows; row++) {
        while (!rows_equal(t, row, t->point_of[row]))
            t->point_of[row]++;
        bool is_own = row >= points->first_row && row < points->first_row + points->own_rows;
        if (is_own && ibc_point_of(points, row) != t->point_of[row])
            return DIFFERS("row %lld is point %lld, expected %lld", (long long)row,
                           (long long)ibc_point_of(points, row), (long long)t->point_of[row]);
    }
    return NULL;
}

void ask_for_long_lists(const ibc_points *points, int64_t *room, ibc_goal *goal)
{
    int64_t rows[MOST_LONG_LISTS], count = 0;
    for (; count < MOST_LONG_LISTS && 7 * count < points->source->rows; count++)
        rows[count] = 7 * count;
    if (ibc_look_up_points(points, rows, count, room) != IBC_OK)
        abort();
    goal->long_k = (int)ibc_min(goal->k + 9, points->distinct_rows - 1);
    goal->long_rows = room;
    goal->long_count = 0;
    for (int64_t i = 0; goal->k > 0 && goal->k < goal->long_k && i < count; i++)
        if (room[i] == rows[i])
            room[goal->long_count++] = rows[i];
}

const char *brute_force_check(const ibc_points *points, const ibc_goal *goal,
                              const ibc_graph *graph)
{
    truth t = {.source = points->source, .rows = points->source->rows};
    read_values(&t, points->source);
    t.point_of = must_allocate(t.rows, sizeof *t.point_of);
    t.line = must_allocate(t.rows, sizeof *t.line);
    bool *candidates = must_allocate(t.rows, sizeof *candidates);
    const char *found = check_points(&t, points);
    for (int64_t own = 0; !found && own < points->own_rows; own++)
        found = check_row(&t, goal, graph, points->first_row + own, own, candidates);
    if (!found && points->team->rank == points->team->size - 1)
        found = check_margins(&t, goal, graph);
    free(candidates);
    free(t.reals);
    free(t.wholes);
    free(t.point_of);
    free(t.line);
    return found;
}
