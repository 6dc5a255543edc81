/* Handing independent pieces of work to groups of ranks as these come free. */
#ifndef IBC_PARALLEL_DISPATCH_H
#define IBC_PARALLEL_DISPATCH_H

#include "parallel/context.h"

/* A piece goes to its group as one record, the order, and comes back as another, the answer. Either
 * is NULL where memory ran out. */
typedef struct {
    int64_t count;
    int64_t group_count; /* at most `count`, and at most the number of ranks */
    void *user;

    /* Collective over the group. The answer is the one that the group's rank 0 returns. */
    ibc_record *(*work)(void *user, ibc_context *group, const ibc_record *order);

    /* On rank 0, perhaps in the midst of its own work, so they must not use HDF5. */
    ibc_record *(*order)(void *user, int64_t index);
    bool (*is_halted)(void *user); /* then no more pieces are started */

    /* On rank 0, between its own pieces. `accept` takes the answer. `before` is told of the piece
     * that rank 0 is about to start or, about once a second when it has no more, of -1. */
    void (*accept)(void *user, int64_t index, ibc_record *answer);
    void (*before)(void *user, int64_t index);
} ibc_work_list;

/* Collective. Starts the pieces in the order of their indices. A request to stop on any rank
 * reaches all groups, and no more pieces are started. A failure means that none was. With one
 * group, its context is `context` itself. */
ibc_status ibc_dispatch(ibc_context *context, const ibc_work_list *list);

#endif
