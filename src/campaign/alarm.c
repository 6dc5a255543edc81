#include "campaign/alarm.h"

#include <time.h>

enum { TAG_STOP = 1 };

/* A probe may only fetch a message, for the next one to find. */
bool ibc_has_message(MPI_Comm comm, int tag, MPI_Status *found)
{
    int present = 0;
    for (int attempt = 0; attempt < 2 && !present; attempt++)
        MPI_Iprobe(MPI_ANY_SOURCE, tag, comm, &present, found);
    return present != 0;
}

void ibc_pause_briefly(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static void receive(ibc_alarm *alarm)
{
    MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, TAG_STOP, alarm->team->comm, MPI_STATUS_IGNORE);
    alarm->received_count++;
    *alarm->team->stop = 1;
}

void ibc_alarm_poll(ibc_alarm *alarm)
{
    const ibc_team *team = alarm->team;
    MPI_Status found;
    while (team->rank == 0 && ibc_has_message(team->comm, TAG_STOP, &found))
        receive(alarm);
    if (team->rank != 0 && *team->stop && alarm->sent_count == 0) {
        MPI_Isend(NULL, 0, MPI_BYTE, 0, TAG_STOP, team->comm, &alarm->request);
        alarm->sent_count = 1;
    }
}

void ibc_alarm_end(ibc_alarm *alarm)
{
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(alarm->team->comm, &barrier);
    for (int passed = 0; !passed; MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE)) {
        ibc_alarm_poll(alarm);
        ibc_pause_briefly();
    }
    int total = 0;
    MPI_Reduce(&alarm->sent_count, &total, 1, MPI_INT, MPI_SUM, 0, alarm->team->comm);
    while (alarm->team->rank == 0 && alarm->received_count < total)
        receive(alarm);
    if (alarm->sent_count > 0)
        MPI_Wait(&alarm->request, MPI_STATUS_IGNORE);
}
