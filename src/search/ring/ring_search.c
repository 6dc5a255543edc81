/* The order in which blocks meet. At step s each rank residents the blocks of the rank s places on,
 * so steps 0 to ranks / 2 bring every two shards together once. Step 0 is a shard against itself.
 * With an even number of ranks the last step brings two shards together on both their ranks, and
 * each takes half. All ranks go through the same rounds, and so can stop or save between any two.
 */
#include "search/ring/ring_search.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/reduce.h"
#include "search/block/join.h"
#include "search/checkpoint/snapshot.h"
#include "search/ring/block_cache.h"
#include "search/ring/exchange.h"

#include <math.h>
#include <stdlib.h>

static const double NUDGE_SECONDS = 2e-4, PROGRESS_SECONDS = 0.05;

/* One visiting block against a panel of a rank's own, of which it meets those up to home_end. */
typedef struct {
    int step;
    int64_t panel_first, panel_end, visitor;
    int64_t home_first, home_end;
} round_plan;

typedef struct {
    const ibc_team *team;
    const ibc_points *points;
    const ibc_layout *layout;
    ibc_nearest *nearest;
    ibc_joiner joiner;
    ibc_block_cache cache;
    ibc_exchange exchange;
    ibc_snapshots snapshots;
    round_plan round;
    ibc_resident *residents; /* this round's homes, less any that are already done */
    int resident_count;
    double round_work;

    /* In pairs of whole blocks. */
    double total_work, done_work, current_work;
    double nudged_at, reported_at, saved_at;
} ring;

static bool is_shared_step(const ring *s, int step)
{
    return step == 0 || 2 * step == s->team->size;
}

/* Within a shard, each block first meets itself, which gives its points their reaches. */
static void set_homes(const ring *s, round_plan *r)
{
    r->home_end = is_shared_step(s, r->step) ? ibc_min(r->panel_end, r->visitor + 1) : r->panel_end;
    int64_t most = r->home_end > r->visitor ? 1 : s->layout->pace_blocks;
    r->home_first = r->step == 0 ? ibc_max(r->panel_first, r->home_end - most) : r->panel_first;
}

static round_plan first_round(const ring *s, int step, int64_t panel_end)
{
    round_plan r = {.step = step, .panel_end = panel_end};
    r.panel_first = ibc_max(0, panel_end - s->layout->panel_blocks);
    r.visitor = is_shared_step(s, step) ? r.panel_first : 0;
    set_homes(s, &r);
    return r;
}

/* Panels go from last to first, so that every visitor from the same shard has met itself. */
static round_plan next_round(const ring *s, round_plan r)
{
    int64_t blocks = s->layout->blocks;
    if (r.home_first > r.panel_first) {
        r.home_end = r.home_first;
        r.home_first = ibc_max(r.panel_first, r.home_end - s->layout->pace_blocks);
        return r;
    }
    if (++r.visitor < blocks) {
        set_homes(s, &r);
        return r;
    }
    return r.panel_first > 0 ? first_round(s, r.step, r.panel_first)
                             : first_round(s, r.step + 1, blocks);
}

static bool exists(const ring *s, round_plan r)
{
    return 2 * r.step <= s->team->size;
}

static int64_t visitor_number(const ring *s, round_plan r, int resident)
{
    return (resident + r.step) % s->team->size * s->layout->blocks + r.visitor;
}

static bool is_open(const ring *s, round_plan r, int resident, int64_t home)
{
    return !ibc_done_pairs_is_done(&s->snapshots.done, resident * s->layout->blocks + home,
                                   visitor_number(s, r, resident));
}

static bool has_work(const ring *s, round_plan r, int resident)
{
    for (int64_t home = r.home_first; home < r.home_end; home++)
        if (is_open(s, r, resident, home))
            return true;
    return false;
}

static void tick(void *user, double fraction_done)
{
    ring *s = user;
    double now = ibc_clock_seconds();
    if (now - s->nudged_at >= NUDGE_SECONDS && s->round.step > 0) {
        ibc_exchange_nudge(&s->exchange);
        s->nudged_at = now;
    }
    if (now - s->reported_at >= PROGRESS_SECONDS) {
        double done = (s->done_work + fraction_done * s->current_work) / s->total_work;
        ibc_team_progress(s->team, "searching", fmin(done, 1));
        s->reported_at = now;
    }
}

static void visit(void *user, ibc_block *visitor, double share_of_block)
{
    ring *s = user;
    s->current_work = s->round_work * share_of_block;
    ibc_join(&s->joiner, visitor, s->residents, s->resident_count);
    s->done_work += s->current_work;
}

static ibc_status add_resident(ring *s, int64_t home)
{
    ibc_resident *resident = &s->residents[s->resident_count++];
    bool is_half = is_shared_step(s, s->round.step) && home == s->round.visitor;
    resident->share = IBC_SHARE_ALL;
    if (is_half && s->round.step > 0)
        resident->share = s->team->rank < s->round.step ? IBC_SHARE_EVEN : IBC_SHARE_ODD;
    s->round_work += is_half ? 0.5 : 1;
    return ibc_block_cache_get(&s->cache, home, &resident->block);
}

static int receiver(const ring *s)
{
    const ibc_team *team = s->team;
    return (team->rank + team->size - s->round.step) % team->size;
}

static ibc_status fetch_blocks(ring *s, ibc_block **outgoing)
{
    round_plan r = s->round, next = next_round(s, r);
    ibc_block_cache_pin(&s->cache, r.panel_first, r.panel_end, r.visitor);
    s->resident_count = 0;
    s->round_work = 0;
    for (int64_t home = r.home_first; home < r.home_end; home++)
        if (is_open(s, r, s->team->rank, home))
            IBC_TRY(add_resident(s, home));
    if (!has_work(s, r, receiver(s)))
        return IBC_OK;
    IBC_TRY(ibc_block_cache_get(&s->cache, r.visitor, outgoing));
    while (next.step == r.step && next.visitor == r.visitor && next.panel_end == r.panel_end)
        next = next_round(s, next);
    if (exists(s, next))
        ibc_block_cache_read_ahead(&s->cache, next.visitor);
    return IBC_OK;
}

static ibc_status agree(ring *s, ibc_status status)
{
    double start = ibc_clock_seconds();
    status = ibc_agree(s->team, status);
    s->exchange.waited_seconds += ibc_clock_seconds() - start;
    return status;
}

/* A failure at step 0 is this rank's alone; at later steps it is agreed. */
static ibc_status play_round(ring *s)
{
    const ibc_team *team = s->team;
    ibc_block *outgoing = NULL;
    ibc_status status = fetch_blocks(s, &outgoing);
    if (s->round.step == 0) {
        if (status == IBC_OK && outgoing)
            visit(s, outgoing, 1);
        return status;
    }
    IBC_TRY(agree(s, status));
    /* The closest pairs on any rank bound the closest pairs of all. */
    double pair_reach = s->nearest->pair_reach;
    ibc_reduce_reals(team, &pair_reach, 1, IBC_LEAST);
    s->nearest->pair_reach = (float)pair_reach;
    int from = has_work(s, s->round, team->rank) ? (team->rank + s->round.step) % team->size : -1;
    ibc_exchange_trade(&s->exchange, &(ibc_trade){outgoing, receiver(s), from, visit, s});
    return IBC_OK;
}

static ibc_status checkpoint_if_due(ring *s, bool is_last)
{
    const ibc_team *team = s->team;
    const ibc_execution *execution = &s->points->execution;
    for (int resident = 0; resident < team->size; resident++)
        for (int64_t home = s->round.home_first; home < s->round.home_end; home++)
            ibc_done_pairs_mark(&s->snapshots.done, resident * s->layout->blocks + home,
                                visitor_number(s, s->round, resident));
    enum { STOP, DUE };
    int64_t flags[] = {[STOP] = team->stop && *team->stop,
                       [DUE] = ibc_clock_seconds() - s->saved_at >= execution->checkpoint_seconds};
    ibc_reduce_integers(team, flags, IBC_COUNT_OF(flags), IBC_GREATEST);
    /* A search long enough to have been saved is saved when done too, as more may follow it. */
    if (!flags[STOP] && (is_last ? s->snapshots.generation == 0 : !flags[DUE]))
        return IBC_OK;
    IBC_TRY(ibc_snapshots_save(&s->snapshots));
    s->saved_at = ibc_clock_seconds();
    if (!flags[STOP])
        return IBC_OK;
    return IBC_FAIL(IBC_STOPPED,
                    "stopped on request, with a checkpoint saved in %s; run the same command again "
                    "to resume",
                    execution->checkpoint_directory);
}

static bool anyone_has_work(const ring *s, round_plan r)
{
    for (int resident = 0; resident < s->team->size; resident++)
        if (has_work(s, r, resident))
            return true;
    return false;
}

static round_plan next_open_round(const ring *s, round_plan r)
{
    while (exists(s, r) && !anyone_has_work(s, r))
        r = next_round(s, r);
    return r;
}

static ibc_status play_rounds(ring *s)
{
    bool checkpoints = s->points->execution.checkpoint_directory != NULL;
    ibc_status status = IBC_OK;
    round_plan next = next_open_round(s, first_round(s, 0, s->layout->blocks));
    while (exists(s, next)) {
        s->round = next;
        next = next_open_round(s, next_round(s, next));
        if (status == IBC_OK)
            status = play_round(s);
        /* Ranks need not wait for each other at step 0, unless they may have to save. */
        if (checkpoints || s->round.step > 0 || next.step > 0)
            IBC_TRY(agree(s, status));
        if (checkpoints)
            IBC_TRY(checkpoint_if_due(s, !exists(s, next)));
    }
    ibc_team_progress(s->team, "searching", 1);
    return IBC_OK;
}

static ibc_status start(ring *s, ibc_list_entry *lists)
{
    const ibc_plan *plan = s->nearest->plan;
    const ibc_goal *goal = s->nearest->goal;
    s->joiner = (ibc_joiner){.plan = plan,
                             .nearest = s->nearest,
                             .threads = s->points->execution.threads,
                             .tick = tick,
                             .user = s};
    s->cache = (ibc_block_cache){s->points, plan, goal, s->layout, .lists = lists};
    s->exchange = (ibc_exchange){s->team, plan, goal, .layout = s->layout};
    s->snapshots = (ibc_snapshots){s->points, s->nearest, .lists = lists};
    s->residents = ibc_allocate(s->layout->panel_blocks, sizeof *s->residents);
    if (!s->residents)
        return IBC_ERROR_MEMORY;
    IBC_TRY(ibc_block_cache_start(&s->cache));
    IBC_TRY(ibc_joiner_start(&s->joiner, s->layout->block_rows));
    return ibc_exchange_start(&s->exchange);
}

ibc_status ibc_ring_search(const ibc_points *points, const ibc_layout *layout, ibc_nearest *nearest,
                           ibc_list_entry *lists, ibc_ring_report *report)
{
    ring s = {points->team, points, layout, nearest, .saved_at = ibc_clock_seconds()};
    ibc_status status = ibc_agree(s.team, start(&s, lists));
    if (status == IBC_OK && points->execution.checkpoint_directory)
        status = ibc_snapshots_resume(&s.snapshots, layout);
    double blocks = (double)layout->blocks, resumed_share = s.snapshots.resumed_share;
    s.total_work = fmax(0.5, blocks * blocks * s.team->size / 2 * (1 - resumed_share));
    if (status == IBC_OK)
        status = play_rounds(&s);
    if (status == IBC_OK)
        *report = (ibc_ring_report){ibc_joiner_tally(&s.joiner), s.exchange.waited_seconds,
                                    resumed_share};
    ibc_snapshots_release(&s.snapshots);
    ibc_exchange_release(&s.exchange);
    ibc_block_cache_release(&s.cache);
    ibc_joiner_release(&s.joiner);
    free(s.residents);
    return status;
}
