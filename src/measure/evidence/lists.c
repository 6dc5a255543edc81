#include "measure/evidence/lists.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

static ibc_status start_list(int64_t count, ibc_pair_list *list)
{
    list->pairs = ibc_allocate(count, sizeof *list->pairs);
    list->count = count;
    return list->pairs ? IBC_OK : IBC_ERROR_MEMORY;
}

static ibc_listed_pair pair_of(const ibc_source *source, const int64_t rows[2], double distance)
{
    ibc_listed_pair pair = {.rows = {rows[0], rows[1]}, .distance = distance * source->scale};
    for (int side = 0; side < 2 && source->labels.codes; side++)
        pair.labels[side] = source->labels.codes[rows[side]];
    return pair;
}

ibc_status ibc_list_conflicts(const ibc_points *points, int64_t most, ibc_pair_list *list)
{
    IBC_TRY(start_list(ibc_min(points->conflicting_points, most), list));
    for (int64_t i = 0; i < list->count; i++)
        list->pairs[i] = pair_of(points->source, points->conflicts[i], 0);
    return IBC_OK;
}

ibc_status ibc_list_duplicates(const ibc_points *points, int64_t most, ibc_pair_list *list)
{
    IBC_TRY(start_list(ibc_min(points->source->rows - points->distinct_rows, most), list));
    for (int64_t row = 0, listed = 0; listed < list->count; row++)
        if (ibc_point_of(points, row) != row)
            list->pairs[listed++] =
                pair_of(points->source, (int64_t[]){row, ibc_point_of(points, row)}, 0);
    return IBC_OK;
}

ibc_status ibc_list_closest_pairs(const ibc_points *points, const ibc_graph *graph, int64_t most,
                                  ibc_pair_list *list)
{
    IBC_TRY(start_list(ibc_min(graph->pair_count, most), list));
    for (int64_t i = 0; i < list->count; i++)
        list->pairs[i] = pair_of(points->source, graph->pairs[i].rows, graph->pairs[i].distance);
    return IBC_OK;
}
