/* A rank's own rows, in memory if they fit and otherwise read again as they are needed. */
#ifndef IBC_DATASET_SHARD_H
#define IBC_DATASET_SHARD_H

#include "dataset/goal.h"
#include "dataset/points.h"
#include "dataset/values.h"

typedef struct ibc_shard {
    const ibc_routines *routines;
    ibc_conversion conversion;
    ibc_row_lengths lengths; /* of all the ranks' rows, if they are sparse */
    bool reads_sparse;       /* every rank can read its rows by their values: see sparse_rows.h */
    double *form_room;       /* for its form, if the rows are changed */
    uint8_t *resident;       /* all the rows as stored, or NULL */
    bool is_lent;            /* they are the caller's own array, and so never written or freed */

    ibc_membership *memberships;
    int64_t membership_count;
} ibc_shard;

/* Local. The source's own shards if it has them, and otherwise equal ones. NULL without memory. */
int64_t *ibc_shard_starts(const ibc_source *source, int ranks);

/* Local. How many rows to read from the source at a time. */
int64_t ibc_shard_piece_rows(const ibc_source *source);

/* Local. Has the source fail if it ever gives one of this rank's rows differently than before. An
 * array in the caller's memory is trusted. */
ibc_status ibc_shard_check_rereads(const ibc_team *team, ibc_source *source);

/* Local. Some of this rank's rows, as stored. One thread at a time may call it. */
ibc_status ibc_shard_load(const ibc_points *points, int64_t first, int64_t count, uint8_t *stored);

/* Local. The same for listed rows, best in ascending order. They may be other ranks' if this one
 * holds none and the source has no shards of its own. */
ibc_status ibc_shard_load_listed(const ibc_points *points, const int64_t *rows, int64_t count,
                                 uint8_t *stored);

/* Local. Reads all the rows into memory, unless they are there. */
ibc_status ibc_shard_hold(const ibc_points *points);

/* Local. Lets go of them again. */
void ibc_shard_let_go(ibc_shard *shard);

#endif
