#include "dataset/category_index.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/ordered.h"
#include "parallel/reduce.h"
#include "parallel/route.h"
#include "source/view.h"

#include <stdlib.h>
#include <string.h>

static void count_own(const ibc_team *team, const ibc_source *source,
                      const ibc_categories *categories, int64_t *sizes)
{
    memset(sizes, 0, (size_t)categories->count * sizeof *sizes);
    int64_t end = ibc_shard_start(source, team->rank + 1, team->size);
    for (int64_t row = ibc_shard_start(source, team->rank, team->size); row < end; row++)
        sizes[ibc_category_of(categories, row)]++;
}

void ibc_count_categories(const ibc_team *team, const ibc_source *source,
                          const ibc_categories *categories, int64_t *sizes)
{
    count_own(team, source, categories, sizes);
    ibc_reduce_integers(team, sizes, categories->count, IBC_SUM);
}

static void find_starts(const ibc_source *source, const ibc_categories *categories,
                        const ibc_category_index *index)
{
    const ibc_team *team = index->team;
    ibc_count_categories(team, source, categories, index->starts + 1);
    count_own(team, source, categories, index->own_starts);
    ibc_count_before(team, index->own_starts, categories->count);
    for (int32_t code = 0; code < categories->count; code++) {
        index->own_starts[code] += index->starts[code];
        index->starts[code + 1] += index->starts[code];
    }
    for (int rank = 0; rank <= team->size; rank++)
        index->part_starts[rank] = ibc_part_start(source->rows, rank, team->size);
}

static ibc_status list_rows(const ibc_category_index *index, const ibc_categories *categories,
                            int64_t first, int64_t count, int64_t *places)
{
    for (int64_t i = 0; i < count; i++)
        places[i] = index->own_starts[ibc_category_of(categories, first + i)]++;
    ibc_route route;
    ibc_status status =
        ibc_route_to_entries(index->team, index->part_starts, places, count, &route);
    int64_t *rows = places;
    for (int64_t i = 0; i < count; i++) {
        index->own_starts[ibc_category_of(categories, first + i)]--;
        rows[i] = first + i;
    }
    if (status == IBC_OK)
        status = ibc_route_send(&route, rows, sizeof *rows, index->part);
    ibc_route_release(&route);
    return status;
}

ibc_status ibc_category_index_make(const ibc_team *team, const ibc_source *source,
                                   const ibc_categories *categories, ibc_category_index *index)
{
    int64_t first = ibc_shard_start(source, team->rank, team->size);
    int64_t count = ibc_shard_start(source, team->rank + 1, team->size) - first;
    *index = (ibc_category_index){
        team, ibc_allocate(categories->count + 1, sizeof(int64_t)),
        ibc_allocate(categories->count, sizeof(int64_t)),
        ibc_allocate(team->size + 1, sizeof(int64_t)),
        ibc_allocate(ibc_divide_up(source->rows, team->size), sizeof(int64_t))};
    int64_t *places = ibc_allocate(count, sizeof *places);
    bool allocated =
        index->starts && index->own_starts && index->part_starts && index->part && places;
    ibc_status status = ibc_agree(team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        find_starts(source, categories, index);
        status = list_rows(index, categories, first, count, places);
    }
    free(places);
    return status;
}

void ibc_category_index_release(ibc_category_index *index)
{
    free(index->starts);
    free(index->own_starts);
    free(index->part_starts);
    free(index->part);
}

ibc_status ibc_category_index_rows(const ibc_category_index *index, const int64_t *places,
                                   int64_t count, int64_t *rows)
{
    return ibc_look_up(index->team, index->part_starts, index->part, sizeof *rows, places, count,
                       rows);
}

/* Shards are equal, unless each rank can read only its own rows of the source. */
static void share_category(const ibc_category_index *index, const ibc_source *source, int32_t code,
                           int64_t *starts)
{
    const ibc_team *team = index->team;
    int64_t size = index->starts[code + 1] - index->starts[code];
    int64_t first = source->shard_starts ? index->own_starts[code] - index->starts[code]
                                         : ibc_part_start(size, team->rank, team->size);
    ibc_team_gather_all(team, &first, sizeof first, starts);
    starts[team->size] = size;
}

ibc_status ibc_category_view(const ibc_category_index *index, ibc_source *source, int32_t code,
                             ibc_source **view)
{
    const ibc_team *team = index->team;
    int64_t *starts = ibc_allocate(team->size + 1, sizeof *starts), *places = NULL, count = 0;
    ibc_status status = ibc_agree(team, starts ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        share_category(index, source, code, starts);
        count = starts[team->rank + 1] - starts[team->rank];
        places = ibc_allocate(2 * count, sizeof *places);
        status = ibc_agree(team, places ? IBC_OK : IBC_ERROR_MEMORY);
    }
    for (int64_t i = 0; status == IBC_OK && i < count; i++)
        places[i] = index->starts[code] + starts[team->rank] + i;
    if (status == IBC_OK)
        status = ibc_category_index_rows(index, places, count, places + count);
    if (status == IBC_OK)
        status = ibc_agree(team, ibc_view_select_shard(source, places + count, starts, team->rank,
                                                       team->size, view));
    free(starts);
    free(places);
    return status;
}
