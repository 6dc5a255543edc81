#include "search/ring/exchange.h"

#include "base/numbers.h"
#include "base/status.h"
#include "search/block/nearest.h"

static int64_t list_bytes(const ibc_exchange *exchange, int64_t points)
{
    return points * ibc_goal_list_length(exchange->goal) * (int64_t)sizeof(ibc_list_entry);
}

ibc_status ibc_exchange_start(ibc_exchange *exchange)
{
    int64_t rows = exchange->layout->packet_rows;
    if (rows == 0)
        return IBC_OK;
    int64_t bytes = ibc_block_bytes(exchange->plan, exchange->goal, rows, true);
    for (int i = 0; i < 2; i++) {
        IBC_TRY(
            ibc_block_allocate(&exchange->incoming[i], exchange->plan, exchange->goal, rows, true));
        IBC_TRY(
            ibc_block_allocate(&exchange->outgoing[i], exchange->plan, exchange->goal, rows, true));
        IBC_TRY(ibc_transfer_allocate(&exchange->receiving[i], bytes));
        IBC_TRY(ibc_transfer_allocate(&exchange->sending[i], bytes));
        IBC_TRY(ibc_transfer_allocate(&exchange->replying[i], list_bytes(exchange, rows)));
    }
    return ibc_transfer_allocate(&exchange->collecting, list_bytes(exchange, rows));
}

void ibc_exchange_release(ibc_exchange *exchange)
{
    for (int i = 0; i < 2; i++) {
        ibc_block_release(&exchange->incoming[i]);
        ibc_block_release(&exchange->outgoing[i]);
        ibc_transfer_release(&exchange->receiving[i]);
        ibc_transfer_release(&exchange->sending[i]);
        ibc_transfer_release(&exchange->replying[i]);
    }
    ibc_transfer_release(&exchange->collecting);
}

void ibc_exchange_nudge(ibc_exchange *exchange)
{
    for (int i = 0; i < 2; i++) {
        ibc_transfer_nudge(&exchange->receiving[i]);
        ibc_transfer_nudge(&exchange->sending[i]);
        ibc_transfer_nudge(&exchange->replying[i]);
    }
    ibc_transfer_nudge(&exchange->collecting);
}

static void wait_for(ibc_exchange *exchange, ibc_transfer *transfer)
{
    exchange->waited_seconds += ibc_transfer_wait(transfer);
}

static void post_packet(ibc_exchange *exchange, const ibc_trade *trade, int64_t packet)
{
    int64_t turn = packet % 2;
    if (trade->from >= 0)
        ibc_transfer_receive(&exchange->receiving[turn], exchange->team,
                             exchange->incoming[turn].buffer, trade->from, IBC_TAG_PACKET);
    if (!trade->outgoing)
        return;
    wait_for(exchange, &exchange->sending[turn]);
    int64_t bytes =
        ibc_block_extract(trade->outgoing, exchange->plan, exchange->goal,
                          packet * exchange->layout->packet_rows, &exchange->outgoing[turn]);
    ibc_transfer_send(&exchange->sending[turn], exchange->team, exchange->outgoing[turn].buffer,
                      bytes, trade->to, IBC_TAG_PACKET);
}

/* A packet brings its points' reaches but not their lists, which start empty here. */
static void resident_packet(ibc_exchange *exchange, const ibc_trade *trade, int64_t turn,
                            double share)
{
    ibc_block *packet = &exchange->incoming[turn];
    wait_for(exchange, &exchange->receiving[turn]);
    wait_for(exchange, &exchange->replying[turn]);
    ibc_lists_clear(packet->lists, packet->header->count * ibc_goal_list_length(exchange->goal));
    trade->visit(trade->user, packet, share);
    ibc_transfer_send(&exchange->replying[turn], exchange->team, packet->lists,
                      list_bytes(exchange, packet->header->count), trade->from, IBC_TAG_LISTS);
}

static void collect_reply(ibc_exchange *exchange, ibc_block *block, int64_t packet)
{
    int64_t first = packet * exchange->layout->packet_rows,
            length = ibc_goal_list_length(exchange->goal);
    int64_t end = ibc_min(first + exchange->layout->packet_rows, block->header->count);
    wait_for(exchange, &exchange->collecting);
    for (int64_t at = first; at < end; at++) {
        ibc_merge_list(exchange->goal, block->lists + ibc_block_slot(block, at) * length,
                       exchange->outgoing[0].lists + (at - first) * length);
        ibc_reaches_from_list(block, exchange->plan, exchange->goal, at);
    }
}

void ibc_exchange_trade(ibc_exchange *exchange, const ibc_trade *trade)
{
    int64_t packets = ibc_divide_up(exchange->layout->block_rows, exchange->layout->packet_rows);
    post_packet(exchange, trade, 0);
    for (int64_t packet = 0; packet <= packets; packet++) {
        bool collects = trade->outgoing && packet > 0;
        if (collects)
            ibc_transfer_receive(&exchange->collecting, exchange->team, exchange->outgoing[0].lists,
                                 trade->to, IBC_TAG_LISTS);
        if (packet + 1 < packets)
            post_packet(exchange, trade, packet + 1);
        if (packet < packets && trade->from >= 0)
            resident_packet(exchange, trade, packet % 2, 1 / (double)packets);
        if (collects)
            collect_reply(exchange, trade->outgoing, packet - 1);
    }
    for (int turn = 0; turn < 2; turn++) {
        wait_for(exchange, &exchange->sending[turn]);
        wait_for(exchange, &exchange->replying[turn]);
    }
}
