/* Small data sets of many kinds, and their graphs by the plainest possible search. */
#ifndef IBC_TESTS_BRUTE_FORCE_H
#define IBC_TESTS_BRUTE_FORCE_H

#include "search/graph.h"

typedef enum {
    DATA_NOISE,
    DATA_MANIFOLD,
    DATA_GRID, /* many ties and duplicates */
    DATA_NEAR_DUPLICATES,
    DATA_FAR_OUTLIERS,
    DATA_CONSTANT_COLUMNS,
    DATA_RANK_ONE,
    DATA_SORTED_CLASSES, /* and far apart */
    DATA_TWO_VALUED,
    DATA_OFFSET,
    DATA_HUGE,
    DATA_TINY,
    DATA_EXTREMES, /* of the element type */
    DATA_PICTURES, /* square, and in colour if the features allow */
    DATA_SPARSE,
    DATA_CROWDS,      /* two tight clumps among other rows */
    DATA_HUGE_COLUMN, /* of a few values, beside which the others are tiny */
    DATA_KINDS
} data_kind;

typedef struct {
    data_kind kind;
    ibc_element element;
    int64_t rows, features;
    int32_t classes;
    uint64_t seed;
} data_recipe;

/* Every rank makes all of it. Close it with ibc_source_close. */
ibc_source *data_make(const data_recipe *recipe);

enum { MOST_LONG_LISTS = 60 };

/* Collective. Asks for long lists for some of the points. */
void ask_for_long_lists(const ibc_points *points, int64_t *room, ibc_goal *goal);

/* NULL if the graph is the one that direct differences give; otherwise the first difference. */
const char *brute_force_check(const ibc_points *points, const ibc_goal *goal,
                              const ibc_graph *graph);

#endif
