#include "parallel/team.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

ibc_status ibc_agree_on(const ibc_team *team, ibc_status mine)
{
    if (team->size == 1)
        return mine;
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
    for (int64_t sent = 0; team->size > 1 && sent < bytes; sent += piece_bytes)
        MPI_Bcast((char *)data + sent, (int)ibc_min(piece_bytes, bytes - sent), MPI_BYTE, root,
                  team->comm);
}

void ibc_team_gather_all(const ibc_team *team, const void *mine, int bytes, void *all)
{
    if (team->size == 1)
        memcpy(all, mine, (size_t)bytes);
    else
        MPI_Allgather(mine, bytes, MPI_BYTE, all, bytes, MPI_BYTE, team->comm);
}

void ibc_team_barrier(const ibc_team *team)
{
    if (team->size > 1)
        MPI_Barrier(team->comm);
}

bool ibc_team_is_on_one_node(const ibc_team *team)
{
    if (team->size == 1)
        return true;
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char first[MPI_MAX_PROCESSOR_NAME];
    int length = 0;
    MPI_Get_processor_name(own, &length);
    memcpy(first, own, sizeof first);
    ibc_team_broadcast(team, first, sizeof first, 0);
    int same = strcmp(own, first) == 0;
    MPI_Allreduce(MPI_IN_PLACE, &same, 1, MPI_INT, MPI_LAND, team->comm);
    return same;
}

void ibc_describe_mpi(ibc_record *record, const char *key)
{
    char text[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(text, &length);
    text[strcspn(text, ",\n")] = '\0';
    ibc_record_set_text(record, key, text);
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
