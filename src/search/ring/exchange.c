#include "search/ring/exchange.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The messages that a rank waits for. Replies come first, as each frees a packet to be sent. */
enum {
    REPLIES = 0,
    PACKETS = REPLIES + IBC_MAX_OUTGOING_PACKETS,
    CHILDREN_DONE = PACKETS + IBC_INCOMING_PACKETS,
    ALL_DONE = CHILDREN_DONE + 2,
    AWAITED
};

typedef struct {
    ibc_exchange *exchange;
    const ibc_trade *trade;
    ibc_sender sender;
    ibc_tours tours;
    ibc_transfer awaited[AWAITED];
    ibc_transfer sending[IBC_MAX_OUTGOING_PACKETS], replying[IBC_INCOMING_PACKETS];
    int unanswered;
} trading;

static int64_t list_bytes(const ibc_exchange *exchange, int64_t points)
{
    return points * ibc_goal_list_length(exchange->nearest->goal) * (int64_t)sizeof(ibc_list_entry);
}

static int64_t packet_bytes(const ibc_exchange *exchange)
{
    const ibc_nearest *nearest = exchange->nearest;
    return ibc_block_bytes(nearest->plan, nearest->goal, exchange->layout->packet_rows, true);
}

ibc_status ibc_exchange_start(ibc_exchange *exchange)
{
    const ibc_plan *plan = exchange->nearest->plan;
    const ibc_goal *goal = exchange->nearest->goal;
    const ibc_layout *layout = exchange->layout;
    int64_t rows = layout->packet_rows;
    if (rows == 0)
        return IBC_OK;
    if (ibc_max(packet_bytes(exchange), list_bytes(exchange, rows)) > IBC_MESSAGE_LIMIT)
        return IBC_FAIL(IBC_ERROR_INPUT, "the rows are too long to be sent between ranks in "
                                         "packets of 16G; lower --block-rows, or use one rank");
    for (int i = 0; i < IBC_INCOMING_PACKETS; i++)
        IBC_TRY(ibc_block_allocate(&exchange->incoming[i], plan, goal, rows, true));
    for (int i = 0; i < layout->outgoing_packets; i++)
        IBC_TRY(ibc_block_allocate(&exchange->outgoing[i], plan, goal, rows, true));
    exchange->regions = ibc_allocate(exchange->team->size, sizeof *exchange->regions);
    exchange->hosts =
        ibc_allocate(exchange->team->size * layout->outgoing_packets, sizeof *exchange->hosts);
    exchange->summaries = ibc_allocate(ibc_divide_up(layout->block_rows, IBC_BUCKET_ROWS),
                                       sizeof *exchange->summaries);
    exchange->positions = ibc_allocate(rows, sizeof *exchange->positions);
    bool allocated =
        exchange->regions && exchange->hosts && exchange->summaries && exchange->positions;
    return allocated ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_exchange_release(ibc_exchange *exchange)
{
    for (int i = 0; i < IBC_INCOMING_PACKETS; i++)
        ibc_block_release(&exchange->incoming[i]);
    for (int i = 0; i < IBC_MAX_OUTGOING_PACKETS; i++)
        ibc_block_release(&exchange->outgoing[i]);
    free(exchange->regions);
    free(exchange->hosts);
    free(exchange->summaries);
    free(exchange->positions);
}

/* Tells every rank where this one's residents lie, and leaves the outgoing block's summaries. */
static void share_regions(ibc_exchange *exchange, const ibc_trade *trade)
{
    const ibc_plan *plan = exchange->nearest->plan;
    const ibc_block *summarized = NULL;
    ibc_regions own = {0};
    int64_t total = 0, added = 0;
    for (int i = 0; i < trade->resident_count; i++)
        total += trade->residents[i] ? ibc_block_buckets(trade->residents[i]) : 0;
    for (int i = 0; i < trade->resident_count; i++) {
        if (!trade->residents[i])
            continue;
        summarized = trade->residents[i];
        ibc_summarize_buckets(plan, summarized, exchange->threads, exchange->summaries);
        for (int64_t bucket = 0; bucket < ibc_block_buckets(summarized); bucket++)
            ibc_regions_add(&own, &exchange->summaries[bucket], added++, total);
    }
    if (trade->outgoing && trade->outgoing != summarized)
        ibc_summarize_buckets(plan, trade->outgoing, exchange->threads, exchange->summaries);
    ibc_team_gather_all(exchange->team, &own, sizeof own, exchange->regions);
}

static float margin_reach(const ibc_nearest *nearest)
{
    const ibc_goal *goal = nearest->goal;
    float widest = nearest->pair_reach;
    for (int64_t i = 0; goal->class_margins && i < (int64_t)goal->classes * goal->classes; i++)
        widest = ibc_wider(widest, nearest->class_reaches[i]);
    return widest;
}

static int wait_for_one(trading *t, ibc_transfer *messages, int count, int *from)
{
    double start = ibc_clock_seconds();
    int index = ibc_wait_for_one(messages, count, from);
    t->exchange->waited_seconds += ibc_clock_seconds() - start;
    return index;
}

static void send_packet(trading *t, int slot, int64_t count, int host)
{
    ibc_exchange *exchange = t->exchange;
    const ibc_plan *plan = exchange->nearest->plan;
    const ibc_goal *goal = exchange->nearest->goal;
    ibc_block *packet = &exchange->outgoing[slot];
    if (packet->header->count == count &&
        memcmp(packet->offsets, exchange->positions, (size_t)count * sizeof *packet->offsets) == 0)
        ibc_packet_refresh(packet, t->sender.block);
    else
        ibc_packet_fill(packet, plan, goal, t->sender.block, exchange->positions, count);
    packet->header->reply_tag = IBC_TAG_REPLY + slot;
    ibc_start_receive(exchange->team, packet->lists, list_bytes(exchange, count), host,
                      IBC_TAG_REPLY + slot, &t->awaited[REPLIES + slot]);
    ibc_start_send(exchange->team, packet->buffer, ibc_packet_open(packet, plan, goal), host,
                   IBC_TAG_PACKET, &t->sending[slot]);
    t->unanswered++;
}

static void send_next_packet(trading *t, int slot)
{
    ibc_exchange *exchange = t->exchange;
    ibc_offer offer;
    while (ibc_tours_next(&t->tours, slot, &offer)) {
        int64_t count = ibc_choose_points(&t->sender, &exchange->regions[offer.host], offer.first,
                                          offer.end, exchange->positions);
        if (count > 0) {
            send_packet(t, slot, count, offer.host);
            return;
        }
    }
}

static void take_reply(trading *t, int slot)
{
    const ibc_nearest *nearest = t->exchange->nearest;
    const ibc_block *packet = &t->exchange->outgoing[slot];
    ibc_block *block = t->trade->outgoing;
    int64_t k = nearest->goal->k, length = ibc_goal_list_length(nearest->goal);
    for (int64_t at = 0; length > 0 && at < packet->header->count; at++) {
        const ibc_list_entry *found = packet->lists + at * length;
        int64_t position = packet->offsets[at];
        if (isinf(found[0].squared) && (k == length || isinf(found[k].squared)))
            continue;
        ibc_merge_list(nearest->goal, block->lists + ibc_block_slot(block, position) * length,
                       found);
        ibc_reaches_from_list(block, nearest->plan, nearest->goal, position);
    }
    wait_for_one(t, &t->sending[slot], 1, NULL);
    t->unanswered--;
}

static void expect_packet(trading *t, int slot)
{
    ibc_start_receive(t->exchange->team, t->exchange->incoming[slot].buffer,
                      packet_bytes(t->exchange), IBC_ANY_RANK, IBC_TAG_PACKET,
                      &t->awaited[PACKETS + slot]);
}

/* A packet brings its points' reaches but not their lists, which start empty here. */
static void host_packet(trading *t, int slot, int from)
{
    ibc_exchange *exchange = t->exchange;
    const ibc_goal *goal = exchange->nearest->goal;
    ibc_block *packet = &exchange->incoming[slot];
    int64_t count = packet->header->count;
    ibc_packet_open(packet, exchange->nearest->plan, goal);
    wait_for_one(t, &t->replying[slot], 1, NULL);
    ibc_lists_clear(packet->lists, count * ibc_goal_list_length(goal));
    t->trade->visit(t->trade->user, packet, from);
    ibc_start_send(exchange->team, packet->lists, list_bytes(exchange, count), from,
                   (int)packet->header->reply_tag, &t->replying[slot]);
    expect_packet(t, slot);
}

static void signal_done(trading *t, int rank)
{
    int64_t word = 0;
    ibc_transfer sending;
    ibc_start_send(t->exchange->team, &word, sizeof word, rank, IBC_TAG_DONE, &sending);
    wait_for_one(t, &sending, 1, NULL);
}

/* A rank tells its parent in a binary tree once its own packets and its children's are answered,
 * so none is under way when the root tells all. SimGrid cannot wait for an MPI_Ibarrier here. */
static void serve_until_all_are_done(trading *t)
{
    const ibc_team *team = t->exchange->team;
    int parent = (team->rank - 1) / 2, first_child = 2 * team->rank + 1;
    int children = (int)ibc_max(0, ibc_min(2, team->size - first_child)), busy = children;
    int64_t words[AWAITED] = {0};
    for (int i = 0; i < children; i++)
        ibc_start_receive(team, &words[i], sizeof *words, first_child + i, IBC_TAG_DONE,
                          &t->awaited[CHILDREN_DONE + i]);
    if (team->rank > 0)
        ibc_start_receive(team, &words[ALL_DONE], sizeof *words, parent, IBC_TAG_DONE,
                          &t->awaited[ALL_DONE]);
    for (bool is_done = false;;) {
        if (t->unanswered == 0 && busy == 0 && !is_done) {
            if (team->rank == 0)
                break;
            signal_done(t, parent);
            is_done = true;
        }
        int from = 0, event = wait_for_one(t, t->awaited, AWAITED, &from);
        if (event == ALL_DONE)
            break;
        if (event >= CHILDREN_DONE) {
            busy--;
        } else if (event >= PACKETS) {
            host_packet(t, event - PACKETS, from);
        } else {
            take_reply(t, event - REPLIES);
            send_next_packet(t, event - REPLIES);
        }
    }
    for (int i = 0; i < children; i++)
        signal_done(t, first_child + i);
}

void ibc_exchange_trade(ibc_exchange *exchange, const ibc_trade *trade)
{
    const ibc_nearest *nearest = exchange->nearest;
    trading t = {exchange, trade,
                 .sender = {nearest->plan, trade->outgoing, exchange->summaries,
                            margin_reach(nearest), nearest->other_cap}};
    for (int i = 0; i < AWAITED; i++)
        t.awaited[i] = IBC_NO_TRANSFER;
    for (int slot = 0; slot < IBC_INCOMING_PACKETS; slot++) {
        t.replying[slot] = IBC_NO_TRANSFER;
        expect_packet(&t, slot);
    }
    share_regions(exchange, trade);
    t.tours = (ibc_tours){&t.sender,    exchange->regions, exchange->layout,
                          trade->hosts, trade->host_count, .hosts = exchange->hosts};
    for (int slot = 0; slot < exchange->layout->outgoing_packets; slot++) {
        exchange->outgoing[slot].header->count = 0; /* it was another block's */
        send_next_packet(&t, slot);
    }
    serve_until_all_are_done(&t);
    for (int slot = 0; slot < IBC_INCOMING_PACKETS; slot++) {
        wait_for_one(&t, &t.replying[slot], 1, NULL);
        ibc_cancel_receive(&t.awaited[PACKETS + slot]);
    }
}
