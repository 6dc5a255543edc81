/* All the rows, listed class by class or group by group. The list is shared out among the ranks. */
#ifndef IBC_DATASET_CATEGORY_INDEX_H
#define IBC_DATASET_CATEGORY_INDEX_H

#include "parallel/team.h"
#include "source/source.h"

typedef struct {
    const ibc_team *team;
    int64_t *starts;             /* where each category begins in the list, and then its end */
    int64_t *own_starts;         /* where the rows that this rank reads begin, in each category */
    int64_t *part_starts, *part; /* each rank's part of the list, and this one's */
} ibc_category_index;

/* Collective. Sets each category's number of rows. */
void ibc_count_categories(const ibc_team *team, const ibc_source *source,
                          const ibc_categories *categories, int64_t *sizes);

/* Collective. Release the index even on failure. */
ibc_status ibc_category_index_make(const ibc_team *team, const ibc_source *source,
                                   const ibc_categories *categories, ibc_category_index *index);
void ibc_category_index_release(ibc_category_index *index);

/* Collective. The rows at some places in the list. */
ibc_status ibc_category_index_rows(const ibc_category_index *index, const int64_t *places,
                                   int64_t count, int64_t *rows);

/* Collective. A view of one category's rows, in which each rank can read only its own shard. */
ibc_status ibc_category_view(const ibc_category_index *index, ibc_source *source, int32_t code,
                             ibc_source **view);

#endif
