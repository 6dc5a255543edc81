#include "parallel/gather.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <string.h>

typedef enum { TO_ALL, TO_FIRST } recipients;

static ibc_status gather_in_place(const ibc_team *team, void *items, int count, int item_bytes,
                                  recipients to)
{
    if (team->size == 1 || item_bytes == 0)
        return IBC_OK;
    int *counts = ibc_allocate(2LL * team->size, sizeof *counts);
    ibc_status status = ibc_agree(team, counts ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        int *starts = counts + team->size;
        ibc_team_gather_all(team, &count, sizeof count, counts);
        for (int rank = 1; rank < team->size; rank++)
            starts[rank] = starts[rank - 1] + counts[rank - 1];
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(item_bytes, MPI_BYTE, &type);
        MPI_Type_commit(&type);
        if (to == TO_ALL)
            MPI_Allgatherv(MPI_IN_PLACE, count, type, items, counts, starts, type, team->comm);
        else
            MPI_Gatherv(team->rank == 0 ? MPI_IN_PLACE : items, count, type,
                        team->rank == 0 ? items : NULL, counts, starts, type, 0, team->comm);
        MPI_Type_free(&type);
    }
    free(counts);
    return status;
}

ibc_status ibc_team_complete(const ibc_team *team, void *all, int64_t count, int64_t item_bytes)
{
    return gather_in_place(team, all, (int)count, (int)item_bytes, TO_ALL);
}

ibc_status ibc_team_collect(const ibc_team *team, void *items, int64_t count, int64_t item_bytes)
{
    return gather_in_place(team, items, (int)count, (int)item_bytes, TO_FIRST);
}

ibc_status ibc_team_gather_items(const ibc_team *team, const void *mine, int64_t count,
                                 int item_bytes, void **all, int64_t *total)
{
    int64_t before = count;
    ibc_count_before(team, &before, 1);
    *total = ibc_reduce_integer(team, count, IBC_SUM);
    if (*total > INT32_MAX)
        return IBC_FAIL(IBC_ERROR_MEMORY, "the ranks cannot share a list of over 2^31 items");
    *all = ibc_allocate(*total, (size_t)item_bytes);
    IBC_TRY(ibc_agree(team, *all ? IBC_OK : IBC_ERROR_MEMORY));
    if (count > 0)
        memcpy((char *)*all + before * item_bytes, mine, (size_t)(count * item_bytes));
    return *total > 0 ? ibc_team_complete(team, *all, count, item_bytes) : IBC_OK;
}
