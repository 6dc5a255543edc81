#include "parallel/message.h"

#include "base/memory.h"

#include <limits.h>
#include <stdlib.h>

void ibc_message_finish(ibc_message *message)
{
    if (message->in_flight)
        MPI_Wait(&message->request, MPI_STATUS_IGNORE);
    free(message->packed);
    *message = (ibc_message){0};
}

void ibc_message_send(ibc_message *message, const ibc_team *team, int to, int tag,
                      const ibc_record *record)
{
    ibc_message_finish(message);
    int64_t bytes = 0;
    if (ibc_record_pack(record, &message->packed, &bytes) != IBC_OK || bytes > INT_MAX)
        bytes = 0;
    MPI_Isend(message->packed, (int)bytes, MPI_BYTE, to, tag, team->comm, &message->request);
    message->in_flight = true;
}

/* A probe may only fetch a message, for the next one to find. */
bool ibc_message_is_waiting(const ibc_team *team, int tag, MPI_Status *found)
{
    int present = 0;
    for (int attempt = 0; attempt < 2 && !present; attempt++)
        MPI_Iprobe(MPI_ANY_SOURCE, tag, team->comm, &present, found);
    return present != 0;
}

/* MPI drops a message only by cutting it short, which is the one error that is let pass. */
static void discard(const ibc_team *team, const MPI_Status *found)
{
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_RETURN);
    int error = MPI_Recv(NULL, 0, MPI_BYTE, found->MPI_SOURCE, found->MPI_TAG, team->comm,
                         MPI_STATUS_IGNORE);
    MPI_Comm_set_errhandler(team->comm, MPI_ERRORS_ARE_FATAL);
    int kind = MPI_SUCCESS;
    MPI_Error_class(error, &kind);
    if (kind != MPI_SUCCESS && kind != MPI_ERR_TRUNCATE)
        MPI_Comm_call_errhandler(team->comm, error);
}

void ibc_message_receive(ibc_message *message, const ibc_team *team, const MPI_Status *found)
{
    *message = (ibc_message){0};
    MPI_Get_count(found, MPI_BYTE, &message->bytes);
    message->packed = message->bytes > 0 ? ibc_allocate(message->bytes, 1) : NULL;
    message->in_flight = message->packed != NULL;
    if (message->in_flight)
        MPI_Irecv(message->packed, message->bytes, MPI_BYTE, found->MPI_SOURCE, found->MPI_TAG,
                  team->comm, &message->request);
    else
        discard(team, found);
}

bool ibc_message_has_arrived(ibc_message *message)
{
    int complete = 1;
    if (message->in_flight)
        MPI_Test(&message->request, &complete, MPI_STATUS_IGNORE);
    return complete != 0;
}

ibc_record *ibc_message_open(ibc_message *message)
{
    ibc_record *record = NULL;
    if (message->in_flight) {
        MPI_Wait(&message->request, MPI_STATUS_IGNORE);
        (void)ibc_record_unpack(message->packed, message->bytes, &record);
    }
    ibc_message_finish(message);
    return record;
}

void ibc_signal_send(const ibc_team *team, int to, int tag)
{
    MPI_Send(NULL, 0, MPI_BYTE, to, tag, team->comm);
}

void ibc_signal_receive(const ibc_team *team, int from, int tag)
{
    MPI_Recv(NULL, 0, MPI_BYTE, from, tag, team->comm, MPI_STATUS_IGNORE);
}
