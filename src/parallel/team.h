/* The ranks that work on one task, and how they agree. */
#ifndef IBC_PARALLEL_TEAM_H
#define IBC_PARALLEL_TEAM_H

#include "base/record.h"

#include <mpi.h>
#include <signal.h>

typedef struct {
    MPI_Comm comm; /* for this layer alone. A team of one rank never uses it, and needs no MPI. */
    int rank;
    int size;
    int cores;      /* this rank's share of the cores it may run on: the default thread count */
    int node_ranks; /* the job's ranks on this node, which share its memory */
    bool forbids_threads;        /* MPI granted only MPI_THREAD_SINGLE */
    volatile sig_atomic_t *stop; /* non-zero on any one rank asks a checkpointed search to stop */

    /* Each may be NULL. They are called on the team's rank 0, from the calling thread. */
    void (*progress)(void *user, const char *phase, double fraction_done);
    void (*notice)(void *user, const char *text);
    void *user;
} ibc_team;

/* Collective. Fails on every rank if it fails on any, with the lowest failing rank's message. */
ibc_status ibc_agree_on(const ibc_team *team, ibc_status mine);

/* Collective. ibc_agree_on, in a form that shows static analysis that a failure stays one. */
static inline ibc_status ibc_agree(const ibc_team *team, ibc_status mine)
{
    ibc_status agreed = ibc_agree_on(team, mine);
    return agreed != IBC_OK ? agreed : mine;
}

/* Collective. Copies any number of bytes from `root` to the others. */
void ibc_team_broadcast(const ibc_team *team, void *data, int64_t bytes, int root);

/* Collective. Fills `all` with every rank's `bytes` bytes, in the order of the ranks. */
void ibc_team_gather_all(const ibc_team *team, const void *mine, int bytes, void *all);

/* Collective. */
void ibc_team_barrier(const ibc_team *team);
bool ibc_team_is_on_one_node(const ibc_team *team);

/* Local. Sets `key` to the name and version of the MPI library. */
void ibc_describe_mpi(ibc_record *record, const char *key);

/* Collective. Gives every other rank its own copy of root's record. */
ibc_status ibc_team_broadcast_record(const ibc_team *team, ibc_record **record, int root);

/* Local. They do nothing on ranks other than 0. */
void ibc_team_progress(const ibc_team *team, const char *phase, double fraction_done);
void ibc_team_notice(const ibc_team *team, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
