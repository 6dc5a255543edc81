/* One rank's part in a search that is under way: what every driver works with. */
#ifndef IBC_SEARCH_RANKS_RUN_H
#define IBC_SEARCH_RANKS_RUN_H

#include "search/checkpoint/snapshot.h"
#include "search/ranks/block_cache.h"
#include "search/ranks/exchange.h"
#include "search/ranks/regions.h"

typedef struct {
    const ibc_team *team;
    const ibc_partition *partition;
    const ibc_layout *layout;
    ibc_nearest *nearest;
    ibc_list_entry *lists; /* of this rank's slots */
    ibc_snapshots *snapshots;
    int threads;

    ibc_block_format format;
    ibc_worker *workers;
    ibc_block_cache cache;
    ibc_region_map map;
    ibc_exchange exchange;

    /* The driver sets the total, in a unit of its own. It serves only to report progress. */
    double total_work;
    int64_t done_work;
    bool is_exchanging;
    double nudged_at, reported_at, paused_at, saved_at;
} ibc_run;

/* How often a rank sends its blocks, and reads them beyond the first pass. */
typedef struct {
    double sends, reads;
} ibc_passes;

struct ibc_driver {
    /* Local. The layout may take more than the budget, if nothing smaller will do. */
    ibc_layout (*lay_out)(const ibc_job *job);
    ibc_passes (*count_passes)(const ibc_layout *layout, int ranks); /* Local, for forecasts */
    /* Collective. Offers every pair that matters, unless a snapshot has it as done. It marks the
     * sections that it finishes, and pauses when ibc_run_should_pause says so. */
    ibc_status (*search)(ibc_run *run);
};

/* What one rank did. */
typedef struct {
    ibc_tally tally;
    double waited_seconds;
} ibc_run_report;

/* Collective. Has the filter's driver fill the lists of this rank's slots, and `nearest`. */
ibc_status ibc_run_search(const ibc_partition *partition, const ibc_layout *layout,
                          ibc_nearest *nearest, ibc_list_entry *lists, ibc_snapshots *snapshots,
                          ibc_run_report *report);

/* Local, on any thread. Counts a unit of work, and keeps messages and the progress moving. */
void ibc_run_tick(ibc_run *run);

/* Local, on any thread. With a checkpoint, this is true every so often, and on a request to stop.
 */
bool ibc_run_should_pause(const ibc_run *run);

/* Collective. Agrees on the status, and saves or stops if either is due. `has_more` goes in as
 * whether this rank has work left from before the pause, and comes out as whether any has. */
ibc_status ibc_run_pause(ibc_run *run, ibc_status status, bool *has_more);

/* Collective. Agrees on the status, and then tells every rank what all have found and where the
 * `homes` of each lie. Any of those may be NULL. Then it sends the shipment and hosts the others'.
 * A failure may be this rank's alone, so a pause must follow. */
ibc_status ibc_run_exchange(ibc_run *run, ibc_status status, ibc_block *const *homes,
                            int home_count, ibc_shipment *shipment);

#endif
