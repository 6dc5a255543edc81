/* The tiled driver. It takes every block of every rank past every other to which it can matter. */
#include "base/memory.h"
#include "base/status.h"
#include "parallel/reduce.h"
#include "search/tiled/hubs.h"
#include "search/tiled/schedule.h"

#include <stdlib.h>

typedef struct {
    ibc_run *run;
    int rank, ranks;
    ibc_schedule schedule;
    ibc_joiner joiner;

    ibc_round round;
    ibc_block *visitor; /* this rank's in the round, or NULL if no host needs it */
    ibc_block **homes;  /* likewise */
    int home_count;
    int *hosts; /* of the visitor */
    int host_count;
    int step; /* of the visitor that is being searched here */
} ring;

static ibc_meeting meeting_at(const ring *r, int host, int step, int home)
{
    return (ibc_meeting){step, host, r->round.visitor, r->round.home_first + home};
}

/* The step at which a rank hosts another's blocks. */
static int step_between(const ring *r, int host, int owner)
{
    return (owner + r->ranks - host) % r->ranks;
}

static bool is_needed_here(const ring *r, int home)
{
    for (int step = r->round.step_first; step < r->round.step_end; step++)
        if (ibc_meeting_is_due(&r->schedule, meeting_at(r, r->rank, step, home)))
            return true;
    return false;
}

static void list_hosts(ring *r)
{
    r->host_count = 0;
    for (int step = r->round.step_first; step < r->round.step_end; step++) {
        int host = (r->rank + r->ranks - step) % r->ranks, home = 0;
        while (home < r->home_count &&
               !ibc_meeting_is_due(&r->schedule, meeting_at(r, host, step, home)))
            home++;
        if (home < r->home_count)
            r->hosts[r->host_count++] = host;
    }
}

/* Gets the round's blocks, and starts to read the next visitor. */
static ibc_status get_blocks(ring *r)
{
    ibc_block_cache *cache = &r->run->cache;
    ibc_round round = r->round, next = round;
    ibc_block_cache_pin(cache, round.panel_first, round.panel_end, round.visitor);
    r->visitor = NULL;
    r->home_count = (int)(round.home_end - round.home_first);
    list_hosts(r);
    for (int home = 0; home < r->home_count; home++) {
        r->homes[home] = NULL;
        if (is_needed_here(r, home))
            IBC_TRY(ibc_block_cache_get(cache, round.home_first + home, &r->homes[home]));
    }
    if (r->host_count == 0)
        return IBC_OK;
    IBC_TRY(ibc_block_cache_get(cache, round.visitor, &r->visitor));
    while (ibc_round_exists(next) && next.visitor == round.visitor &&
           next.panel_end == round.panel_end)
        next = ibc_round_after(&r->schedule, next);
    if (ibc_round_exists(next))
        ibc_block_cache_read_ahead(cache, next.visitor);
    return IBC_OK;
}

static bool is_tile_due(const void *user, int64_t position, int home, int64_t home_position)
{
    const ring *r = user;
    int64_t rows = r->run->layout->section_rows;
    return ibc_sections_are_due(&r->schedule, meeting_at(r, r->rank, r->step, home),
                                position / rows, home_position / rows);
}

static ibc_pairing pair_with_homes(ring *r, ibc_block *visitor, int owner)
{
    r->step = step_between(r, r->rank, owner);
    return (ibc_pairing){visitor, r->homes, r->home_count, is_tile_due, r};
}

static ibc_status host_packet(void *user, ibc_block *packet, int from, ibc_queue *waiting)
{
    ring *r = user;
    ibc_pairing pairing = pair_with_homes(r, packet, from);
    return waiting ? ibc_join_codes(&r->joiner, &pairing, waiting)
                   : ibc_join(&r->joiner, &pairing, NULL);
}

static bool host_needs_bucket(const ring *r, int host, int64_t position)
{
    int step = step_between(r, host, r->rank);
    for (int home = 0; home < r->home_count; home++)
        if (ibc_section_is_due(&r->schedule, meeting_at(r, host, step, home),
                               position / r->run->layout->section_rows))
            return ibc_regions_near(&r->run->map, host, position / IBC_BUCKET_ROWS, true) != 0;
    return false;
}

/* Every host that needs a piece counts as equally near, so that pieces go round the ring. */
static int64_t nearness(void *user, ibc_delivery delivery)
{
    for (int64_t first = delivery.first; first < delivery.end; first += IBC_BUCKET_ROWS)
        if (host_needs_bucket(user, delivery.host, first))
            return 1;
    return 0;
}

static int64_t choose_buckets(void *user, ibc_delivery delivery, int32_t *positions)
{
    int64_t count = 0;
    for (int64_t first = delivery.first; first < delivery.end; first += IBC_BUCKET_ROWS)
        if (host_needs_bucket(user, delivery.host, first))
            for (int64_t at = first; at < ibc_min(first + IBC_BUCKET_ROWS, delivery.end); at++)
                positions[count++] = (int32_t)at;
    return count;
}

static bool should_pause(void *user)
{
    return ibc_run_should_pause(((const ring *)user)->run);
}

static int64_t visitor_points(const ring *r)
{
    return r->visitor ? r->visitor->header->count : 0;
}

/* The visitor has gone on from one position to another. */
static void mark_done(const ring *r, int64_t from, int64_t to)
{
    const ibc_layout *layout = r->run->layout;
    ibc_round_mark_done(&r->schedule, r->round, r->rank, from / layout->section_rows,
                        ibc_sections_before(layout, to, visitor_points(r)));
}

/* Local, but for its pauses. A failure is returned, to be agreed on in the next pause. */
static ibc_status play_own_round(ring *r, ibc_status *agreed)
{
    IBC_TRY(get_blocks(r));
    for (int64_t next = 0; r->visitor && *agreed == IBC_OK;) {
        ibc_pairing pairing = pair_with_homes(r, r->visitor, r->rank);
        int64_t from = next;
        IBC_TRY(ibc_join(&r->joiner, &pairing, &next));
        mark_done(r, from, next);
        if (ibc_run_should_pause(r->run))
            *agreed = ibc_run_pause(r->run, IBC_OK, &(bool){true});
        if (next >= visitor_points(r))
            break;
    }
    return IBC_OK;
}

/* At step 0 each rank goes at its own pace. One that is through joins the others' pauses. */
static ibc_status play_own_rounds(ring *r)
{
    ibc_status status = IBC_OK, agreed = IBC_OK;
    while (status == IBC_OK && ibc_round_exists(r->round) && r->round.step_first == 0) {
        status = play_own_round(r, &agreed);
        IBC_TRY(agreed);
        r->round = ibc_round_after(&r->schedule, r->round);
    }
    for (bool has_more = true; has_more;) {
        has_more = false;
        IBC_TRY(ibc_run_pause(r->run, status, &has_more));
    }
    return IBC_OK;
}

static ibc_status play_shared_round(ring *r)
{
    ibc_status status = get_blocks(r);
    ibc_shipment shipment = {.block = r->visitor,
                             .end = status == IBC_OK ? visitor_points(r) : 0,
                             .hosts = r->hosts,
                             .host_count = r->host_count,
                             .sends_whole_buckets = true,
                             .user = r,
                             .nearness = nearness,
                             .choose = choose_buckets,
                             .should_pause = should_pause,
                             .host = host_packet};
    for (bool has_more = true; has_more;) {
        int64_t from = shipment.next;
        status = ibc_run_exchange(r->run, status, r->homes, r->home_count, &shipment);
        if (status == IBC_OK)
            mark_done(r, from, shipment.next);
        has_more = shipment.next < shipment.end;
        IBC_TRY(ibc_run_pause(r->run, status, &has_more));
    }
    return IBC_OK;
}

/* A resumed search meets its hubs again, as they may be other points than before. */
static ibc_status meet_hubs(ring *r)
{
    ibc_block *block = NULL;
    ibc_block_cache_pin(&r->run->cache, 0, 1, 0);
    IBC_TRY(ibc_agree(r->run->team, ibc_block_cache_get(&r->run->cache, 0, &block)));
    return ibc_meet_hubs(&r->joiner, block);
}

static ibc_status play_rounds(ring *r)
{
    r->round = ibc_first_round(&r->schedule);
    if (r->run->layout->hubs > 0)
        IBC_TRY(meet_hubs(r));
    IBC_TRY(play_own_rounds(r));
    for (; ibc_round_exists(r->round); r->round = ibc_round_after(&r->schedule, r->round))
        IBC_TRY(play_shared_round(r));
    return IBC_OK;
}

static ibc_status search(ibc_run *run)
{
    const ibc_team *team = run->team;
    const ibc_layout *layout = run->layout;
    double buckets = (double)(layout->blocks * ibc_divide_up(layout->block_rows, IBC_BUCKET_ROWS));
    run->total_work = buckets * buckets * team->size / 2;
    int threads = (int)ibc_reduce_integer(team, run->threads, IBC_GREATEST);
    ring r = {run,
              team->rank,
              team->size,
              ibc_schedule_of(layout, run->nearest->plan, team->size, threads, run->snapshots),
              .homes = ibc_allocate(ibc_panel_blocks(layout), sizeof(ibc_block *)),
              .hosts = ibc_allocate(team->size, sizeof *r.hosts)};
    ibc_status status =
        ibc_agree(team, r.homes && r.hosts ? ibc_joiner_start(&r.joiner, run) : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = play_rounds(&r);
    ibc_joiner_release(&r.joiner);
    free((void *)r.homes);
    free(r.hosts);
    return status;
}

static ibc_passes count_passes(const ibc_layout *layout, int ranks)
{
    double panels = (double)ibc_divide_up(layout->blocks, ibc_panel_blocks(layout));
    int whole_steps = (ranks - 1) / 2;
    double sends = whole_steps * panels + (ranks % 2 == 0 ? (panels + 1) / 2 : 0);
    bool reads_again = layout->value_slots < layout->blocks;
    return (ibc_passes){sends, reads_again ? sends + (panels + 1) / 2 + whole_steps : 0};
}

const ibc_driver ibc_tiled_driver = {ibc_tiled_lay_out, count_passes, search};
