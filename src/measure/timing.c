/* The time of each phase on the slowest rank, and how unevenly the ranks were kept busy. */
#include "measure/job.h"

#include "parallel/reduce.h"

#include <string.h>

static const char *const PHASE_NAMES[IBC_PHASE_COUNT + 1] = {
    "open", "prepare", "read", "search", "estimate", "evidence", "groups", "test", "total"};

void ibc_job_lap(ibc_job *job, ibc_phase phase)
{
    double now = ibc_clock_seconds();
    job->stopwatch.seconds[phase] += now - job->stopwatch.lap_start;
    job->stopwatch.lap_start = now;
}

void ibc_job_record_timing(const ibc_job *job)
{
    enum { TOTAL = IBC_PHASE_COUNT, LINES };
    double slowest[LINES] = {0};
    double busy[LINES] = {0};
    for (int phase = 0; phase < IBC_PHASE_COUNT; phase++) {
        slowest[phase] = job->stopwatch.seconds[phase];
        busy[phase] = slowest[phase] - job->stopwatch.waited_seconds[phase];
        slowest[TOTAL] += slowest[phase];
        busy[TOTAL] += busy[phase];
    }
    double busiest[LINES];
    memcpy(busiest, busy, sizeof busiest);
    ibc_reduce_reals(job->team, slowest, LINES, IBC_GREATEST);
    ibc_reduce_reals(job->team, busiest, LINES, IBC_GREATEST);
    ibc_reduce_reals(job->team, busy, LINES, IBC_SUM);

    const char *phases[LINES];
    double imbalances[LINES];
    int count = 0;
    for (int line = 0; line < LINES; line++) {
        if (slowest[line] == 0)
            continue;
        phases[count] = PHASE_NAMES[line];
        imbalances[count] = busy[line] > 0 ? busiest[line] * job->team->size / busy[line] : 1;
        slowest[count++] = slowest[line];
    }
    ibc_record *timing = ibc_record_nest(job->record, "timing");
    ibc_record_set_texts(timing, "phase", phases, count);
    ibc_record_set_reals(timing, "seconds", slowest, count);
    ibc_record_set_reals(timing, "imbalance", imbalances, count);
}
