/* Asking the search for what the settings need, and no more. All Collective unless marked. */
#ifndef IBC_MEASURE_SEARCH_H
#define IBC_MEASURE_SEARCH_H

#include "measure/settings.h"
#include "search/graph.h"

/* Local. Whether the options alone, without a caller's table, give each list IBC_VOTERS entries. */
bool ibc_has_all_voters(const ibc_measure_settings *settings, const ibc_source *source);

/* Local. The goal has no anchors or targets yet, and its k may be more than the points allow. */
ibc_goal ibc_measure_goal(const ibc_measure_settings *settings, const ibc_source *source);

/* Refuses points that are too few for `least_k` neighbours, and searches for as many of the
 * goal's as there are. *graph is NULL if the goal asks for nothing. */
ibc_status ibc_measure_search(ibc_points *points, ibc_goal goal, int least_k, ibc_graph **graph);

/* The same for a further search, which shows no progress and repeats no notice. */
ibc_status ibc_search_quietly(const ibc_points *points, ibc_goal goal, ibc_graph **graph);

/* The neighbours of a few of this rank's points, further than the graph need go. */
typedef struct {
    int64_t count;
    int64_t *rows; /* ascending */
    int length;    /* less than was asked for if there are no more points */
    ibc_neighbor *neighbors;
} ibc_long_lists;

/* There is a flag for each own row. `graph` may be NULL. Free the lists even on failure. */
ibc_status ibc_find_long_lists(ibc_points *points, const ibc_graph *graph, const uint8_t *flags,
                               int length, ibc_long_lists *lists);
void ibc_long_lists_free(ibc_long_lists *lists);

/* Adds to `plan` how the search would run. */
ibc_status ibc_measure_forecast(const ibc_team *team, ibc_source *source, const ibc_source *test,
                                const ibc_measure_settings *settings, ibc_record *plan);

/* Refuses a checkpoint that was made of other points, or with another identity (may be NULL). */
ibc_status ibc_measure_claim_checkpoint(const ibc_points *points, const ibc_targets *targets,
                                        const ibc_record *identity);

/* Local. The same team, for a further search that shows no progress and repeats no notice. */
static inline ibc_team ibc_quiet_team(const ibc_team *team)
{
    ibc_team quiet = *team;
    quiet.progress = NULL;
    quiet.notice = NULL;
    return quiet;
}

#endif
