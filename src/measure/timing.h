/* The time of each phase on the slowest rank, and how unevenly the ranks were kept busy. */
#ifndef IBC_MEASURE_TIMING_H
#define IBC_MEASURE_TIMING_H

#include "parallel/team.h"

typedef enum {
    IBC_PHASE_OPEN,
    IBC_PHASE_PREPARE,
    IBC_PHASE_READ,
    IBC_PHASE_SEARCH,
    IBC_PHASE_ESTIMATE,
    IBC_PHASE_EVIDENCE,
    IBC_PHASE_GROUPS,
    IBC_PHASE_TEST,
    IBC_PHASE_COUNT
} ibc_phase;

typedef struct {
    ibc_phase phase;
    double phase_start;
    double seconds[IBC_PHASE_COUNT];
    double waited_seconds[IBC_PHASE_COUNT]; /* the part spent waiting for other ranks */
} ibc_stopwatch;

/* The phases that took any time, then their total. */
typedef struct {
    int count;
    const char *phases[IBC_PHASE_COUNT + 1];
    double seconds[IBC_PHASE_COUNT + 1];
    double imbalances[IBC_PHASE_COUNT + 1];
} ibc_timing;

/* Local. Ends the phase under way, if there is one, and begins this one. */
void ibc_stopwatch_begin(ibc_stopwatch *stopwatch, ibc_phase phase);

/* Collective. */
ibc_timing ibc_stopwatch_stop(const ibc_team *team, ibc_stopwatch *stopwatch);

#endif
