/* The order in which blocks meet. At step s each rank hosts the blocks of the rank s places on.
 * Step 0 is a rank's blocks against each other. Steps up to ranks / 2 then bring every two ranks
 * together once. All ranks go through the same rounds. Calls are Local. */
#ifndef IBC_SEARCH_TILED_SCHEDULE_H
#define IBC_SEARCH_TILED_SCHEDULE_H

#include "search/checkpoint/snapshot.h"

/* The tiled driver's layout, in sizing.c. */
ibc_layout ibc_tiled_lay_out(const ibc_job *job);

typedef struct {
    const ibc_layout *layout;
    int ranks;
    int round_steps; /* the most in a round */
    ibc_snapshots *snapshots;
} ibc_schedule;

ibc_schedule ibc_schedule_of(const ibc_layout *layout, const ibc_plan *plan, int ranks, int threads,
                             ibc_snapshots *snapshots);

/* How many of a rank's blocks stay in memory together, as a panel, while others visit them. */
static inline int64_t ibc_panel_blocks(const ibc_layout *layout)
{
    bool streams = layout->rows.are_held && layout->value_slots < layout->blocks;
    return streams ? layout->value_slots - 2 : layout->blocks;
}

/* For some steps, one block of each rank visits some of its host's panel: the home blocks. */
typedef struct {
    int step_first, step_end; /* step 0 has rounds of its own */
    int64_t panel_first, panel_end, visitor;
    int64_t home_first, home_end;
} ibc_round;

/* They pass over rounds that a snapshot had done. After the last comes one with no steps. */
ibc_round ibc_first_round(const ibc_schedule *schedule);
ibc_round ibc_round_after(const ibc_schedule *schedule, ibc_round round);

static inline bool ibc_round_exists(ibc_round round)
{
    return round.step_first < round.step_end;
}

/* A visitor and one of a host's blocks, at a step. */
typedef struct {
    int step, host;
    int64_t visitor, home;
} ibc_meeting;

/* Whether a meeting has to search a section of the visitor against one of the home block; that
 * section against any; and any against any. */
bool ibc_sections_are_due(const ibc_schedule *schedule, ibc_meeting meeting, int64_t section,
                          int64_t home_section);
bool ibc_section_is_due(const ibc_schedule *schedule, ibc_meeting meeting, int64_t section);
bool ibc_meeting_is_due(const ibc_schedule *schedule, ibc_meeting meeting);

/* Marks all that a round has for the sections of one rank's visitor from `first` up to `end`. */
void ibc_round_mark_done(const ibc_schedule *schedule, ibc_round round, int rank, int64_t first,
                         int64_t end);

#endif
