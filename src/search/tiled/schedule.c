#include "search/tiled/schedule.h"

static const double CYCLES_PER_SECOND = 3e9;

/* A section is done only once it has been to every host of its round, and a checkpoint loses any
 * that is not. So a round has no more steps than a section goes through in about this time. */
static const double SECTION_SECONDS = 60;

ibc_schedule ibc_schedule_of(const ibc_layout *layout, const ibc_plan *plan, int ranks, int threads,
                             ibc_snapshots *snapshots)
{
    double pairs = (double)ibc_max(layout->section_rows, layout->packet_rows) *
                   (double)(ibc_panel_blocks(layout) * layout->block_rows);
    double step_seconds = pairs * plan->cycles_per_pair / (CYCLES_PER_SECOND * threads);
    return (ibc_schedule){layout, ranks, (int)fmax(1, fmin(ranks, SECTION_SECONDS / step_seconds)),
                          snapshots};
}

/* On its own rank, each block first meets itself, which gives its points their reaches. */
static void set_homes(ibc_round *r)
{
    bool meets_itself = r->step_first == 0 && r->visitor < r->panel_end;
    r->home_first = meets_itself ? r->visitor : r->panel_first;
    r->home_end = meets_itself ? r->visitor + 1 : r->panel_end;
}

static ibc_round start_panel(const ibc_schedule *s, int step, int64_t panel_end)
{
    ibc_round r = {.step_first = step, .panel_end = panel_end};
    r.step_end = step == 0 ? 1 : (int)ibc_min(s->ranks / 2 + 1, step + s->round_steps);
    r.panel_first = ibc_max(0, panel_end - ibc_panel_blocks(s->layout));
    r.visitor = step == 0 ? r.panel_first : 0;
    set_homes(&r);
    return r;
}

/* Panels go from last to first, so that every visitor from the same rank has met itself. */
static ibc_round next_round(const ibc_schedule *s, ibc_round r)
{
    if (r.home_first > r.panel_first) {
        r.home_end = r.home_first;
        r.home_first = r.panel_first;
        return r;
    }
    if (++r.visitor < s->layout->blocks) {
        set_homes(&r);
        return r;
    }
    return r.panel_first > 0 ? start_panel(s, r.step_first, r.panel_first)
                             : start_panel(s, r.step_end, s->layout->blocks);
}

/* With an even number of ranks, the last step brings two of them together on both sides. Each then
 * hosts only the blocks that come no earlier than its own. */
static bool is_mutual(const ibc_schedule *s, ibc_meeting m)
{
    return 2 * m.step == s->ranks;
}

/* Two blocks that have the same number meet on both ranks, which take alternate pairs of sections.
 */
static bool falls_to_host(const ibc_schedule *s, ibc_meeting m, int64_t section,
                          int64_t home_section)
{
    if (!is_mutual(s, m) || m.home != m.visitor)
        return !is_mutual(s, m) || m.home < m.visitor;
    return (section + home_section) % 2 == (m.host >= m.step);
}

static int64_t visitor_number(const ibc_schedule *s, ibc_meeting m, int64_t section)
{
    return ibc_section_number(s->layout, (m.host + m.step) % s->ranks, m.visitor, section);
}

bool ibc_sections_are_due(const ibc_schedule *schedule, ibc_meeting meeting, int64_t section,
                          int64_t home_section)
{
    const ibc_done_pairs *done = &schedule->snapshots->inherited;
    int64_t a = visitor_number(schedule, meeting, section);
    int64_t b = ibc_section_number(schedule->layout, meeting.host, meeting.home, home_section);
    return falls_to_host(schedule, meeting, section, home_section) &&
           !(ibc_done_pairs_has(done, a, b) && ibc_done_pairs_has(done, b, a));
}

/* Sections are finished in their order, so the last ones are the likeliest to be due. */
bool ibc_section_is_due(const ibc_schedule *schedule, ibc_meeting meeting, int64_t section)
{
    if (is_mutual(schedule, meeting) && meeting.home > meeting.visitor)
        return false;
    for (int64_t home_section = schedule->layout->sections; home_section-- > 0;)
        if (ibc_sections_are_due(schedule, meeting, section, home_section))
            return true;
    return false;
}

bool ibc_meeting_is_due(const ibc_schedule *schedule, ibc_meeting meeting)
{
    for (int64_t section = schedule->layout->sections; section-- > 0;)
        if (ibc_section_is_due(schedule, meeting, section))
            return true;
    return false;
}

static bool has_work(const ibc_schedule *s, ibc_round r)
{
    for (int step = r.step_first; step < r.step_end; step++)
        for (int host = 0; host < s->ranks; host++)
            for (int64_t home = r.home_first; home < r.home_end; home++)
                if (ibc_meeting_is_due(s, (ibc_meeting){step, host, r.visitor, home}))
                    return true;
    return false;
}

static ibc_round skip_done(const ibc_schedule *s, ibc_round r)
{
    while (ibc_round_exists(r) && !has_work(s, r))
        r = next_round(s, r);
    return r;
}

ibc_round ibc_first_round(const ibc_schedule *schedule)
{
    return skip_done(schedule, start_panel(schedule, 0, schedule->layout->blocks));
}

ibc_round ibc_round_after(const ibc_schedule *schedule, ibc_round round)
{
    return skip_done(schedule, next_round(schedule, round));
}

static void mark_section(const ibc_schedule *s, ibc_meeting m, int64_t section)
{
    int64_t a = visitor_number(s, m, section);
    for (int64_t home_section = 0; home_section < s->layout->sections; home_section++) {
        int64_t b = ibc_section_number(s->layout, m.host, m.home, home_section);
        if (!falls_to_host(s, m, section, home_section))
            continue;
        ibc_snapshots_mark(s->snapshots, a, b);
        ibc_snapshots_mark(s->snapshots, b, a);
    }
}

void ibc_round_mark_done(const ibc_schedule *schedule, ibc_round round, int rank, int64_t first,
                         int64_t end)
{
    int ranks = schedule->ranks;
    for (int step = round.step_first; schedule->snapshots->done.bits && step < round.step_end;
         step++)
        for (int64_t home = round.home_first; home < round.home_end; home++)
            for (int64_t section = first; section < end; section++)
                mark_section(
                    schedule,
                    (ibc_meeting){step, (rank + ranks - step) % ranks, round.visitor, home},
                    section);
}
