/* Carries a request to stop from any rank to rank 0, while groups of ranks work apart. */
#ifndef IBC_CAMPAIGN_ALARM_H
#define IBC_CAMPAIGN_ALARM_H

#include "parallel/team.h"

/* Starts zeroed but for `team`, whose communicator must carry nothing else until the end. */
typedef struct {
    const ibc_team *team;
    int sent_count;
    int received_count;
    MPI_Request request;
} ibc_alarm;

/* Local. Passes this rank's request on or, on rank 0, makes the others' requests its own. */
void ibc_alarm_poll(ibc_alarm *alarm);

/* Collective. Waits for all ranks, polling, and without keeping a core busy. */
void ibc_alarm_end(ibc_alarm *alarm);

/* Local. Whether a message with this tag has come. */
bool ibc_has_message(MPI_Comm comm, int tag, MPI_Status *found);

/* Local. A pause between polls. */
void ibc_pause_briefly(void);

#endif
