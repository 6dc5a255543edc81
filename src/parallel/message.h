/* Records and bare signals between two ranks, for ranks that compute while these travel. All calls
 * are Local. As everywhere on a team's communicator, a failure of MPI ends the job. */
#ifndef IBC_PARALLEL_MESSAGE_H
#define IBC_PARALLEL_MESSAGE_H

#include "parallel/team.h"

/* A record in flight. All zeros is none. */
typedef struct {
    bool in_flight;
    void *packed;
    int bytes;
    MPI_Request request;
} ibc_message;

/* Finishes what `message` held, and starts to send. A record that is NULL, or that there is no
 * memory to pack, arrives as NULL. */
void ibc_message_send(ibc_message *message, const ibc_team *team, int to, int tag,
                      const ibc_record *record);

/* Whether a message with this tag is waiting, and if so its sender and size in `found`. */
bool ibc_message_is_waiting(const ibc_team *team, int tag, MPI_Status *found);

/* Starts to receive the waiting message. */
void ibc_message_receive(ibc_message *message, const ibc_team *team, const MPI_Status *found);

bool ibc_message_has_arrived(ibc_message *message);

/* Waits for the message, and gives its record, which is NULL if either side ran out of memory. */
ibc_record *ibc_message_open(ibc_message *message);

/* Waits for the message, and drops it. */
void ibc_message_finish(ibc_message *message);

/* A message with nothing but its tag. */
void ibc_signal_send(const ibc_team *team, int to, int tag);
void ibc_signal_receive(const ibc_team *team, int from, int tag);

#endif
