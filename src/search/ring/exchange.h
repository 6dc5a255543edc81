/* Sends a block round the ring in packets. While a rank searches one packet the next is on its way,
 * and what was found for the last one is on its way back. */
#ifndef IBC_SEARCH_RING_EXCHANGE_H
#define IBC_SEARCH_RING_EXCHANGE_H

#include "parallel/transfer.h"
#include "search/ring/layout.h"

typedef struct {
    const ibc_team *team;
    const ibc_plan *plan;
    const ibc_goal *goal;
    const ibc_layout *layout;

    double waited_seconds;
    ibc_block incoming[2], outgoing[2];
    ibc_transfer receiving[2], sending[2], replying[2], collecting;
} ibc_exchange;

/* Local. The first four members are set and the rest are zero. */
ibc_status ibc_exchange_start(ibc_exchange *exchange);
void ibc_exchange_release(ibc_exchange *exchange);
void ibc_exchange_nudge(ibc_exchange *exchange);

typedef struct {
    ibc_block *outgoing; /* NULL if rank `to` wants nothing */
    int to;
    int from; /* negative if this rank wants nothing */
    void (*visit)(void *user, ibc_block *packet, double share_of_block);
    void *user;
} ibc_trade;

/* Made together with the two ranks named. On return the outgoing block's lists are up to date. */
void ibc_exchange_trade(ibc_exchange *exchange, const ibc_trade *trade);

#endif
