/* Every point is looked up in every block's tree that it can reach. So each rank gets one region of
 * space if the points can move, and blocks are as large as memory allows. */
#include "search/indexed/tree.h"

/* Streaming holds the block that has the tree, a visitor, and the next block as it is read. */
enum { STREAMING_SLOTS = 3, PIECES = 6 };

static ibc_layout lay_out(const ibc_job *job, bool moves, int64_t most_rows, int64_t slots)
{
    ibc_layout layout = ibc_layout_cut(job, moves, most_rows);
    bool streams = slots < layout.blocks;
    layout.rows = (ibc_row_policy){true, IBC_ROWS_GO_WITH_CODES};
    layout.value_slots = ibc_min(slots, layout.blocks);
    layout.keeps_encodings = !streams || ibc_encodings_fit(job);
    layout.packet_rows =
        ibc_packet_rows(job, layout.block_rows, PIECES, job->plan->storage.row_bytes);
    /* A packet is soon answered, so it takes many to keep the ranks busy. */
    layout.outgoing_packets = streams ? 2 : IBC_MAX_OUTGOING_PACKETS;
    layout.incoming_packets = 2;
    layout.memory_bytes =
        ibc_layout_bytes(job, &layout) + ibc_tree_bytes(job->plan, layout.block_rows);
    return layout;
}

ibc_layout ibc_indexed_lay_out(const ibc_job *job)
{
    for (int moves = job->ranks > 1; moves >= 0; moves--) {
        ibc_layout layout = lay_out(job, moves, IBC_MAX_BLOCK_ROWS, INT64_MAX);
        if (layout.memory_bytes <= job->budget_bytes)
            return layout;
    }
    int64_t rows = ibc_min(job->most_block_rows, job->shard_rows);
    while (rows > IBC_LEAF_ROWS &&
           lay_out(job, false, rows, STREAMING_SLOTS).memory_bytes > ibc_streaming_room(job))
        rows = ibc_smaller_block(rows);
    return lay_out(job, false, rows, STREAMING_SLOTS);
}
