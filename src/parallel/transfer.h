/* Messages of any size between two ranks. MPI counts are int, so long ones go in pieces. */
#ifndef IBC_PARALLEL_TRANSFER_H
#define IBC_PARALLEL_TRANSFER_H

#include "parallel/team.h"

enum { IBC_TAG_ROWS = 7100, IBC_TAG_PACKET, IBC_TAG_LISTS };

/* Blocking. Both sides give the same size. */
void ibc_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag);
void ibc_receive(const ibc_team *team, void *data, int64_t bytes, int from, int tag);

/* Blocking. Sends and receives at once, so that ranks in a circle do not wait for each other. */
void ibc_send_and_receive(const ibc_team *team, const void *outgoing, int64_t outgoing_bytes,
                          int to, void *incoming, int64_t incoming_bytes, int from);

/* A message in flight. Both sides start it with the same capacity; the sender may use less. */
typedef struct {
    int64_t capacity_bytes;
    int pieces;
    MPI_Request *requests;
} ibc_transfer;

ibc_status ibc_transfer_allocate(ibc_transfer *transfer, int64_t capacity_bytes);
void ibc_transfer_release(ibc_transfer *transfer);
void ibc_transfer_send(ibc_transfer *transfer, const ibc_team *team, const void *data,
                       int64_t bytes, int to, int tag);
void ibc_transfer_receive(ibc_transfer *transfer, const ibc_team *team, void *data, int from,
                          int tag);

/* MPI moves data only while it is being called, so a rank that computes must nudge it. */
void ibc_transfer_nudge(ibc_transfer *transfer);

/* Returns the seconds that it waited. Does nothing if no message is in flight. */
double ibc_transfer_wait(ibc_transfer *transfer);

#endif
