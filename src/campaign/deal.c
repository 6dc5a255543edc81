/* Rank 0 deals, and also searches with its own group. It answers the other groups' leaders between
 * its searches and, through the progress callback, during them; each leader holds a search in
 * reserve so as not to wait for the answer. A shared counter would be simpler, but one-sided
 * communication needs the target's attention on TCP, and some sites disable it. */
#include "campaign/deal.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "campaign/alarm.h"
#include "campaign/search.h"

#include <limits.h>
#include <stdlib.h>

enum { TAG_ORDER = 1, TAG_OUTCOME = 2 };

/* An order is the number of a search, or one of these. Every search is answered by an outcome. */
enum { ORDER_END = -1, ORDER_STOP = -2 };

enum { MOST_ORDERS_HELD = 2 };

typedef struct {
    const ibc_campaign_plan *plan;
    const char *output;
    ibc_context *group;
    MPI_Comm leaders; /* ranked by group */
    ibc_alarm *alarm;
} table;

typedef struct {
    void *packed;
    int bytes;
    MPI_Request request;
} parcel;

typedef struct {
    int orders_held;
    bool told_to_stop;
    bool ended;
} seat;

typedef struct {
    table at;
    ibc_journal *journal;
    seat *seats;
    parcel *inbox;
    int64_t arrived_count;
    int64_t opened_count;
    int64_t next_search;
    int64_t done_count;
} dealer;

typedef struct {
    table at;
    int64_t orders[MOST_ORDERS_HELD];
    int order_count;
    parcel sent;
} leader;

/* Gives the whole group its leader's order. */
static int64_t share_order(const table *at, int64_t order)
{
    MPI_Bcast(&order, 1, MPI_INT64_T, 0, at->group->team.comm);
    return order;
}

static ibc_record *search(const table *at, int64_t order)
{
    return ibc_campaign_search(at->group, at->plan->searches[order], at->output);
}

static void send_order(const dealer *state, int group, int64_t order)
{
    MPI_Send(&order, 1, MPI_INT64_T, group, TAG_ORDER, state->at.leaders);
}

static int64_t searches_left(const dealer *state)
{
    return ibc_journal_halted(state->journal) ? 0
                                              : state->at.plan->dealt_count - state->next_search;
}

static void serve(dealer *state, int group)
{
    seat *served = &state->seats[group];
    if (served->ended)
        return;
    if (state->journal->stopped && !served->told_to_stop) {
        send_order(state, group, ORDER_STOP);
        served->told_to_stop = true;
    }
    /* The last searches are not reserved, but go to whichever group is free first. */
    while (searches_left(state) > (served->orders_held > 0 ? state->at.plan->group_count : 0) &&
           served->orders_held < MOST_ORDERS_HELD) {
        send_order(state, group, state->next_search++);
        served->orders_held++;
    }
    if (served->orders_held == 0) {
        send_order(state, group, ORDER_END);
        served->ended = true;
    }
}

static void accept_outcome(dealer *state, const MPI_Status *found)
{
    parcel *coming = &state->inbox[state->arrived_count++];
    MPI_Get_count(found, MPI_BYTE, &coming->bytes);
    coming->packed = ibc_allocate(coming->bytes, 1);
    if (!coming->packed)
        coming->bytes = 0; /* the message is cut short, which this communicator allows */
    MPI_Irecv(coming->packed, coming->bytes, MPI_BYTE, found->MPI_SOURCE, TAG_OUTCOME,
              state->at.leaders, &coming->request);
    state->seats[found->MPI_SOURCE].orders_held--;
}

/* Touches no file, since a search in progress may be reading on another thread. */
static void attend(dealer *state)
{
    ibc_alarm_poll(state->at.alarm);
    if (*state->at.group->team.stop)
        state->journal->stopped = true;
    MPI_Status found;
    while (ibc_has_message(state->at.leaders, TAG_OUTCOME, &found))
        accept_outcome(state, &found);
    for (int group = 1; group < state->at.plan->group_count; group++)
        serve(state, group);
}

static void attend_in_search(void *state, const char *phase, double fraction_done)
{
    (void)phase;
    (void)fraction_done;
    attend(state);
}

static void enter(dealer *state, ibc_record *outcome)
{
    ibc_journal_enter(state->journal, outcome);
    ibc_team_progress(&state->journal->context->team, "data sets",
                      (double)++state->done_count / (double)state->at.plan->dealt_count);
    attend(state);
}

static void open_parcels(dealer *state)
{
    while (state->opened_count < state->arrived_count) {
        parcel *next = &state->inbox[state->opened_count];
        int complete = 0;
        if (MPI_Test(&next->request, &complete, MPI_STATUS_IGNORE) == MPI_SUCCESS && !complete)
            return;
        state->opened_count++;
        ibc_record *outcome = NULL;
        ibc_journal_note(state->journal,
                         next->bytes > 0
                             ? ibc_record_unpack(next->packed, next->bytes, &outcome)
                             : IBC_FAIL(IBC_ERROR_MEMORY, "out of memory for the results of a "
                                                          "search; sweep fewer values in one job"));
        free(next->packed);
        enter(state, outcome);
    }
}

static bool all_answered(const dealer *state)
{
    for (int group = 1; group < state->at.plan->group_count; group++)
        if (!state->seats[group].ended)
            return false;
    return state->opened_count == state->arrived_count;
}

static void await_others(dealer *state)
{
    double saved_at = ibc_clock_seconds();
    while (!all_answered(state)) {
        ibc_pause_briefly();
        attend(state);
        open_parcels(state);
        if (ibc_clock_seconds() - saved_at > 1) {
            ibc_journal_save(state->journal);
            saved_at = ibc_clock_seconds();
        }
    }
}

static void deal(dealer *state)
{
    ibc_context_set_progress(state->at.group, attend_in_search, state);
    int64_t order = state->next_search++;
    for (int group = 1; group < state->at.plan->group_count; group++) {
        send_order(state, group, state->next_search++);
        state->seats[group].orders_held++;
    }
    while (order != ORDER_END) {
        attend(state);
        ibc_journal_before_search(state->journal, state->at.plan->searches[order]);
        enter(state, search(&state->at, share_order(&state->at, order)));
        open_parcels(state);
        order = searches_left(state) > 0 ? state->next_search++ : ORDER_END;
    }
    (void)share_order(&state->at, ORDER_END);
    await_others(state);
}

static void receive_order(leader *state)
{
    int64_t order = ORDER_END;
    MPI_Recv(&order, 1, MPI_INT64_T, 0, TAG_ORDER, state->at.leaders, MPI_STATUS_IGNORE);
    if (order == ORDER_STOP)
        ibc_context_request_stop(state->at.group);
    else
        state->orders[state->order_count++] = order;
}

static void listen_in_search(void *user, const char *phase, double fraction_done)
{
    (void)phase;
    (void)fraction_done;
    leader *state = user;
    ibc_alarm_poll(state->at.alarm);
    MPI_Status found;
    while (ibc_has_message(state->at.leaders, TAG_ORDER, &found))
        receive_order(state);
}

static int64_t take_order(leader *state)
{
    listen_in_search(state, NULL, 0);
    while (state->order_count == 0)
        receive_order(state);
    int64_t order = state->orders[0];
    state->orders[0] = state->orders[1];
    state->order_count--;
    return order;
}

static void finish_sending(parcel *sent)
{
    MPI_Wait(&sent->request, MPI_STATUS_IGNORE);
    free(sent->packed);
    sent->packed = NULL;
}

/* An outcome that cannot be packed goes as an empty message. */
static void send_outcome(leader *state, ibc_record *outcome)
{
    if (ibc_record_type(outcome, "stopped")) /* the request may have come to another rank */
        ibc_context_request_stop(state->at.group);
    int64_t bytes = 0;
    finish_sending(&state->sent);
    if (ibc_record_status(outcome) != IBC_OK ||
        ibc_record_pack(outcome, &state->sent.packed, &bytes) != IBC_OK || bytes > INT_MAX)
        bytes = 0;
    ibc_record_free(outcome);
    MPI_Isend(state->sent.packed, (int)bytes, MPI_BYTE, 0, TAG_OUTCOME, state->at.leaders,
              &state->sent.request);
}

static void lead(const table *at)
{
    leader state = {.at = *at, .sent.request = MPI_REQUEST_NULL};
    ibc_context_set_progress(at->group, listen_in_search, &state);
    for (int64_t order = 0; (order = share_order(at, take_order(&state))) != ORDER_END;)
        send_outcome(&state, search(at, order));
    finish_sending(&state.sent);
    ibc_context_set_progress(at->group, NULL, NULL);
}

static void follow(const table *at)
{
    for (int64_t order = 0; (order = share_order(at, ORDER_END)) != ORDER_END;)
        (void)search(at, order);
}

ibc_status ibc_campaign_deal(ibc_context *context, const ibc_campaign_plan *plan,
                             const char *output, ibc_journal *journal)
{
    const ibc_team *team = &context->team;
    ibc_alarm alarm = {.team = team};
    dealer state = {.at = {plan, output, NULL, MPI_COMM_NULL, &alarm}, .journal = journal};
    state.seats = ibc_allocate(plan->group_count, sizeof *state.seats);
    state.inbox = ibc_allocate(team->rank == 0 ? plan->dealt_count : 0, sizeof *state.inbox);
    ibc_status status = ibc_agree(team, state.seats && state.inbox ? IBC_OK : IBC_ERROR_MEMORY);

    /* Neighbouring ranks tend to share a node. Rank 0's group, which also deals, is the largest. */
    int group = (int)(team->rank * plan->group_count / team->size);
    if (status == IBC_OK)
        status = ibc_context_split(context, group, &state.at.group);
    if (status == IBC_OK) {
        bool leads = state.at.group->team.rank == 0;
        MPI_Comm_split(team->comm, leads ? 0 : MPI_UNDEFINED, group, &state.at.leaders);
        if (team->rank == 0) {
            MPI_Comm_set_errhandler(state.at.leaders, MPI_ERRORS_RETURN);
            deal(&state);
        } else if (leads) {
            lead(&state.at);
        } else {
            follow(&state.at);
        }
        ibc_alarm_end(&alarm);
        if (leads)
            MPI_Comm_free(&state.at.leaders);
    }
    ibc_context_free(state.at.group);
    free(state.inbox);
    free(state.seats);
    return status;
}
