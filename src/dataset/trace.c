#include "dataset/trace.h"

#include "base/memory.h"
#include "base/status.h"
#include "parallel/route.h"

#include <stdlib.h>

static ibc_status look_up_in_shards(const ibc_team *team, const ibc_source *view, int64_t *rows,
                                    int64_t count)
{
    int64_t *asked = ibc_allocate(2 * count, sizeof *asked), wanted = 0;
    ibc_status status = ibc_agree(team, asked ? IBC_OK : IBC_ERROR_MEMORY);
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        if (rows[i] >= 0)
            asked[wanted++] = rows[i];
    const int64_t *own = view->parent.rows + (view->shard_starts[team->rank] - view->parent.first);
    if (status == IBC_OK)
        status =
            ibc_look_up(team, view->shard_starts, own, sizeof *own, asked, wanted, asked + wanted);
    for (int64_t i = 0, found = wanted; status == IBC_OK && i < count; i++)
        if (rows[i] >= 0)
            rows[i] = asked[found++];
    free(asked);
    return status;
}

ibc_status ibc_trace_rows(const ibc_team *team, const ibc_source *source, int64_t *rows,
                          int64_t count)
{
    for (; source->parent.source; source = source->parent.source) {
        if (source->parent.rows && source->shard_starts)
            IBC_TRY(look_up_in_shards(team, source, rows, count));
        else if (source->parent.rows)
            for (int64_t i = 0; i < count; i++)
                rows[i] = rows[i] < 0 ? -1 : source->parent.rows[rows[i]];
    }
    return IBC_OK;
}

ibc_status ibc_number_rows(const ibc_team *team, ibc_source *source, int64_t *rows, int64_t count)
{
    IBC_TRY(ibc_trace_rows(team, source, rows, count));
    const ibc_source *root = ibc_root_source(source);
    for (int64_t i = 0; i < count; i++)
        rows[i] = rows[i] < 0 ? -1 : ibc_row_number(root, rows[i]);
    return IBC_OK;
}
