#include "measure/timing.h"

#include "base/numbers.h"
#include "parallel/reduce.h"

#include <string.h>

static const char *const PHASE_NAMES[IBC_PHASE_COUNT + 1] = {
    "open", "prepare", "read", "search", "estimate", "evidence", "groups", "test", "total"};

void ibc_stopwatch_begin(ibc_stopwatch *stopwatch, ibc_phase phase)
{
    double now = ibc_clock_seconds();
    if (stopwatch->phase_start > 0)
        stopwatch->seconds[stopwatch->phase] += now - stopwatch->phase_start;
    stopwatch->phase = phase;
    stopwatch->phase_start = now;
}

ibc_timing ibc_stopwatch_stop(const ibc_team *team, ibc_stopwatch *stopwatch)
{
    ibc_stopwatch_begin(stopwatch, stopwatch->phase);
    enum { TOTAL = IBC_PHASE_COUNT, LINES };
    double slowest[LINES] = {0};
    double busy[LINES] = {0};
    for (int phase = 0; phase < IBC_PHASE_COUNT; phase++) {
        slowest[phase] = stopwatch->seconds[phase];
        busy[phase] = slowest[phase] - stopwatch->waited_seconds[phase];
        slowest[TOTAL] += slowest[phase];
        busy[TOTAL] += busy[phase];
    }
    double busiest[LINES];
    memcpy(busiest, busy, sizeof busiest);
    ibc_reduce_reals(team, slowest, LINES, IBC_GREATEST);
    ibc_reduce_reals(team, busiest, LINES, IBC_GREATEST);
    ibc_reduce_reals(team, busy, LINES, IBC_SUM);

    ibc_timing timing = {0};
    for (int line = 0; line < LINES; line++) {
        if (slowest[line] == 0)
            continue;
        timing.phases[timing.count] = PHASE_NAMES[line];
        timing.imbalances[timing.count] =
            busy[line] > 0 ? busiest[line] * team->size / busy[line] : 1;
        timing.seconds[timing.count++] = slowest[line];
    }
    return timing;
}
