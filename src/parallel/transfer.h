/* Messages of any size between two ranks. MPI counts are int, so long ones go in pieces. */
#ifndef IBC_PARALLEL_TRANSFER_H
#define IBC_PARALLEL_TRANSFER_H

#include "parallel/team.h"

/* Replies take the tags from IBC_TAG_REPLY on. */
enum {
    IBC_TAG_UNUSED = 7099,
    IBC_TAG_ROWS,
    IBC_TAG_PACKET,
    IBC_TAG_LISTS,
    IBC_TAG_DONE,
    IBC_TAG_REPLY
};

/* Blocking. Both sides give the same size. */
void ibc_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag);
void ibc_receive(const ibc_team *team, void *data, int64_t bytes, int from, int tag);

typedef struct {
    const void *outgoing;
    void *incoming;
    int64_t outgoing_bytes, incoming_bytes;
    int to, from;
} ibc_swap;

enum { IBC_MAX_SWAPS = 16 };

/* Blocking. Sends and receives all at once, so that ranks in a circle do not wait for each other.
 */
void ibc_swap_all(const ibc_team *team, const ibc_swap *swaps, int count);

/* A message in flight, or IBC_NO_TRANSFER. Its bytes are a multiple of 8, up to the limit. */
typedef MPI_Request ibc_transfer;
#define IBC_NO_TRANSFER MPI_REQUEST_NULL
#define IBC_MESSAGE_LIMIT ((int64_t)INT32_MAX * 8)
#define IBC_ANY_RANK MPI_ANY_SOURCE

void ibc_start_send(const ibc_team *team, const void *data, int64_t bytes, int to, int tag,
                    ibc_transfer *message);
void ibc_start_receive(const ibc_team *team, void *data, int64_t most_bytes, int from, int tag,
                       ibc_transfer *message);

/* Waits for one of the messages to end, and gives its index. `from` may be NULL. */
int ibc_wait_for_one(ibc_transfer *messages, int count, int *from);

/* Ends a receive that nothing will be sent to. */
void ibc_cancel_receive(ibc_transfer *message);

/* MPI moves data only while it is being called, so a rank that computes must nudge it. */
void ibc_nudge(const ibc_team *team);

/* All that this thread has sent by the calls above. */
int64_t ibc_bytes_sent(void);

#endif
