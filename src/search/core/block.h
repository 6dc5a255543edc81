/* A block: the distinct points among a set of rows, ordered and encoded for the plan's filter.
 * A packet is a copy of some of a block's points, in one buffer that can be sent as it is. */
#ifndef IBC_SEARCH_CORE_BLOCK_H
#define IBC_SEARCH_CORE_BLOCK_H

#include "base/numbers.h"
#include "dataset/goal.h"
#include "search/core/plan.h"

#include <ibc/status.h>
#include <math.h>

/* The reach of a point that seeks nothing. */
#define IBC_NO_REACH (-1.0F)

enum { IBC_MAX_BLOCK_ROWS = 1 << 27 };

typedef enum {
    IBC_FOR_EACH_POINT,
    IBC_FOR_EACH_BUCKET,
    IBC_FOR_EACH_NONZERO, /* of sparse rows. A point's items are a run, in no order of the points.
                           */
    /* The points' coordinates on the frame's axes, as floats by [leaf][axis][point]. It can only
     * be array 0, and the block fills it itself. A short leaf is filled up with copies of one of
     * its points. */
    IBC_COORDINATES
} ibc_array_kind;

/* One of a block's arrays. One with no bytes is absent. */
typedef struct {
    ibc_array_kind kind;
    int64_t item_bytes;
} ibc_block_array;

/* A filter numbers its arrays from 0. Those that every block has come after them. */
enum { IBC_MAX_FILTER_ARRAYS = 16, IBC_BLOCK_ARRAYS = IBC_MAX_FILTER_ARRAYS + 9 };

/* Where whole rows are while their codes are searched. */
typedef struct {
    bool are_held; /* by blocks; otherwise they are read from the source when they are needed */
    enum {
        IBC_ROWS_STAY,          /* packets carry none */
        IBC_ROWS_GO_WITH_CODES, /* a packet carries all its points' rows */
        IBC_ROWS_GO_ON_REQUEST  /* it is followed by those that its pairs turn out to need */
    } travel;
} ibc_row_policy;

/* What all the blocks and packets of one search are made of. */
typedef struct {
    const ibc_plan *plan;
    const ibc_goal *goal;
    ibc_block_array arrays[IBC_BLOCK_ARRAYS];
    int64_t packet_row_bytes; /* 0 if packets have no room for rows */
} ibc_block_format;

ibc_block_format ibc_block_format_of(const ibc_plan *plan, const ibc_goal *goal,
                                     ibc_row_policy policy);

typedef struct {
    int64_t count;     /* points */
    int64_t first_row; /* the row in slot 0, where the block's rows are a run */
    int64_t reply_tag; /* a packet's */
    int64_t nonzeros;  /* the items that its points' runs have taken */
} ibc_block_header;

typedef struct {
    int64_t first, count;
} ibc_item_run;

typedef struct {
    int32_t label; /* of all its points together */
    /* A bit for each point whose pairs have all been offered, so that a filter may drop them. */
    uint32_t finished[IBC_BUCKET_LEAVES];
} ibc_bucket;

/* A point has a position, which follows the block's order, and a slot, which follows the order in
 * which the rows were given. In a packet the two are the same. */
typedef struct {
    const ibc_block_format *format;
    bool is_packet;
    uint8_t *buffer; /* holds the header and the arrays */
    ibc_block_header *header;
    void *arrays[IBC_BLOCK_ARRAYS]; /* by position; NULL for those that are absent */

    /* Names for the arrays that are not the filter's. */
    int32_t *offsets; /* each point's slot; in a packet, its position in its block */
    int32_t *labels;
    /* How far off a point may be, in the filter's lengths, and still enter this one's list. */
    float *reaches;
    float *other_reaches;
    double *targets;
    int32_t *long_places; /* if the goal has long lists: which is each point's, or -1 */
    uint32_t *checksums;  /* of the rows, if a queue will fetch them */
    ibc_item_run *runs;   /* if the filter has arrays for each nonzero */
    ibc_bucket *buckets;

    /* By slot. A block borrows these, and a packet has its own. */
    const int64_t *rows; /* NULL for a run */
    ibc_list_entry *lists;

    /* The rows as stored, or NULL if they are not here, and each position's place among them. */
    uint8_t *values;
    int32_t *value_places;
    int64_t row_bytes;
    uint8_t *row_room; /* where a packet's rows go: last in its buffer */

    ibc_list_entry *batches; /* by position, during a join: entries yet to enter long lists */
} ibc_block;

static inline int64_t ibc_block_slot(const ibc_block *block, int64_t position)
{
    return block->is_packet ? position : block->offsets[position];
}

static inline int64_t ibc_block_row(const ibc_block *block, int64_t position)
{
    int64_t slot = ibc_block_slot(block, position);
    return block->rows ? block->rows[slot] : block->header->first_row + slot;
}

static inline ibc_carried ibc_block_carried(const ibc_block *block, int64_t position)
{
    return ibc_goal_carried(block->format->goal, ibc_block_row(block, position),
                            block->labels[position]);
}

static inline const uint8_t *ibc_block_values(const ibc_block *block, int64_t position)
{
    return block->values + block->value_places[position] * block->row_bytes;
}

/* An array's item for a position, or for a bucket. */
static inline void *ibc_block_item(const ibc_block *block, int array, int64_t index)
{
    return (uint8_t *)block->arrays[array] + index * block->format->arrays[array].item_bytes;
}

static inline int64_t ibc_block_buckets(const ibc_block *block)
{
    return ibc_divide_up(block->header->count, IBC_BUCKET_ROWS);
}

static inline uint32_t ibc_row_checksum(const ibc_plan *plan, const uint8_t *values)
{
    return (uint32_t)plan->kernel->routines->short_hash(values, (size_t)plan->storage.row_bytes);
}

/* The size of the buffer. */
int64_t ibc_block_bytes(const ibc_block_format *format, int64_t capacity, bool is_packet);

/* Borrows the format. Release the block even on failure. */
ibc_status ibc_block_allocate(ibc_block *block, const ibc_block_format *format, int64_t capacity,
                              bool is_packet);
void ibc_block_release(ibc_block *block);

/* Sums a bucket up from its points, once they are in order and have their labels. */
void ibc_block_finish_bucket(ibc_block *block, int64_t bucket);

/* Points a packet's arrays into its buffer, as its header says. It then has no rows. */
void ibc_packet_open(ibc_block *packet);

/* Copies a block's points, all but their rows, to an open packet's positions from `at` on. */
void ibc_packet_copy_points(ibc_block *packet, int64_t at, const ibc_block *block,
                            const int32_t *positions, int64_t count);

/* For a packet that holds copies of whole buckets: copies the buckets' own items too. */
void ibc_packet_copy_buckets(ibc_block *packet, const ibc_block *block);

/* Copies only the reaches again. */
void ibc_packet_refresh(ibc_block *packet, const ibc_block *block);

/* Copies to the packet's room the rows of the points whose bits are set, one after another; of all
 * of them if `wanted` is NULL. Returns their bytes. */
int64_t ibc_packet_copy_rows(ibc_block *packet, const ibc_block *block, const uint64_t *wanted);

/* Tells a packet that its room now holds those rows. */
void ibc_packet_take_rows(ibc_block *packet, const uint64_t *wanted);

#endif
