#include "dataset/conflicts.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "parallel/gather.h"

#include <stdlib.h>
#include <string.h>

/* A row whose label is not that of its point's own row. */
typedef struct {
    int64_t point, row;
    int32_t label, point_label;
} stray;

static int compare(int64_t a, int64_t b)
{
    return (a > b) - (a < b);
}

static int by_point_label_row(const void *first, const void *second)
{
    const stray *a = first, *b = second;
    if (a->point != b->point)
        return compare(a->point, b->point);
    return a->label != b->label ? compare(a->label, b->label) : compare(a->row, b->row);
}

static int by_point_row(const void *first, const void *second)
{
    const ibc_membership *a = first, *b = second;
    return a->point != b->point ? compare(a->point, b->point) : compare(a->row, b->row);
}

/* Keeps a point's lowest row with each label, and gives how many those are. */
static int64_t keep_lowest(stray *strays, int64_t count)
{
    int64_t kept = 0;
    qsort(strays, (size_t)count, sizeof *strays, by_point_label_row);
    for (int64_t i = 0; i < count; i++)
        if (i == 0 || strays[i].point != strays[i - 1].point ||
            strays[i].label != strays[i - 1].label)
            strays[kept++] = strays[i];
    return kept;
}

static ibc_status gather_strays(const ibc_points *points, const int32_t *point_labels, stray **all,
                                int64_t *total)
{
    const int32_t *labels = ibc_own_labels(points);
    int64_t count = 0;
    for (int64_t own = 0; own < points->own_rows; own++)
        count += labels[own] != point_labels[own];
    stray *strays = ibc_allocate(count, sizeof *strays);
    for (int64_t own = 0, row = points->first_row, i = 0; strays && i < count; own++, row++)
        if (labels[own] != point_labels[own])
            strays[i++] = (stray){ibc_point_of(points, row), row, labels[own], point_labels[own]};
    ibc_status status = ibc_agree(points->team, strays ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_team_gather_items(points->team, strays, keep_lowest(strays, count),
                                       sizeof *strays, (void **)all, total);
    free(strays);
    return status;
}

static ibc_status list_conflicts(ibc_points *points, const stray *strays, int64_t count)
{
    ibc_membership *memberships = ibc_allocate(2 * count, sizeof *memberships);
    points->shard->memberships = memberships;
    points->conflicts = ibc_allocate(count, sizeof *points->conflicts);
    if (!memberships || !points->conflicts)
        return IBC_ERROR_MEMORY;
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        int64_t point = strays[i].point;
        if (i == 0 || point != strays[i - 1].point)
            memberships[used++] = (ibc_membership){point, point, strays[i].point_label};
        memberships[used++] = (ibc_membership){point, strays[i].row, strays[i].label};
    }
    qsort(memberships, (size_t)used, sizeof *memberships, by_point_row);
    points->shard->membership_count = used;
    for (int64_t i = 0; i + 1 < used; i++)
        if (memberships[i].row == memberships[i].point) {
            points->conflicts[points->conflicting_points][0] = memberships[i].row;
            points->conflicts[points->conflicting_points++][1] = memberships[i + 1].row;
        }
    return IBC_OK;
}

ibc_status ibc_find_conflicts(ibc_points *points)
{
    if (!ibc_own_labels(points) || points->distinct_rows == points->source->rows)
        return IBC_OK;
    int32_t *point_labels = ibc_allocate(points->own_rows, sizeof *point_labels);
    stray *strays = NULL;
    int64_t count = 0;
    ibc_status status = ibc_agree(points->team, point_labels ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK) {
        memcpy(point_labels, ibc_own_labels(points),
               (size_t)points->own_rows * sizeof *point_labels);
        status = ibc_copy_to_repeats(points, point_labels, sizeof *point_labels);
    }
    if (status == IBC_OK)
        status = gather_strays(points, point_labels, &strays, &count);
    if (status == IBC_OK)
        status =
            ibc_agree(points->team, list_conflicts(points, strays, keep_lowest(strays, count)));
    free(point_labels);
    free(strays);
    return status;
}

static int by_point(const void *a, const void *b)
{
    return compare(*(const int64_t *)a, *(const int64_t *)b);
}

int64_t ibc_conflict_of(const ibc_points *points, int64_t row)
{
    if (points->conflicting_points == 0)
        return -1;
    int64_t point = ibc_point_of(points, row);
    int64_t(*found)[2] = bsearch(&point, points->conflicts, (size_t)points->conflicting_points,
                                 sizeof *points->conflicts, by_point);
    return found ? found - points->conflicts : -1;
}
