/* The layout of a tiled search. This alone decides what is held in memory and what travels. */
#include "search/core/filter.h"
#include "search/tiled/schedule.h"

enum { ALL_SLOTS = INT32_MAX, NO_SLOTS = 0 };

static ibc_row_policy policy_for(const ibc_plan *plan, bool holds_rows)
{
    if (!holds_rows || plan->row_need == IBC_NEEDS_NO_ROWS)
        return (ibc_row_policy){holds_rows, IBC_ROWS_STAY};
    return (ibc_row_policy){true, plan->row_need == IBC_NEEDS_ROWS_LATER ? IBC_ROWS_GO_ON_REQUEST
                                                                         : IBC_ROWS_GO_WITH_CODES};
}

/* A block goes out in several pieces, so that no rank waits for work. Among very many ranks, each
 * piece gives work to so many that fewer and larger ones are enough. A packet that waits for its
 * rows takes up room on its host, so more of those are kept under way, if they are small. */
static void size_packets(const ibc_job *job, bool streams, ibc_layout *layout)
{
    enum { PIECES = 6, PIECES_FOR_ALL_RANKS = 128, SAMPLE_ROWS = 4096 };
    ibc_block_format format = ibc_block_format_of(job->plan, job->goal, layout->rows);
    int64_t row_bytes = layout->rows.are_held
                            ? job->plan->storage.row_bytes
                            : ibc_block_bytes(&format, SAMPLE_ROWS, false) / SAMPLE_ROWS;
    layout->packet_rows = ibc_packet_rows(
        job, layout->block_rows, ibc_min(PIECES, ibc_divide_up(PIECES_FOR_ALL_RANKS, job->ranks)),
        row_bytes);
    bool waits = layout->rows.travel == IBC_ROWS_GO_ON_REQUEST;
    bool is_small = layout->packet_rows * row_bytes <= ibc_usual_packet_bytes(job);
    layout->outgoing_packets =
        streams ? 2 : ibc_min(waits && is_small ? INT32_MAX : job->ranks, IBC_MAX_INCOMING_PACKETS);
    layout->incoming_packets = waits ? layout->outgoing_packets : 2;
}

/* `slots` is how many blocks' rows may be in memory. */
static ibc_layout lay_out(const ibc_job *job, int64_t cells, int64_t most_rows, int64_t slots)
{
    ibc_layout layout = ibc_layout_cut(job, cells, most_rows);
    bool streams = slots != NO_SLOTS && slots < layout.blocks;
    layout.rows = policy_for(job->plan, slots != NO_SLOTS);
    layout.value_slots = ibc_min(slots, layout.blocks);
    layout.keeps_encodings = !streams || ibc_encodings_fit(job);
    size_packets(job, streams, &layout);
    layout.memory_bytes = ibc_layout_bytes(job, &layout);
    return layout;
}

/* Moving evens out the ranks' numbers of points. Where a filter has boxes it also keeps near points
 * together, which is worth a twentieth of the search. */
static bool moving_pays(const ibc_job *job)
{
    const ibc_plan *plan = job->plan;
    double moving = 1.5 * (double)plan->storage.row_bytes + 3 * (double)plan->storage.features;
    double searching = plan->cycles_per_pair * (double)job->points / 2;
    double excess = (double)job->shard_points / (double)ibc_job_share(job, true) - 1;
    return job->ranks > 1 && ((plan->filter->bound_bucket && moving < searching / 20) ||
                              (excess > 0.05 && moving < excess * searching));
}

/* One cell for each rank would have the least border, and many would have the most even work. */
static int64_t count_cells(const ibc_job *job)
{
    enum { MOST_CELLS = 8, LEAST_CELL_ROWS = 4 * IBC_BUCKET_ROWS };
    int64_t cells = 1;
    while (job->plan->filter->bound_bucket && cells < MOST_CELLS &&
           ibc_job_share(job, true) / (2 * cells) >= LEAST_CELL_ROWS)
        cells *= 2;
    return cells;
}

/* All the codes stay in memory and no rows do, if that leaves room to fetch some. A queue takes all
 * the room that is left. Rows that are only to be encoded need little. */
static bool lay_out_codes(const ibc_job *job, ibc_layout *layout)
{
    enum { LEAST_FETCHED_ROWS = 16, ENCODING_BYTES = 32 << 20 };
    const ibc_plan *plan = job->plan;
    bool queues = plan->row_need == IBC_NEEDS_ROWS_LATER;
    if (!plan->filter->encode || plan->row_need == IBC_NEEDS_ROWS_AT_ONCE ||
        (queues && !job->can_fetch))
        return false;
    *layout = lay_out(job, 0, IBC_MAX_BLOCK_ROWS, NO_SLOTS);
    int64_t spare = job->budget_bytes - layout->memory_bytes;
    int64_t least = (queues ? LEAST_FETCHED_ROWS : 2) * plan->storage.row_bytes;
    layout->fetch_bytes = queues ? spare : ibc_min(spare, ibc_max(least, ENCODING_BYTES));
    layout->memory_bytes += layout->fetch_bytes;
    return spare >= ibc_max(job->budget_bytes / 16, least);
}

/* Rows stream past a panel of blocks, beside which there is a slot for a visitor and one for the
 * next block as it is read. The larger the panel's share of the memory, the less is read. So blocks
 * are made small enough for many slots, but not so small that tiles go to waste unless four would
 * not fit otherwise. */
static ibc_layout lay_out_stream(const ibc_job *job)
{
    enum { LEAST_SLOTS = 3, GOOD_SLOTS = 10, GOOD_ROWS = 2 * IBC_BUCKET_ROWS };
    int64_t room = ibc_streaming_room(job), slots = LEAST_SLOTS;
    int64_t rows = ibc_min(job->most_block_rows, job->shard_rows);
    while (rows > IBC_LEAF_ROWS &&
           lay_out(job, 0, rows, rows > GOOD_ROWS ? GOOD_SLOTS : LEAST_SLOTS + 1).memory_bytes >
               room)
        rows = ibc_smaller_block(rows);
    while (slots * rows < job->shard_rows && lay_out(job, 0, rows, slots + 1).memory_bytes <= room)
        slots++;
    return lay_out(job, 0, rows, slots);
}

static ibc_layout lay_out_blocks(const ibc_job *job)
{
    ibc_layout layout = lay_out(job, count_cells(job), IBC_MAX_BLOCK_ROWS, ALL_SLOTS);
    if (moving_pays(job) && layout.memory_bytes <= job->budget_bytes)
        return layout;
    if (job->plan->row_need == IBC_NEEDS_NO_ROWS && lay_out_codes(job, &layout))
        return layout;
    layout = lay_out(job, 0, IBC_MAX_BLOCK_ROWS, ALL_SLOTS);
    if (layout.memory_bytes <= job->budget_bytes || lay_out_codes(job, &layout))
        return layout;
    return lay_out_stream(job);
}

/* Hubs are of use only to a filter that guesses. They take only spare memory, and are no more than
 * two ranks' shares of the points. */
static void add_hubs(const ibc_job *job, ibc_layout *layout)
{
    enum { POINTS_PER_HUB = 16, MOST_HUBS = 4096, MOST_BYTES = 256 << 20 };
    if (job->ranks == 1 || layout->blocks > 1 || !job->plan->filter->hub_score ||
        !ibc_plan_guesses(job->plan, job->goal))
        return;
    ibc_block_format format = ibc_block_format_of(job->plan, job->goal, layout->rows);
    int64_t length = ibc_goal_list_length(job->goal);
    int64_t bytes = ibc_block_bytes(&format, MOST_HUBS, true) / MOST_HUBS +
                    2 * length * (int64_t)sizeof(ibc_list_entry);
    int64_t fitting = ibc_min(job->budget_bytes - layout->memory_bytes, MOST_BYTES) / bytes;
    int64_t hubs = ibc_min(ibc_min(job->points / POINTS_PER_HUB, MOST_HUBS),
                           ibc_min(2 * layout->block_rows, fitting));
    layout->hubs = hubs > 2 * length ? hubs : 0;
    layout->memory_bytes += layout->hubs * bytes;
}

ibc_layout ibc_tiled_lay_out(const ibc_job *job)
{
    ibc_layout layout = lay_out_blocks(job);
    add_hubs(job, &layout);
    int64_t bytes = job->budget_bytes - layout.memory_bytes;
    layout.postponed_pairs = ibc_postponed_room(job->plan, job->goal, layout.block_rows, &bytes);
    layout.memory_bytes += bytes;
    return layout;
}
