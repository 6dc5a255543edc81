#include "parallel/transfer.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <stdlib.h>

static const int64_t PIECE_BYTES = 1 << 30;

static int piece_bytes(int64_t bytes, int64_t start)
{
    return (int)ibc_max(0, ibc_min(PIECE_BYTES, bytes - start));
}

void ibc_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag)
{
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Send((const char *)data + at, piece_bytes(bytes, at), MPI_BYTE, to, tag, team->comm);
}

void ibc_receive(const ibc_team *team, void *data, int64_t bytes, int from, int tag)
{
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Recv((char *)data + at, piece_bytes(bytes, at), MPI_BYTE, from, tag, team->comm,
                 MPI_STATUS_IGNORE);
}

void ibc_send_and_receive(const ibc_team *team, const void *outgoing, int64_t outgoing_bytes,
                          int to, void *incoming, int64_t incoming_bytes, int from)
{
    for (int64_t at = 0; at < ibc_max(outgoing_bytes, incoming_bytes); at += PIECE_BYTES)
        MPI_Sendrecv((const char *)outgoing + at, piece_bytes(outgoing_bytes, at), MPI_BYTE,
                     at < outgoing_bytes ? to : MPI_PROC_NULL, IBC_TAG_ROWS, (char *)incoming + at,
                     piece_bytes(incoming_bytes, at), MPI_BYTE,
                     at < incoming_bytes ? from : MPI_PROC_NULL, IBC_TAG_ROWS, team->comm,
                     MPI_STATUS_IGNORE);
}

ibc_status ibc_transfer_allocate(ibc_transfer *transfer, int64_t capacity_bytes)
{
    transfer->capacity_bytes = capacity_bytes;
    transfer->pieces = (int)ibc_divide_up(capacity_bytes, PIECE_BYTES);
    transfer->requests = ibc_allocate(transfer->pieces, sizeof(MPI_Request));
    for (int i = 0; transfer->requests && i < transfer->pieces; i++)
        transfer->requests[i] = MPI_REQUEST_NULL;
    return transfer->requests ? IBC_OK : IBC_ERROR_MEMORY;
}

void ibc_transfer_release(ibc_transfer *transfer)
{
    free(transfer->requests);
    *transfer = (ibc_transfer){0};
}

void ibc_transfer_send(ibc_transfer *transfer, const ibc_team *team, const void *data,
                       int64_t bytes, int to, int tag)
{
    for (int i = 0; i < transfer->pieces; i++)
        MPI_Isend((const char *)data + i * PIECE_BYTES, piece_bytes(bytes, i * PIECE_BYTES),
                  MPI_BYTE, to, tag, team->comm, &transfer->requests[i]);
}

void ibc_transfer_receive(ibc_transfer *transfer, const ibc_team *team, void *data, int from,
                          int tag)
{
    for (int i = 0; i < transfer->pieces; i++)
        MPI_Irecv((char *)data + i * PIECE_BYTES,
                  piece_bytes(transfer->capacity_bytes, i * PIECE_BYTES), MPI_BYTE, from, tag,
                  team->comm, &transfer->requests[i]);
}

/* A process on its own may not have started MPI. */
static bool is_in_flight(const ibc_transfer *transfer)
{
    for (int i = 0; i < transfer->pieces; i++)
        if (transfer->requests[i] != MPI_REQUEST_NULL)
            return true;
    return false;
}

void ibc_transfer_nudge(ibc_transfer *transfer)
{
    int done = 0;
    if (is_in_flight(transfer))
        MPI_Testall(transfer->pieces, transfer->requests, &done, MPI_STATUSES_IGNORE);
}

double ibc_transfer_wait(ibc_transfer *transfer)
{
    double start = ibc_clock_seconds();
    if (is_in_flight(transfer))
        MPI_Waitall(transfer->pieces, transfer->requests, MPI_STATUSES_IGNORE);
    return ibc_clock_seconds() - start;
}
