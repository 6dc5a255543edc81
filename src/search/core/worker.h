/* One thread's view of a bucket of rows against a bucket of columns, shared by the filters. */
#ifndef IBC_SEARCH_CORE_WORKER_H
#define IBC_SEARCH_CORE_WORKER_H

#include "search/core/postponed.h"
#include "search/core/queue.h"

typedef struct {
    ibc_block *block;
    int64_t first; /* position in the block */
    int64_t bucket;
    int count;
    const int32_t *labels;
    uint32_t left_out[IBC_BUCKET_LEAVES]; /* the points, as bits, whose pairs may be dropped */

    /* Each point's reach: for a point of its own label; for one of another; for the margins between
     * its class and those of the other side, which only rows have; and the widest of them. */
    float own_reaches[IBC_BUCKET_ROWS];
    float cross_reaches[IBC_BUCKET_ROWS];
    float class_reaches[IBC_BUCKET_ROWS];
    float reaches[IBC_BUCKET_ROWS];
    unsigned tightened; /* a bit is set for each leaf in which one of those falls */
    unsigned seeking;   /* the leaves, as bits, that must meet every leaf of the other side */
} ibc_side;

typedef struct {
    int64_t scanned;    /* pairs that the first filter looked at */
    int64_t candidates; /* those that it let through */
    int64_t settled;    /* those whose exact distance was needed */
} ibc_tally;

typedef struct {
    const ibc_plan *plan;
    ibc_nearest *nearest;
    ibc_side rows, columns;
    bool is_diagonal; /* the two are one bucket, so only columns before the row count */
    bool labels_may_differ;
    int32_t *column_classes; /* for class margins */
    int32_t column_class_count;
    ibc_queue *queue;         /* if the plan needs its rows later */
    ibc_postponed *postponed; /* or NULL. With it, no pair may be given twice. */
    void *space;              /* the filter's */
    ibc_tally tally;
    char apart[64]; /* keeps two threads' workers off one cache line */
} ibc_worker;

/* One for each thread. NULL if memory ran out. Freeing accepts NULL. */
ibc_worker *ibc_workers_create(ibc_nearest *nearest, int threads);
void ibc_workers_free(ibc_worker *workers, int threads);

/* About what a worker takes, with what its thread needs to prepare a block. */
int64_t ibc_worker_bytes(const ibc_plan *plan);

static inline ibc_point ibc_side_point(const ibc_side *side, int index)
{
    return (ibc_point){side->block, side->first + index};
}

static inline const uint8_t *ibc_side_values(const ibc_side *side, int index)
{
    return ibc_block_values(side->block, side->first + index);
}

void ibc_worker_set_columns(ibc_worker *worker, ibc_block *block, int64_t bucket);

/* Also reads both sides' reaches afresh. False if neither side seeks anything from the other, and
 * the rows may then not have been set. */
bool ibc_worker_set_rows(ibc_worker *worker, ibc_block *block, int64_t bucket);

/* Only the latter. */
bool ibc_worker_read_reaches(ibc_worker *worker);

/* The columns that a row is paired with are those below this. */
static inline int ibc_worker_column_end(const ibc_worker *worker, int row)
{
    return worker->is_diagonal ? row : worker->columns.count;
}

/* The leaves of columns, as bits, that a leaf of rows is paired with. */
static inline unsigned ibc_worker_column_leaves(const ibc_worker *worker, int leaf)
{
    int64_t end =
        worker->is_diagonal ? leaf + 1 : ibc_divide_up(worker->columns.count, IBC_LEAF_ROWS);
    return ((1U << end) - 1) & (worker->rows.seeking >> leaf & 1 ? ~0U : worker->columns.seeking);
}

/* A pair matters only if it is no farther apart than this, which is negative if it cannot. */
static inline float ibc_worker_reach(const ibc_worker *worker, int row, int column)
{
    const ibc_side *rows = &worker->rows, *columns = &worker->columns;
    int32_t a = rows->labels[row], b = columns->labels[column];
    float own = ibc_wider(rows->own_reaches[row], columns->own_reaches[column]);
    float cross = ibc_wider(ibc_wider(rows->cross_reaches[row], columns->cross_reaches[column]),
                            ibc_label_pair_reach(worker->nearest, a, b, rows->class_reaches[row]));
    return ibc_labels_differ(a, b) ? cross : own;
}

/* Offer a pair at a known distance, or at the one that direct differences give. */
void ibc_worker_offer(ibc_worker *worker, int row, int column, ibc_list_entry distance);
void ibc_worker_settle(ibc_worker *worker, int row, int column);

/* Settles or postpones those of the pairs that are within reach. `bounds` is NULL, or a length for
 * each pair that its distance is known to reach. */
void ibc_worker_take(ibc_worker *worker, const ibc_candidate *pairs, const float *bounds,
                     int count);

#endif
