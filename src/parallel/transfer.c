#include "parallel/transfer.h"

#include "base/numbers.h"

static const int64_t PIECE_BYTES = 1 << 30;

static _Thread_local int64_t bytes_sent;

static int piece_bytes(int64_t bytes, int64_t start)
{
    return (int)ibc_max(0, ibc_min(PIECE_BYTES, bytes - start));
}

void ibc_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag)
{
    bytes_sent += bytes;
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Send((const char *)data + at, piece_bytes(bytes, at), MPI_BYTE, to, tag, team->comm);
}

void ibc_receive(const ibc_team *team, void *data, int64_t bytes, int from, int tag)
{
    for (int64_t at = 0; at < bytes; at += PIECE_BYTES)
        MPI_Recv((char *)data + at, piece_bytes(bytes, at), MPI_BYTE, from, tag, team->comm,
                 MPI_STATUS_IGNORE);
}

void ibc_swap_all(const ibc_team *team, const ibc_swap *swaps, int count)
{
    for (int64_t at = 0;; at += PIECE_BYTES) {
        MPI_Request requests[2 * IBC_MAX_SWAPS];
        int started = 0;
        for (const ibc_swap *swap = swaps; swap < swaps + count; swap++)
            if (at < swap->incoming_bytes)
                MPI_Irecv((char *)swap->incoming + at, piece_bytes(swap->incoming_bytes, at),
                          MPI_BYTE, swap->from, IBC_TAG_ROWS, team->comm, &requests[started++]);
        for (const ibc_swap *swap = swaps; swap < swaps + count; swap++) {
            int bytes = piece_bytes(swap->outgoing_bytes, at);
            bytes_sent += bytes;
            if (bytes > 0)
                MPI_Isend((const char *)swap->outgoing + at, bytes, MPI_BYTE, swap->to,
                          IBC_TAG_ROWS, team->comm, &requests[started++]);
        }
        if (started == 0)
            return;
        MPI_Status statuses[2 * IBC_MAX_SWAPS];
        MPI_Waitall(started, requests, statuses);
    }
}

void ibc_start_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag,
                    ibc_transfer *message)
{
    bytes_sent += bytes;
    MPI_Isend(data, (int)(bytes / 8), MPI_UINT64_T, to, tag, team->comm, message);
}

void ibc_start_receive(const ibc_team *team, void *data, int64_t most_bytes, int from, int tag,
                       ibc_transfer *message)
{
    MPI_Irecv(data, (int)(most_bytes / 8), MPI_UINT64_T, from, tag, team->comm, message);
}

int ibc_wait_for_one(ibc_transfer *messages, int count, int *from)
{
    int index = 0;
    MPI_Status status = {0};
    MPI_Waitany(count, messages, &index, &status);
    if (from)
        *from = status.MPI_SOURCE;
    return index;
}

void ibc_cancel_receive(ibc_transfer *message)
{
    MPI_Cancel(message);
    MPI_Wait(message, MPI_STATUS_IGNORE);
}

void ibc_nudge(const ibc_team *team)
{
    int found = 0;
    MPI_Iprobe(team->rank, IBC_TAG_UNUSED, team->comm, &found, MPI_STATUS_IGNORE);
}

int64_t ibc_bytes_sent(void)
{
    return bytes_sent;
}
