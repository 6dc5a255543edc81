/* The indexed driver. A tree serves only the points that come to it. So in each round every rank
 * builds the tree of one block, the home block, and looks up there the points of one block, the
 * visitor. It then sends each of those points to the other ranks whose home blocks it still
 * reaches. Where a rank's share fits in one block, there is one round. */
#include "base/memory.h"
#include "base/status.h"
#include "base/stop.h"
#include "search/indexed/tree.h"
#include "search/ranks/run.h"

#include <stdlib.h>

/* A point goes only to the ranks around it, which are about this many at most. */
static const double MOST_SENDS = 20;

typedef struct {
    ibc_run *run;
    void *tree;
    int *hosts; /* all the other ranks */
    int64_t home_number, visitor_number;
    ibc_block *home, *visitor;
} driver;

/* Whether the visitor's points at a position have yet to be looked up on a rank. */
static bool is_due(const driver *d, int64_t position, int host)
{
    const ibc_layout *layout = d->run->layout;
    int64_t seeker = ibc_section_number(layout, d->run->team->rank, d->visitor_number,
                                        position / layout->section_rows);
    for (int64_t section = 0; section < layout->sections; section++)
        if (!ibc_done_pairs_has(&d->run->snapshots->inherited, seeker,
                                ibc_section_number(layout, host, d->home_number, section)))
            return true;
    return false;
}

static void mark_done(const driver *d, int64_t from, int64_t to)
{
    const ibc_layout *layout = d->run->layout;
    const ibc_team *team = d->run->team;
    int64_t end = ibc_sections_before(layout, to, d->visitor->header->count);
    for (int64_t own = from / layout->section_rows; d->run->snapshots->done.bits && own < end;
         own++)
        for (int host = 0; host < team->size; host++)
            for (int64_t section = 0; section < layout->sections; section++)
                ibc_snapshots_mark(d->run->snapshots,
                                   ibc_section_number(layout, team->rank, d->visitor_number, own),
                                   ibc_section_number(layout, host, d->home_number, section));
}

/* Looks up a packet's points, or the visitor's from *next on until the run should pause. */
static ibc_status look_up(const driver *d, ibc_block *seekers, int64_t *next)
{
    ibc_run *run = d->run;
    const ibc_stop *stop = ibc_stop_flag();
    int64_t start = *next, end = seekers->header->count;
    IBC_TRY(ibc_batches_start(run->nearest, seekers));
#pragma omp parallel num_threads(run->threads)
    while (!*stop && (seekers->is_packet || __atomic_load_n(next, __ATOMIC_RELAXED) == start ||
                      !ibc_run_should_pause(run))) {
        int64_t first = __atomic_fetch_add(next, IBC_BUCKET_ROWS, __ATOMIC_RELAXED);
        if (first >= end)
            break;
        if (d->home->header->count > 0 && (seekers->is_packet || is_due(d, first, run->team->rank)))
            ibc_tree_search(d->tree, &run->workers[omp_get_thread_num()], seekers,
                            first / IBC_BUCKET_ROWS);
        ibc_run_tick(run);
    }
    *next = ibc_min(*next, end);
    ibc_batches_finish(run->nearest, seekers, run->threads);
    return ibc_check_stop();
}

static ibc_status host_packet(void *user, ibc_block *packet, int from, ibc_queue *waiting)
{
    (void)from, (void)waiting;
    return look_up(user, packet, &(int64_t){0});
}

static uint32_t regions_near(const driver *d, int host, int64_t position)
{
    return is_due(d, position, host)
               ? ibc_regions_near(&d->run->map, host, position / IBC_BUCKET_ROWS, false)
               : 0;
}

/* What a point finds on the nearest ranks shortens its reach for the others. */
static int64_t nearness(void *user, ibc_delivery delivery)
{
    int64_t sum = 0;
    for (int64_t first = delivery.first; first < delivery.end; first += IBC_BUCKET_ROWS)
        sum += __builtin_popcount(regions_near(user, delivery.host, first));
    return sum;
}

/* The points of the leaf at `first`, as bits, that reach one of a host's `near` regions. */
static uint32_t points_near(const driver *d, int host, uint32_t near, int64_t first, int count)
{
    const ibc_region_map *map = &d->run->map;
    const ibc_regions *regions = &map->regions[host];
    const ibc_bounds *bounds = &map->summaries[first / IBC_BUCKET_ROWS].bounds;
    float slack = 0, limits[IBC_LEAF_ROWS];
    for (uint32_t rest = near; rest; rest &= rest - 1)
        slack = ibc_wider(slack, regions->slacks[__builtin_ctz(rest)]);
    uint32_t chosen = 0;
    for (int last = -1; near; near &= near - 1) {
        int region = __builtin_ctz(near);
        int32_t label = regions->seekers[region].label;
        bool are_stale = last < 0 || label != regions->seekers[last].label;
        for (int i = 0; are_stale && i < IBC_LEAF_ROWS; i++) {
            ibc_seekers own = ibc_seekers_at(d->visitor, first + (i < count ? i : 0));
            limits[i] = ibc_seekers_limit(map, own, ibc_labels_differ(own.label, label),
                                          bounds->slack + slack);
        }
        last = region;
        chosen |= map->nearest->plan->kernel->routines->leaf_near_child(
            ibc_leaf_coordinates(d->visitor, first / IBC_LEAF_ROWS), &regions->ends[0][0][region],
            bounds->axes, limits);
    }
    return chosen & (uint32_t)((1ULL << count) - 1);
}

static int64_t choose_points(void *user, ibc_delivery delivery, int32_t *positions)
{
    int64_t count = 0;
    uint32_t near = 0;
    for (int64_t first = delivery.first; first < delivery.end; first += IBC_LEAF_ROWS) {
        if (first % IBC_BUCKET_ROWS == 0)
            near = regions_near(user, delivery.host, first);
        int held = (int)ibc_min(IBC_LEAF_ROWS, delivery.end - first);
        for (uint32_t chosen = points_near(user, delivery.host, near, first, held); chosen;
             chosen &= chosen - 1)
            positions[count++] = (int32_t)first + __builtin_ctz(chosen);
    }
    return count;
}

static ibc_status get_blocks(driver *d, int64_t next_visitor)
{
    ibc_block_cache *cache = &d->run->cache;
    ibc_block_cache_pin(cache, d->home_number, d->home_number + 1, d->visitor_number);
    IBC_TRY(ibc_block_cache_get(cache, d->home_number, &d->home));
    IBC_TRY(ibc_block_cache_get(cache, d->visitor_number, &d->visitor));
    ibc_block_cache_read_ahead(cache, next_visitor);
    if (d->home->header->count > 0)
        ibc_tree_build(d->run->nearest->plan, d->home, d->tree);
    return IBC_OK;
}

/* The points that were looked up here go to the other ranks before each pause, and so are done. */
static ibc_status play_round(driver *d, int64_t home, int64_t visitor)
{
    const ibc_team *team = d->run->team;
    d->home_number = home;
    d->visitor_number = visitor;
    ibc_status status = get_blocks(d, (visitor + 1) % d->run->layout->blocks);
    int64_t next = 0;
    for (bool has_more = true; has_more;) {
        int64_t from = next;
        if (status == IBC_OK)
            status = look_up(d, d->visitor, &next);
        ibc_shipment shipment = {d->visitor,
                                 from,
                                 next,
                                 d->hosts,
                                 team->size - 1,
                                 .user = d,
                                 .nearness = nearness,
                                 .choose = choose_points,
                                 .host = host_packet};
        if (team->size > 1)
            status = ibc_run_exchange(d->run, status, &d->home, 1, &shipment);
        if (status == IBC_OK)
            mark_done(d, from, next);
        has_more = status == IBC_OK && next < d->visitor->header->count;
        IBC_TRY(ibc_run_pause(d->run, status, &has_more));
    }
    return IBC_OK;
}

/* Each block is first its own visitor, which gives its points their reaches. */
static ibc_status play_rounds(driver *d)
{
    int64_t blocks = d->run->layout->blocks;
    for (int64_t block = 0; block < blocks; block++)
        IBC_TRY(play_round(d, block, block));
    for (int64_t home = 0; home < blocks; home++)
        for (int64_t turn = 1; turn < blocks; turn++)
            IBC_TRY(play_round(d, home, (home + turn) % blocks));
    return IBC_OK;
}

static ibc_status search(ibc_run *run)
{
    const ibc_team *team = run->team;
    const ibc_layout *layout = run->layout;
    run->total_work = (double)(layout->blocks * layout->blocks) *
                      (double)ibc_divide_up(layout->block_rows, IBC_BUCKET_ROWS);
    driver d = {run, ibc_allocate_bulk(ibc_tree_bytes(run->nearest->plan, layout->block_rows), 1),
                .hosts = ibc_allocate(team->size, sizeof *d.hosts)};
    for (int step = 1; d.hosts && step < team->size; step++)
        d.hosts[step - 1] = (team->rank + team->size - step) % team->size;
    ibc_status status = ibc_agree(team, d.tree && d.hosts ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = play_rounds(&d);
    free(d.tree);
    free(d.hosts);
    return status;
}

static ibc_passes count_passes(const ibc_layout *layout, int ranks)
{
    double blocks = (double)layout->blocks;
    return (ibc_passes){blocks * fmin(ranks - 1, MOST_SENDS),
                        layout->value_slots < layout->blocks ? blocks + 1 : 0};
}

const ibc_driver ibc_indexed_driver = {ibc_indexed_lay_out, count_passes, search};
