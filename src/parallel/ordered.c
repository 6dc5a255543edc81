#include "parallel/ordered.h"

#include "base/memory.h"
#include "base/numbers.h"
#include "base/sort.h"
#include "base/status.h"
#include "parallel/reduce.h"
#include "parallel/route.h"
#include "parallel/transfer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In log(ranks) steps, where Open MPI's MPI_Exscan passes from each rank to the next. */
void ibc_count_before(const ibc_team *team, int64_t *counts, int64_t length)
{
    enum { PIECE = 2048 };
    for (int64_t done = 0; done < length; done += PIECE) {
        int64_t sums[PIECE], lower[PIECE], count = ibc_min(PIECE, length - done);
        int64_t bytes = count * (int64_t)sizeof *counts;
        memcpy(sums, counts + done, (size_t)bytes);
        memset(counts + done, 0, (size_t)bytes);
        for (int step = 1; step < team->size; step *= 2) {
            int to = team->rank + step, from = team->rank - step;
            ibc_swap swap = {sums, lower, to < team->size ? bytes : 0, from >= 0 ? bytes : 0,
                             to,   from};
            ibc_swap_all(team, &swap, 1);
            for (int64_t i = 0; from >= 0 && i < count; i++) {
                sums[i] += lower[i];
                counts[done + i] += lower[i];
            }
        }
    }
}

void ibc_relay_take(const ibc_team *team, void *state, int64_t bytes)
{
    if (team->rank > 0)
        ibc_receive(team, state, bytes, team->rank - 1, IBC_TAG_ROWS);
}

void ibc_relay_pass(const ibc_team *team, void *state, int64_t bytes)
{
    if (team->rank + 1 < team->size)
        ibc_send(team, state, bytes, team->rank + 1, IBC_TAG_ROWS);
    ibc_team_broadcast(team, state, bytes, team->size - 1);
}

/* Magnitudes are in the same order as their bits. */
static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static int64_t count_below(const double *values, int64_t count, uint64_t limit)
{
    int64_t below = 0;
    for (int64_t left = count + 1; left > 1; left -= left / 2)
        below += bits_of(values[below + left / 2 - 1]) < limit ? left / 2 : 0;
    return below;
}

/* Finds each value's bits three at a time, by counting the values below seven guesses. */
ibc_status ibc_order_statistics(const ibc_team *team, const double *values, int64_t count,
                                const int64_t *places, int length, double *found)
{
    enum { STEP = 3, GUESSES = (1 << STEP) - 1 };
    int64_t *below = ibc_allocate((int64_t)length * GUESSES, sizeof *below);
    ibc_status status = ibc_agree(team, below ? IBC_OK : IBC_ERROR_MEMORY);
    memset(found, 0, (size_t)length * sizeof *found);
    for (int shift = 63 - STEP; status == IBC_OK && shift >= 0; shift -= STEP) {
        for (int i = 0; i < length * GUESSES; i++)
            below[i] = count_below(
                values, count, bits_of(found[i / GUESSES]) | (uint64_t)(i % GUESSES + 1) << shift);
        ibc_reduce_integers(team, below, (int64_t)length * GUESSES, IBC_SUM);
        for (int i = 0; i < length; i++) {
            uint64_t bits = bits_of(found[i]);
            for (int guess = 0; guess < GUESSES; guess++)
                bits += (uint64_t)(below[i * GUESSES + guess] <= places[i]) << shift;
            memcpy(&found[i], &bits, sizeof bits);
        }
    }
    free(below);
    return status;
}

ibc_status ibc_quantiles_across_ranks(const ibc_team *team, const double *values, int64_t count,
                                      const double *fractions, int length, double *quantiles)
{
    int64_t total = ibc_reduce_integer(team, count, IBC_SUM);
    for (int i = 0; i < length; i++) {
        double position = fractions[i] * (double)(total - 1), ends[2] = {NAN, NAN};
        int64_t places[] = {(int64_t)position, ibc_min((int64_t)position + 1, total - 1)};
        if (total > 0)
            IBC_TRY(ibc_order_statistics(team, values, count, places, 2, ends));
        double beyond = position - (double)places[0];
        quantiles[i] = beyond == 0 ? ends[0] : ends[0] + beyond * (ends[1] - ends[0]);
    }
    return IBC_OK;
}

typedef struct {
    int64_t *starts, *below, *ties_before; /* one for each rank */
    double *firsts;
    int *ranks; /* one for each value */
} sorting;

/* Values equal to a rank's first are shared out in the order of the ranks that have them. */
static ibc_status choose_ranks(const ibc_team *team, const double *values, int64_t count,
                               const sorting *s)
{
    int64_t total = ibc_reduce_integer(team, count, IBC_SUM);
    for (int rank = 0; rank < team->size; rank++)
        s->starts[rank] = ibc_part_start(total, rank, team->size);
    IBC_TRY(ibc_order_statistics(team, values, count, s->starts, team->size, s->firsts));
    for (int rank = 0; rank < team->size; rank++) {
        uint64_t first = bits_of(s->firsts[rank]);
        s->below[rank] = count_below(values, count, first);
        s->ties_before[rank] = count_below(values, count, first + 1) - s->below[rank];
    }
    ibc_reduce_integers(team, s->below, team->size, IBC_SUM);
    ibc_count_before(team, s->ties_before, team->size);
    int64_t next = count;
    for (int rank = team->size - 1; rank >= 0; rank--) {
        uint64_t first = bits_of(s->firsts[rank]);
        int64_t cut = count_below(values, count, first) +
                      ibc_max(0, s->starts[rank] - s->below[rank] - s->ties_before[rank]);
        for (cut = ibc_min(cut, count_below(values, count, first + 1)); next > cut; next--)
            s->ranks[next - 1] = rank;
    }
    return IBC_OK;
}

static ibc_status send_values(const ibc_team *team, const int *ranks, double **values,
                              int64_t *count)
{
    ibc_route route;
    double *arrived = NULL;
    ibc_status status = ibc_route_to_ranks(team, ranks, *count, &route);
    if (status == IBC_OK) {
        arrived = ibc_allocate_bulk(route.arrivals, sizeof *arrived);
        status = ibc_agree(team, arrived ? IBC_OK : IBC_ERROR_MEMORY);
    }
    if (status == IBC_OK)
        status = ibc_route_send(&route, *values, sizeof *arrived, arrived);
    if (status == IBC_OK) {
        ibc_sort_magnitudes(arrived, route.arrivals);
        *count = route.arrivals;
        free(*values);
        *values = arrived;
    } else {
        free(arrived);
    }
    ibc_route_release(&route);
    return status;
}

ibc_status ibc_sort_across_ranks(const ibc_team *team, double **values, int64_t *count)
{
    if (team->size == 1)
        return IBC_OK;
    sorting s = {.starts = ibc_allocate(team->size, sizeof *s.starts),
                 .below = ibc_allocate(team->size, sizeof *s.below),
                 .ties_before = ibc_allocate(team->size, sizeof *s.ties_before),
                 .firsts = ibc_allocate(team->size, sizeof *s.firsts),
                 .ranks = ibc_allocate(*count, sizeof *s.ranks)};
    bool allocated = s.starts && s.below && s.ties_before && s.firsts && s.ranks;
    ibc_status status = ibc_agree(team, allocated ? IBC_OK : IBC_ERROR_MEMORY);
    if (status == IBC_OK)
        status = choose_ranks(team, *values, *count, &s);
    if (status == IBC_OK)
        status = send_values(team, s.ranks, values, count);
    free(s.starts);
    free(s.below);
    free(s.ties_before);
    free(s.firsts);
    free(s.ranks);
    return status;
}
