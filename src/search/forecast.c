/* The plan for a search that is not run: chosen from a sample, and timed by this processor's pace.
 */
#include "search/graph.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "dataset/shard.h"
#include "frame/sample.h"
#include "kernel/blas.h"
#include "kernel/pace.h"
#include "parallel/reduce.h"
#include "search/planning.h"
#include "search/ranks/run.h"
#include "source/transform.h"
#include "source/view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fitted to runs on simulated ranks: what each doubling of the ranks adds to a screen's work, as
 * its shares grow less even, and to the time of the collectives; the part of the planning that
 * stays on rank 0; and the power of the ranks by which the share of rows that follow codes falls.
 */
static const double SCREEN_LOSS = 0.05, DOUBLING_SECONDS = 0.018, SERIAL_PLANNING = 0.5;
static const double WANTED_ROWS_POWER = -0.3;
/* The system clears each page of memory that is first touched. */
static const double CLEARED_BYTES_PER_SECOND = 2e9;
/* A link carries this share of its speed, as ranks often send to the same one at once. */
static const double LINK_SHARE = 0.65;
/* A row's hash, estimates and evidence: on one thread, and between ranks. */
static const double ROW_CYCLES = 1800, ROW_TRAFFIC_BYTES = 300;
/* A pair with a test row costs more than a pair of the data, as there are fewer to share the
 * encoding. A pair in the transport problem costs this many cycles beside its distance. */
static const double TEST_PAIR_COST = 1.6, TRANSPORT_CYCLES = 120;

enum { SAMPLE_RUNS = 256, SAMPLE_ROWS = 12288, SAMPLE_BYTES = 512 << 20 };

typedef struct {
    const ibc_team *team;
    ibc_points *points; /* of the sample */
    ibc_goal goal;
    ibc_plan plan;
    ibc_layout layout;
    ibc_source *source, *view;
    ibc_job size;
    double read_row_seconds;  /* on one rank */
    double cycles_per_second; /* on one rank, all its threads together */
    double plan_seconds;
    ibc_planned_job job;
} forecast;

/* As the rows are read, before any change widens them. */
static int64_t row_bytes(ibc_source *source)
{
    return source->features * (int64_t)ibc_element_bytes(ibc_unchanged_source(source)->element);
}

/* Short runs of rows from all over the data. */
static ibc_status open_sample(forecast *f)
{
    int64_t total = f->source->rows;
    int64_t count = ibc_min(
        total, ibc_max(SAMPLE_RUNS, ibc_min(SAMPLE_ROWS, SAMPLE_BYTES / row_bytes(f->source))));
    int64_t runs = ibc_min(count, SAMPLE_RUNS), *rows = ibc_allocate(count, sizeof *rows);
    if (!rows)
        return IBC_ERROR_MEMORY;
    for (int64_t run = 0; run < runs; run++)
        for (int64_t i = ibc_part_start(count, run, runs); i < ibc_part_start(count, run + 1, runs);
             i++)
            rows[i] = i + ibc_part_start(total - count, run, runs);
    ibc_status status =
        ibc_view_select(ibc_unchanged_source(f->source), rows, count, f->team->size, &f->view);
    free(rows);
    return status == IBC_OK ? ibc_transform_like(f->view, f->source) : status;
}

/* The sample's scattered reads would overstate the cost, so rank 0 times a few whole pieces. */
static ibc_status time_reading(forecast *f)
{
    enum { PIECES = 4 };
    ibc_source *source = ibc_unchanged_source(f->source);
    int64_t readable = source->shard_starts ? source->shard_starts[1] : source->rows;
    int64_t rows = ibc_min(readable, PIECES * ibc_shard_piece_rows(source));
    void *values = ibc_allocate_bulk(rows, (size_t)row_bytes(source));
    if (!values)
        return IBC_ERROR_MEMORY;
    memset(values, 1, (size_t)(rows * row_bytes(source))); /* the job's threads share that cost */
    double start = ibc_clock_seconds();
    ibc_status status = rows > 0 ? source->read(source, 0, rows, values) : IBC_OK;
    f->read_row_seconds = (ibc_clock_seconds() - start) / (double)ibc_max(rows, 1);
    free(values);
    return status;
}

/* Threads beyond this rank's cores are taken to have cores of their own in the real job. */
static void time_scanning(forecast *f)
{
    const ibc_scanner *scanner = f->plan.kernel->bytes;
    int threads = f->points->execution.threads;
    int timed = (int)ibc_max(1, ibc_min(threads, f->team->cores));
    double rate = 0;
    for (int trial = 0; trial < 4; trial++) /* the best, since other work only slows it */
        rate = fmax(rate, ibc_pace_scan(scanner, timed, 0.015));
    f->cycles_per_second = rate / scanner->products_per_cycle * threads / timed;
}

static double count_sent_bytes(const forecast *f, double sends)
{
    const ibc_layout *layout = &f->layout;
    ibc_block_format format = ibc_block_format_of(&f->plan, &f->goal, layout->rows);
    int64_t reply = ibc_goal_list_length(&f->goal) * (int64_t)sizeof(ibc_list_entry);
    double block =
        (double)(ibc_block_bytes(&format, f->size.shard_rows, true) + f->size.shard_rows * reply);
    if (layout->rows.travel == IBC_ROWS_GO_ON_REQUEST)
        block -= (double)(f->size.shard_rows * f->plan.storage.row_bytes) *
                 (1 - pow(f->size.ranks, WANTED_ROWS_POWER));
    return sends * block +
           (layout->hubs ? (double)ibc_block_bytes(&format, layout->hubs, true) : 0);
}

/* What crosses the busiest link before and after the search: the sample, the basis four times
 * through a tree, and the rows if they move. */
static double count_other_bytes(const forecast *f)
{
    int64_t bytes = f->plan.storage.row_bytes;
    return (double)(ibc_sample_rows(f->points) * bytes) +
           4 * log2(f->size.ranks) * (double)ibc_frame_basis_bytes(&f->plan.frame) +
           (double)f->size.shard_rows * (ROW_TRAFFIC_BYTES + (double)(f->layout.cells ? bytes : 0));
}

/* One search, in which each row meets `others`. Sending and reading again go on while the ranks
 * compute. */
static double search_seconds(const forecast *f, double others, double sent_bytes, double reads)
{
    double shard_rows = (double)f->size.shard_rows;
    double doublings = log2(f->size.ranks), reading = shard_rows * f->read_row_seconds;
    double cycles = others * shard_rows * f->plan.cycles_per_pair;
    if (f->plan.filter->screens)
        cycles *= 1 + SCREEN_LOSS * doublings;
    cycles += ROW_CYCLES * shard_rows * f->points->execution.threads;
    double link = LINK_SHARE * f->job.link_bytes_per_second;
    double waiting = fmax(sent_bytes / link, reads * reading);
    double fixed =
        (double)f->layout.memory_bytes / CLEARED_BYTES_PER_SECOND / f->points->execution.threads;
    if (f->size.ranks > 1) /* one rank's planning is part of the filter's own forecast */
        fixed += SERIAL_PLANNING * f->plan_seconds + DOUBLING_SECONDS * doublings +
                 count_other_bytes(f) / link;
    return fixed + reading + fmax(cycles / f->cycles_per_second, waiting);
}

/* The transport problem is solved by one thread. */
static double estimate_seconds(const forecast *f, double sent_bytes, double reads)
{
    const ibc_planned_job *job = &f->job;
    double distance = (double)f->plan.storage.row_bytes / f->plan.kernel->bytes->products_per_cycle;
    double transport = distance + TRANSPORT_CYCLES * f->points->execution.threads;
    return search_seconds(f, (double)f->size.points / 2, sent_bytes, reads) +
           (double)job->test_searches *
               search_seconds(f, TEST_PAIR_COST * (double)job->test_rows, sent_bytes, reads) +
           (double)job->transport_pairs * transport / f->cycles_per_second;
}

static void describe(const forecast *f, ibc_record *plan)
{
    double shard_rows = (double)f->size.shard_rows;
    ibc_passes passes = f->plan.filter->driver->count_passes(&f->layout, f->size.ranks);
    double sent = count_sent_bytes(f, passes.sends);
    ibc_record_set_integer(plan, "ranks", f->size.ranks);
    ibc_record_set_integer(plan, "shard_rows", f->size.shard_rows);
    ibc_record_set_integer(plan, "shard_bytes", f->size.shard_rows * row_bytes(f->source));
    ibc_describe_search(&f->plan, &f->layout, f->points->execution.threads, plan);
    ibc_record_set_integer(plan, "memory_budget_bytes", f->points->execution.memory_bytes);
    ibc_record_set_integer(plan, "memory_per_rank_bytes", f->layout.memory_bytes);
    ibc_record_set_real(plan, "read_per_rank_bytes",
                        (1 + passes.reads) * shard_rows * (double)row_bytes(f->source));
    ibc_record_set_real(plan, "sent_per_rank_bytes", sent);
    ibc_record_set_real(plan, "estimated_seconds", estimate_seconds(f, sent, passes.reads));
}

static ibc_status make_forecast(forecast *f, const ibc_execution *execution, ibc_goal goal)
{
    const ibc_team *team = f->team;
    IBC_TRY(ibc_agree(team, open_sample(f)));
    IBC_TRY(ibc_points_read(team, f->view, execution, &f->points));
    f->goal = ibc_goal_for(f->points, goal);
    double start = ibc_clock_seconds();
    IBC_TRY(ibc_plan_together(f->points, goal.k, f->source->rows, f->source->rows, &f->plan));
    f->plan_seconds = ibc_clock_seconds() - start;
    ibc_reduce_reals(team, &f->plan_seconds, 1, IBC_GREATEST);
    f->goal.class_margins = goal.class_margins;
    f->goal.classes = f->source->labels.count;
    f->size = ibc_job_of(f->points, &f->plan, &f->goal);
    f->size.points = f->source->rows;
    f->size.ranks = f->job.ranks > 0 ? f->job.ranks : team->size;
    f->size.shard_points = f->size.shard_rows = ibc_divide_up(f->size.points, f->size.ranks);
    f->size.can_fetch = ibc_can_fetch(f->source, f->size.ranks);
    IBC_TRY(ibc_lay_out_together(team, &f->size, &f->layout));
    IBC_TRY(ibc_agree(team, team->rank == 0 ? time_reading(f) : IBC_OK));
    time_scanning(f);
    ibc_team_broadcast(team, &f->read_row_seconds, sizeof f->read_row_seconds, 0);
    ibc_reduce_reals(team, &f->cycles_per_second, 1, IBC_LEAST);
    return IBC_OK;
}

ibc_status ibc_graph_forecast(const ibc_team *team, ibc_source *source,
                              const ibc_execution *execution, const ibc_goal *goal,
                              ibc_planned_job job, ibc_record *plan)
{
    ibc_team quiet = *team;
    quiet.progress = NULL;
    forecast f = {.team = &quiet, .source = source, .job = job};
    int blas_threads = ibc_blas_set_threads(1);
    ibc_status status = make_forecast(&f, execution, *goal);
    ibc_blas_set_threads(blas_threads);
    if (status == IBC_OK) {
        describe(&f, plan);
        status = ibc_agree(team, ibc_record_status(plan));
    }
    ibc_plan_release(&f.plan);
    ibc_points_free(f.points);
    ibc_source_close(f.view);
    return status;
}
