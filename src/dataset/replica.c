#include "dataset/replica.h"

#include "base/memory.h"
#include "base/status.h"
#include "source/memory.h"

ibc_status ibc_replica_make(const ibc_team *team, ibc_source *source, ibc_source **replica)
{
    const int64_t *starts = source->shard_starts, *own = starts + team->rank;
    int64_t bytes = source->features * (int64_t)ibc_element_bytes(source->element);
    ibc_source *made = *replica = ibc_allocate(1, sizeof *made);
    char *all = NULL;
    ibc_status status = IBC_ERROR_MEMORY;
    if (made) {
        *made = (ibc_source){.name = ibc_text_copy(source->name),
                             .rows = source->rows,
                             .features = source->features,
                             .element = source->element,
                             .scale = source->scale};
        all = made->name ? ibc_allocate_bulk(source->rows * bytes, 1) : NULL;
    }
    if (all)
        status = ibc_source_read_from_memory(made, (ibc_memory_run){.values = all, .owned = all});
    if (status == IBC_OK)
        status = source->read(source, own[0], own[1] - own[0], all + own[0] * bytes);
    IBC_TRY(ibc_agree(team, status));
    for (int rank = 0; rank < team->size; rank++)
        ibc_team_broadcast(team, all + starts[rank] * bytes,
                           (starts[rank + 1] - starts[rank]) * bytes, rank);
    return IBC_OK;
}
