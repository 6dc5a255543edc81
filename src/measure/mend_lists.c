/* A list that names no point that is gone is still right. */
#include "measure/mend.h"

#include "base/memory.h"
#include "base/status.h"
#include "dataset/goal.h"
#include "measure/neighbor_lists.h"
#include "measure/search.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    ibc_points *points;
    ibc_graph *before;
    uint8_t *losses; /* for each own row, whether its list has lost a neighbour */
    int64_t *rows, *gaps;
    int64_t *long_rows; /* those whose long lists must be sought */
} mending;

static bool any_gap(const int64_t *gaps, int64_t count)
{
    while (count > 0 && gaps[count - 1] == 0)
        count--;
    return count > 0;
}

static void note_lost_neighbor(void *user, int64_t own, const void *gaps)
{
    const mending *m = user;
    m->losses[own] = any_gap(gaps, m->before->k);
}

static ibc_status list_lost_long_rows(const mending *m, const ibc_goal *whole, ibc_goal *goal)
{
    const ibc_graph *before = m->before;
    int64_t length = before->long_k, count = 0;
    for (int64_t i = 0; i < before->long_count * length; i++)
        m->rows[i] = before->long_neighbors[i].row;
    IBC_TRY(ibc_look_up_rows(m->points, m->points->repeat_gaps, sizeof *m->gaps, m->rows,
                             before->long_count * length, m->gaps));
    for (int64_t i = 0; i < whole->long_count; i++) {
        int64_t old = ibc_place_among(before->long_rows, before->long_count, whole->long_rows[i]);
        if (old < 0 || any_gap(m->gaps + old * length, length))
            m->long_rows[count++] = whole->long_rows[i];
    }
    goal->long_rows = m->long_rows;
    goal->long_count = count;
    return IBC_OK;
}

static ibc_status keep_long_lists(const ibc_graph *before, const ibc_goal *whole, ibc_graph *after)
{
    size_t bytes = (size_t)whole->long_k * sizeof(ibc_neighbor);
    int64_t *rows = ibc_allocate(whole->long_count, sizeof *rows);
    ibc_neighbor *lists = ibc_allocate(whole->long_count, bytes);
    for (int64_t i = 0; rows && lists && i < whole->long_count; i++) {
        const ibc_neighbor *sought = ibc_graph_long_list(after, rows[i] = whole->long_rows[i]);
        memcpy(lists + i * whole->long_k, sought ? sought : ibc_graph_long_list(before, rows[i]),
               bytes);
    }
    free(after->long_rows);
    free(after->long_neighbors);
    after->long_rows = rows;
    after->long_neighbors = lists;
    after->long_count = whole->long_count;
    return rows && lists ? IBC_OK : IBC_ERROR_MEMORY;
}

/* If the lists have become shorter, every one has lost a neighbour. */
static ibc_status keep_the_rest(const mending *m, const ibc_goal *whole, ibc_graph *after)
{
    const ibc_points *points = m->points;
    size_t bytes = (size_t)after->k * sizeof *after->neighbors;
    for (int64_t own = 0; own < points->own_rows; own++)
        if (!m->losses[own])
            memcpy(after->neighbors + own * after->k, m->before->neighbors + own * m->before->k,
                   bytes);
    ibc_swap_margins(m->before, after);
    ibc_record_update(after->notes, m->before->notes);
    after->waited_seconds += m->before->waited_seconds;
    ibc_status status = keep_long_lists(m->before, whole, after);
    IBC_TRY(ibc_agree(points->team, status == IBC_OK ? ibc_record_status(after->notes) : status));
    return ibc_copy_to_repeats(points, after->neighbors, (int64_t)bytes);
}

static ibc_status mend_lists(mending *m, const ibc_goal *whole, ibc_graph **after)
{
    ibc_goal goal = {.k = whole->k, .anchors = m->losses, .long_k = whole->long_k};
    IBC_TRY(ibc_visit_lists(m->points, m->before,
                            &(ibc_list_pass){m->before->k, NULL, m->points->repeat_gaps,
                                             sizeof(int64_t), note_lost_neighbor, m}));
    IBC_TRY(list_lost_long_rows(m, whole, &goal));
    IBC_TRY(ibc_search_quietly(m->points, goal, after));
    return keep_the_rest(m, whole, *after);
}

ibc_status ibc_mend_lists(ibc_points *points, const ibc_goal *goal, ibc_graph **graph)
{
    ibc_graph *before = *graph;
    int64_t room = before->long_count * before->long_k;
    mending m = {points,
                 before,
                 .losses = ibc_allocate(points->own_rows, sizeof *m.losses),
                 .rows = ibc_allocate(room, sizeof *m.rows),
                 .gaps = ibc_allocate(room, sizeof *m.gaps),
                 .long_rows = ibc_allocate(goal->long_count, sizeof *m.long_rows)};
    ibc_status status = ibc_agree(
        points->team, m.losses && m.rows && m.gaps && m.long_rows ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = mend_lists(&m, goal, graph);
    free(m.losses);
    free(m.rows);
    free(m.gaps);
    free(m.long_rows);
    if (*graph != before)
        ibc_graph_free(before);
    return status;
}
