/* The table with a line for each measured row. */
#ifndef IBC_MEASURE_PER_ROW_H
#define IBC_MEASURE_PER_ROW_H

#include "search/graph.h"

/* What the lines are made from. */
typedef struct {
    const ibc_points *points;
    const ibc_graph *graph;
    int k;
    int64_t (*related)[3]; /* for each own row, the numbers of the three rows that its line names */
} ibc_row_table;

/* Rows are by their numbers in the user's file. What a row lacks is -1, NaN or NULL. */
typedef struct {
    int64_t row;
    char *name; /* the caller frees it */
    const char *label;
    int64_t nearest_row;
    double nearest_distance;
    double local_dimension;
    int64_t duplicate_of;
    int64_t near_duplicate_of;
} ibc_row_line;

/* Collective. `near_earlier` is as in ibc_near_duplicates. Release the table even on failure. */
ibc_status ibc_row_table_make(const ibc_points *points, const ibc_graph *graph, int k,
                              const int64_t *near_earlier, ibc_row_table *table);
void ibc_row_table_release(ibc_row_table *table);

/* Local. `own` counts from the start of this rank's shard. */
ibc_status ibc_row_line_of(const ibc_row_table *table, int64_t own, ibc_row_line *line);

/* Collective. Rank 0 replaces the file by the table as CSV, which it gets a piece at a time. */
ibc_status ibc_row_table_write(const ibc_row_table *table, const char *path);

#endif
