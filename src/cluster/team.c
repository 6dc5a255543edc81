#include "cluster/team.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

ibc_status ibc_agree_on(const ibc_team *team, ibc_status mine)
{
    int failing = mine == IBC_OK ? team->size : team->rank;
    MPI_Allreduce(MPI_IN_PLACE, &failing, 1, MPI_INT, MPI_MIN, team->comm);
    if (failing == team->size)
        return IBC_OK;
    struct {
        ibc_status status;
        char message[IBC_MESSAGE_BYTES];
    } failure = {.status = mine};
    snprintf(failure.message, sizeof failure.message, "%s", ibc_error_message());
    ibc_team_broadcast(team, &failure, sizeof failure, failing);
    return IBC_FAIL(failure.status, "%s", failure.message);
}

void ibc_team_broadcast(const ibc_team *team, void *data, int64_t bytes, int root)
{
    const int64_t piece_bytes = 1 << 30; /* MPI counts are int */
    for (int64_t sent = 0; sent < bytes; sent += piece_bytes)
        MPI_Bcast((char *)data + sent, (int)ibc_min(piece_bytes, bytes - sent), MPI_BYTE, root,
                  team->comm);
}

ibc_status ibc_team_broadcast_record(const ibc_team *team, ibc_record **record, int root)
{
    void *packed = NULL;
    int64_t bytes = 0;
    bool sending = team->rank == root;
    ibc_status status = sending ? ibc_record_pack(*record, &packed, &bytes) : IBC_OK;
    ibc_team_broadcast(team, &bytes, sizeof bytes, root);
    if (!sending) {
        packed = ibc_allocate(bytes, 1);
        status = packed ? IBC_OK : IBC_ERROR_MEMORY;
    }
    status = ibc_agree(team, status);
    if (status == IBC_OK) {
        ibc_team_broadcast(team, packed, bytes, root);
        status = ibc_agree(team, sending ? IBC_OK : ibc_record_unpack(packed, bytes, record));
    }
    free(packed);
    return status;
}

void ibc_team_progress(const ibc_team *team, const char *phase, double fraction_done)
{
    if (team->rank == 0 && team->progress)
        team->progress(team->user, phase, fraction_done);
}

void ibc_team_notice(const ibc_team *team, const char *format, ...)
{
    if (team->rank != 0 || !team->notice)
        return;
    char text[IBC_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    team->notice(team->user, text);
}
