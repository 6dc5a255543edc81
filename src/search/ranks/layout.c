#include "search/ranks/layout.h"

#include "base/status.h"
#include "search/core/list.h"
#include "search/core/prepare.h"
#include "search/core/worker.h"

enum {
    MOST_SECTIONS = 2048, /* on all the ranks together, unless there are more blocks */
    SHARD_ROW_BYTES = 22, /* a row's label, anchor flag, repeats, checksum and section */
    MOVED_ROW_BYTES = 64, /* its number and route, and its place while space is divided */
    PACKET_BYTES_PER_THREAD = 4 << 20,
    /* Scratch space up to this counts with the libraries, so that a small budget stays usable. */
    UNCOUNTED_BYTES = 12 << 20
};

ibc_layout ibc_layout_cut(const ibc_job *job, int64_t cells, int64_t most_rows)
{
    int64_t share = ibc_job_share(job, cells > 0);
    ibc_layout layout = {.blocks = ibc_divide_up(share, ibc_min(most_rows, job->most_block_rows))};
    layout.cells = ibc_round_up(cells, layout.blocks);
    layout.block_rows = ibc_divide_up(share, layout.blocks);
    int64_t sections = ibc_max(1, MOST_SECTIONS / (layout.blocks * job->ranks));
    layout.section_rows = IBC_BUCKET_ROWS;
    while (layout.section_rows * sections < layout.block_rows)
        layout.section_rows *= 2; /* a power of two of buckets is compact in space */
    layout.sections = ibc_divide_up(layout.block_rows, layout.section_rows);
    return layout;
}

int64_t ibc_usual_packet_bytes(const ibc_job *job)
{
    return (int64_t)PACKET_BYTES_PER_THREAD * job->threads;
}

/* The whole block, or else a power of two of buckets. */
int64_t ibc_packet_rows(const ibc_job *job, int64_t block_rows, int64_t pieces, int64_t row_bytes)
{
    int64_t most = ibc_min(block_rows / pieces, ibc_usual_packet_bytes(job) / row_bytes);
    int64_t rows = most == block_rows ? most : IBC_BUCKET_ROWS;
    while (2 * rows <= most)
        rows *= 2;
    return job->ranks == 1 ? 0 : ibc_min(rows, block_rows);
}

static int64_t list_bytes(const ibc_job *job, int64_t rows)
{
    int64_t entries = ibc_goal_list_length(job->goal) + ibc_list_batch(job->goal->k);
    return rows * entries * (int64_t)sizeof(ibc_list_entry);
}

/* What does not depend on the blocks. Moved points are all in memory, beside the rows as they were
 * read and their lists at the end. */
static int64_t fixed_bytes(const ibc_job *job, bool moves)
{
    const ibc_plan *plan = job->plan;
    const ibc_goal *goal = job->goal;
    int64_t scratch = job->threads * ibc_worker_bytes(plan) + ibc_frame_basis_bytes(&plan->frame) +
                      plan->storage.features * (int64_t)sizeof *plan->frame.center;
    int64_t target_bytes = ibc_goal_target_width(goal) * (int64_t)sizeof(double);
    int64_t bytes = job->shard_rows * (SHARD_ROW_BYTES + target_bytes) +
                    list_bytes(job, job->shard_rows) +
                    2 * goal->long_count * goal->long_k * (int64_t)sizeof(ibc_list_entry) +
                    ibc_goal_class_cells(goal) * (int64_t)(sizeof(double) + sizeof(float)) +
                    ibc_max(0, scratch - UNCOUNTED_BYTES);
    if (moves)
        bytes += list_bytes(job, ibc_job_share(job, true)) +
                 job->shard_rows * (plan->storage.row_bytes + target_bytes + MOVED_ROW_BYTES);
    return bytes;
}

int64_t ibc_layout_bytes(const ibc_job *job, const ibc_layout *layout)
{
    ibc_block_format format = ibc_block_format_of(job->plan, job->goal, layout->rows);
    int64_t encoded = layout->keeps_encodings ? layout->blocks : layout->value_slots;
    int64_t packet =
        ibc_block_bytes(&format, layout->packet_rows, true) + list_bytes(job, layout->packet_rows);
    return fixed_bytes(job, layout->cells > 0) +
           encoded * ibc_block_bytes(&format, layout->block_rows, false) +
           layout->block_rows * (layout->value_slots * job->plan->storage.row_bytes +
                                 ibc_block_preparing_bytes(&format)) +
           (layout->incoming_packets + layout->outgoing_packets) * packet;
}

/* Under a tiny budget, blocks still get a little room out of the libraries' allowance. */
int64_t ibc_streaming_room(const ibc_job *job)
{
    int64_t budget = job->budget_bytes;
    return ibc_max(budget, ibc_min(fixed_bytes(job, false) + budget / 2, budget + UNCOUNTED_BYTES));
}

bool ibc_encodings_fit(const ibc_job *job)
{
    ibc_block_format format = ibc_block_format_of(job->plan, job->goal, (ibc_row_policy){0});
    return ibc_block_bytes(&format, job->shard_rows, false) <=
           (ibc_streaming_room(job) - fixed_bytes(job, false)) / 2;
}

int64_t ibc_smaller_block(int64_t rows)
{
    int64_t step = rows > IBC_BUCKET_ROWS ? IBC_BUCKET_ROWS : IBC_LEAF_ROWS;
    return ibc_max(step, (rows - ibc_divide_up(rows, 32)) / step * step);
}

ibc_status ibc_layout_check(const ibc_job *job, const ibc_layout *layout)
{
    if (layout->memory_bytes <= job->budget_bytes + UNCOUNTED_BYTES)
        return IBC_OK;
    return IBC_FAIL(IBC_ERROR_INPUT,
                    "%s: a rank needs at least %.0fM for its neighbour lists and smallest blocks, "
                    "but has %.0fM; raise --memory or the job's memory, or use more nodes",
                    job->name, ceil((double)layout->memory_bytes / 0x1p20),
                    (double)job->budget_bytes / 0x1p20);
}
