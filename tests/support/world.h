/* A team of all the ranks, for tests of the layers below the public API. */
#ifndef IBC_TESTS_WORLD_H
#define IBC_TESTS_WORLD_H

#include "parallel/team.h"

/* Starts MPI. */
static inline ibc_team world_start(void)
{
    ibc_team team = {.comm = MPI_COMM_WORLD, .cores = 1, .node_ranks = 1};
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(team.comm, &team.rank);
    MPI_Comm_size(team.comm, &team.size);
    return team;
}

#endif
