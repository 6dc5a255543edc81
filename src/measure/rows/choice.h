/* Which of a source's rows are wanted. Each rank knows this of its own shard alone. */
#ifndef IBC_MEASURE_ROWS_CHOICE_H
#define IBC_MEASURE_ROWS_CHOICE_H

#include "parallel/team.h"
#include "source/source.h"

typedef struct {
    int64_t first_row;
    int64_t own_rows;
    bool *left_out; /* for each own row; NULL on every rank if none is. The owner frees it. */
    int64_t count;  /* of the rows that all the ranks keep */
} ibc_row_choice;

/* Local. */
static inline ibc_row_choice ibc_all_rows(const ibc_team *team, const ibc_source *source)
{
    int64_t first = ibc_shard_start(source, team->rank, team->size);
    return (ibc_row_choice){first, ibc_shard_start(source, team->rank + 1, team->size) - first,
                            NULL, source->rows};
}

static inline bool ibc_keeps_row(const ibc_row_choice *choice, int64_t own)
{
    return !choice->left_out || !choice->left_out[own];
}

#endif
