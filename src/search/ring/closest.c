#include "search/ring/closest.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/reduce.h"
#include "parallel/transfer.h"

#include <stdlib.h>

void ibc_share_other_cap(const ibc_team *team, ibc_nearest *nearest, const ibc_list_entry *lists,
                         int64_t own_rows)
{
    if (!nearest->lowest.counts)
        return;
    ibc_count_others(nearest, lists, own_rows);
    ibc_reduce_integers(team, nearest->lowest.counts, IBC_LOWEST_BINS, IBC_SUM);
    nearest->other_cap = ibc_lowest_recount(&nearest->lowest);
}

ibc_status ibc_share_closest(const ibc_team *team, ibc_nearest *nearest)
{
    const ibc_goal *goal = nearest->goal;
    int64_t bytes = goal->closest_pairs * (int64_t)sizeof *nearest->pairs;
    ibc_flush_pairs(nearest);
    ibc_found_pair *others = ibc_allocate(bytes, 1);
    ibc_status status = ibc_agree(team, others ? IBC_OK : IBC_ERROR_MEMORY);
    /* A binomial tree towards rank 0. */
    for (int step = 1; status == IBC_OK && step < team->size && team->rank % step == 0; step *= 2) {
        if (team->rank % (2 * step) != 0) {
            ibc_send(team, nearest->pairs, bytes, team->rank - step, IBC_TAG_LISTS);
        } else if (team->rank + step < team->size) {
            ibc_receive(team, others, bytes, team->rank + step, IBC_TAG_LISTS);
            ibc_merge_pairs(nearest, others);
        }
    }
    free(others);
    IBC_TRY(status);
    ibc_team_broadcast(team, nearest->pairs, bytes, 0);
    if (goal->class_margins) {
        ibc_reduce_reals(team, nearest->class_squares, (int64_t)goal->classes * goal->classes,
                         IBC_LEAST);
        ibc_refresh_class_reaches(nearest);
    }
    return IBC_OK;
}
