/* The time of each phase on the slowest rank, and how unevenly the ranks were kept busy. */
#include "task/measure_job.h"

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
    MPI_Allreduce(MPI_IN_PLACE, slowest, LINES, MPI_DOUBLE, MPI_MAX, job->team->comm);
    MPI_Allreduce(busy, busiest, LINES, MPI_DOUBLE, MPI_MAX, job->team->comm);
    MPI_Allreduce(MPI_IN_PLACE, busy, LINES, MPI_DOUBLE, MPI_SUM, job->team->comm);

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
