/* A rank's blocks, prepared when first needed. When they do not all fit, the next one is read by a
 * thread of its own while the search goes on. All calls are Local. */
#ifndef IBC_SEARCH_RING_BLOCK_CACHE_H
#define IBC_SEARCH_RING_BLOCK_CACHE_H

#include "search/ring/ring_search.h"

#include <pthread.h>

typedef struct {
    int64_t block; /* or -1 */
    uint8_t *values;
} ibc_value_slot;

typedef struct {
    ibc_block block;
    int64_t index; /* of the block that it holds, or -1 */
} ibc_block_maker;

typedef struct {
    ibc_hunt *hunt;
    ibc_value_slot *slots;
    ibc_block_maker
        *encodings; /* one for each block if they are kept, and otherwise for each slot */

    /* These stay in memory: a panel, and one block beside it. */
    int64_t panel_first, panel_end, guest;

    ibc_value_slot *reading; /* the slot that the reader is filling, or NULL */
    pthread_t reader;
    bool read_succeeded;
} ibc_store;

ibc_status ibc_store_start(ibc_store *store, ibc_hunt *hunt);
void ibc_store_release(ibc_store *store);

/* Says which blocks the next calls will ask for. */
void ibc_store_pin(ibc_store *store, int64_t panel_first, int64_t panel_end, int64_t guest);

/* Gives a pinned block. */
ibc_status ibc_store_get(ibc_store *store, int64_t index, ibc_block **block);

/* Starts reading a block, if it is not in memory and a slot is free. */
void ibc_store_read_ahead(ibc_store *store, int64_t index);

#endif
