/* Rank 0 gives the orders, and also works with its own group. It answers the other groups' leaders
 * between its pieces and, through the progress callback, during them; each leader holds an order in
 * reserve so as not to wait. A shared counter would be simpler, but one-sided communication needs
 * the target's attention on TCP, and some sites disable it. */
#include "parallel/dispatch.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/status.h"
#include "parallel/message.h"
#include "parallel/reduce.h"

#include <stdlib.h>
#include <time.h>

/* A stop goes from any rank to rank 0, and from there to each leader before its end. */
enum { TAG_ORDER = 1, TAG_ANSWER, TAG_STOP, TAG_END };

enum { MOST_ORDERS_HELD = 2, MOST_UNREAD_BYTES = 32 << 20 };

typedef struct {
    const ibc_work_list *list;
    const ibc_team *all;
    ibc_context *group;
    int64_t stops_sent;     /* to rank 0 */
    int64_t stops_received; /* by rank 0 */
} worker;

/* What rank 0 knows of another group. Its order N is in the place N % MOST_ORDERS_HELD. */
typedef struct {
    ibc_message orders[MOST_ORDERS_HELD];
    int64_t indices[MOST_ORDERS_HELD];
    int64_t ordered_count;
    int64_t answered_count;
    bool told_to_stop;
    bool ended;
} group_state;

typedef struct {
    int64_t index;
    ibc_message message;
} answer;

typedef struct {
    worker *self;
    group_state *groups;
    answer *answers; /* in the order of their coming */
    int64_t received_count;
    int64_t read_count;
    int64_t unread_bytes;
    int64_t next_index;
} dispatcher;

/* Neighbouring ranks tend to share a node. Rank 0's group, which has more to do, is the largest. */
static int group_of(const worker *self, int rank)
{
    return (int)(rank * self->list->group_count / self->all->size);
}

static int leader_of(const worker *self, int group)
{
    return (int)ibc_divide_up((int64_t)group * self->all->size, self->list->group_count);
}

static void pause_briefly(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static void receive_stop(worker *self)
{
    ibc_signal_receive(self->all, MPI_ANY_SOURCE, TAG_STOP);
    self->stops_received++;
    *self->all->stop = 1;
}

static void relay_stop(worker *self)
{
    MPI_Status found;
    while (ibc_message_is_waiting(self->all, TAG_STOP, &found))
        receive_stop(self);
    if (self->all->rank != 0 && *self->all->stop && self->stops_sent == 0) {
        ibc_signal_send(self->all, 0, TAG_STOP);
        self->stops_sent = 1;
    }
}

/* Collective. A rank that is done still passes on a request to stop, and keeps no core busy. */
static void wait_for_all(worker *self)
{
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(self->all->comm, &barrier);
    for (int passed = 0; !passed; MPI_Test(&barrier, &passed, MPI_STATUS_IGNORE)) {
        relay_stop(self);
        pause_briefly();
    }
    int64_t total = ibc_reduce_integer(self->all, self->stops_sent, IBC_SUM);
    while (self->all->rank == 0 && self->stops_received < total)
        receive_stop(self);
}

/* Collective over the group. Whether its leader has another order. */
static bool goes_on(const worker *self, bool has_order)
{
    ibc_team_broadcast(&self->group->team, &has_order, sizeof has_order, 0);
    return has_order;
}

/* Collective over the group. Takes the leader's order. */
static ibc_record *carry_out(const worker *self, ibc_record *order)
{
    ibc_record *result = NULL;
    if (ibc_team_broadcast_record(&self->group->team, &order, 0) == IBC_OK)
        result = self->list->work(self->list->user, self->group, order);
    ibc_record_free(order);
    return result;
}

static void follow(const worker *self)
{
    while (goes_on(self, false))
        ibc_record_free(carry_out(self, NULL));
}

static void relay_stop_in_work(void *self, const char *phase, double fraction_done)
{
    (void)phase;
    (void)fraction_done;
    relay_stop(self);
}

/* False at the end. */
static bool take_order(worker *self, ibc_record **order)
{
    MPI_Status found;
    do {
        relay_stop(self);
        MPI_Probe(0, MPI_ANY_TAG, self->all->comm, &found);
    } while (found.MPI_TAG == TAG_STOP);
    ibc_message message;
    ibc_message_receive(&message, self->all, &found);
    *order = ibc_message_open(&message);
    return found.MPI_TAG == TAG_ORDER;
}

static void lead(worker *self)
{
    ibc_context_set_progress(self->group, relay_stop_in_work, self);
    ibc_message sent = {0};
    for (ibc_record *order = NULL; goes_on(self, take_order(self, &order));) {
        ibc_record *result = carry_out(self, order);
        ibc_message_send(&sent, self->all, 0, TAG_ANSWER, result);
        ibc_record_free(result);
    }
    ibc_message_finish(&sent);
}

static int64_t pieces_left(const dispatcher *state)
{
    const ibc_work_list *list = state->self->list;
    return *state->self->all->stop || list->is_halted(list->user) ? 0
                                                                  : list->count - state->next_index;
}

static void send_order(dispatcher *state, int group)
{
    const worker *self = state->self;
    group_state *to = &state->groups[group];
    int64_t place = to->ordered_count++ % MOST_ORDERS_HELD;
    to->indices[place] = state->next_index++;
    ibc_record *order = self->list->order(self->list->user, to->indices[place]);
    ibc_message_send(&to->orders[place], self->all, leader_of(self, group), TAG_ORDER, order);
    ibc_record_free(order);
}

/* The last pieces are not reserved, but go to whichever group is free first. */
static bool may_order(const dispatcher *state, const group_state *to)
{
    int64_t held = to->ordered_count - to->answered_count;
    return held < MOST_ORDERS_HELD && state->unread_bytes < MOST_UNREAD_BYTES &&
           pieces_left(state) > (held > 0 ? state->self->list->group_count : 0);
}

static void serve(dispatcher *state, int group)
{
    const worker *self = state->self;
    group_state *served = &state->groups[group];
    if (served->ended)
        return;
    if (*self->all->stop && !served->told_to_stop) {
        ibc_signal_send(self->all, leader_of(self, group), TAG_STOP);
        served->told_to_stop = true;
    }
    while (may_order(state, served))
        send_order(state, group);
    if (served->answered_count == served->ordered_count && pieces_left(state) == 0) {
        for (int i = 0; i < MOST_ORDERS_HELD; i++)
            ibc_message_finish(&served->orders[i]);
        ibc_signal_send(self->all, leader_of(self, group), TAG_END);
        served->ended = true;
    }
}

static void attend(dispatcher *state)
{
    relay_stop(state->self);
    MPI_Status found;
    while (ibc_message_is_waiting(state->self->all, TAG_ANSWER, &found)) {
        group_state *from = &state->groups[group_of(state->self, found.MPI_SOURCE)];
        answer *coming = &state->answers[state->received_count++];
        coming->index = from->indices[from->answered_count++ % MOST_ORDERS_HELD];
        ibc_message_receive(&coming->message, state->self->all, &found);
        state->unread_bytes += coming->message.bytes;
    }
    for (int group = 1; group < state->self->list->group_count; group++)
        serve(state, group);
}

static void attend_in_work(void *state, const char *phase, double fraction_done)
{
    (void)phase;
    (void)fraction_done;
    attend(state);
}

static void read_answers(dispatcher *state)
{
    const ibc_work_list *list = state->self->list;
    attend(state);
    while (state->read_count < state->received_count &&
           ibc_message_has_arrived(&state->answers[state->read_count].message)) {
        answer *next = &state->answers[state->read_count++];
        state->unread_bytes -= next->message.bytes;
        list->accept(list->user, next->index, ibc_message_open(&next->message));
        attend(state);
    }
}

static bool all_answered(const dispatcher *state)
{
    for (int group = 1; group < state->self->list->group_count; group++)
        if (!state->groups[group].ended)
            return false;
    return state->read_count == state->received_count;
}

static void await_others(dispatcher *state)
{
    const ibc_work_list *list = state->self->list;
    for (double told_at = ibc_clock_seconds(); !all_answered(state); read_answers(state)) {
        pause_briefly();
        if (ibc_clock_seconds() - told_at > 1) {
            list->before(list->user, -1);
            told_at = ibc_clock_seconds();
        }
    }
}

static void direct(dispatcher *state)
{
    worker *self = state->self;
    const ibc_work_list *list = self->list;
    int64_t index = pieces_left(state) > 0 ? state->next_index++ : -1;
    for (int group = 1; group < list->group_count && index >= 0; group++)
        send_order(state, group);
    for (; goes_on(self, index >= 0); index = pieces_left(state) > 0 ? state->next_index++ : -1) {
        attend(state);
        list->before(list->user, index);
        list->accept(list->user, index, carry_out(self, list->order(list->user, index)));
        read_answers(state);
    }
    await_others(state);
}

static void run_in_groups(dispatcher *state)
{
    worker *self = state->self;
    if (self->all->rank == 0) {
        ibc_context_set_progress(self->group, attend_in_work, state);
        direct(state);
    } else if (self->group->team.rank == 0) {
        lead(self);
    } else {
        follow(self);
    }
    wait_for_all(self);
}

static void run_in_turn(const worker *self)
{
    const ibc_work_list *list = self->list;
    if (self->all->rank != 0) {
        follow(self);
        return;
    }
    for (int64_t index = 0;
         goes_on(self, index < list->count && !*self->all->stop && !list->is_halted(list->user));
         index++) {
        list->before(list->user, index);
        list->accept(list->user, index, carry_out(self, list->order(list->user, index)));
    }
}

ibc_status ibc_dispatch(ibc_context *context, const ibc_work_list *list)
{
    worker self = {.list = list, .all = &context->team, .group = context};
    if (list->group_count <= 1) {
        run_in_turn(&self);
        return IBC_OK;
    }
    bool directs = self.all->rank == 0;
    dispatcher state = {.self = &self,
                        .groups =
                            ibc_allocate(directs ? list->group_count : 0, sizeof(group_state)),
                        .answers = ibc_allocate(directs ? list->count : 0, sizeof(answer))};
    ibc_status status =
        ibc_agree(self.all, state.groups && state.answers ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = ibc_context_split(context, group_of(&self, self.all->rank), &self.group);
    if (status == IBC_OK) {
        run_in_groups(&state);
        ibc_context_free(self.group);
    }
    free(state.answers);
    free(state.groups);
    return status;
}
