#include "search/core/postponed.h"

#include "base/memory.h"
#include "search/core/filter.h"
#include "search/core/list.h"

/* A point's ceilings are a lock, a zero, and then whole vectors of them in ascending order. */
enum { CEILINGS_START = 2, CEILINGS_STEP = 8 };

/* A pair is settled at once if its upper bound is more than this times its lower one. */
static const float LOOSEST = 1.01F;

/* Where no point seeks neighbours, the ceilings serve the lists of another class. */
static int list_length(const ibc_goal *goal)
{
    return goal->k > 0 ? goal->k : goal->other_class;
}

static float *reaches_of(const ibc_postponed *p)
{
    return p->nearest->goal->k > 0 ? p->block->reaches : p->block->other_reaches;
}

static int64_t floats_for(int length)
{
    return CEILINGS_START + ibc_round_up(length, CEILINGS_STEP);
}

static int64_t count_floats(const ibc_goal *goal, int64_t points)
{
    return points * floats_for(list_length(goal)) + goal->long_count * floats_for(goal->long_k);
}

/* A block of very many points spends its time on the scan, and may as well settle some early. */
int64_t ibc_postponed_room(const ibc_plan *plan, const ibc_goal *goal, int64_t points,
                           int64_t *bytes)
{
    enum { MOST_PAIRS = 8 << 20 };
    int length = list_length(goal);
    int64_t ceiling_bytes = count_floats(goal, points) * (int64_t)sizeof(float);
    int64_t room = ibc_min(ibc_min(points * (length + 4) * 2, MOST_PAIRS),
                           (*bytes - ceiling_bytes) / (int64_t)sizeof(ibc_postponed_pair));
    bool pays = plan->row_need == IBC_NEEDS_ROWS_AT_ONCE && ibc_plan_bounds_by_rows(plan) &&
                length > 0 && !ibc_list_batch(length) &&
                (goal->k > 0 || goal->lowest_others == 0) && room >= points;
    *bytes = pays ? ceiling_bytes + room * (int64_t)sizeof(ibc_postponed_pair) : 0;
    return pays ? room : 0;
}

ibc_postponed *ibc_postponed_create(ibc_nearest *nearest, ibc_block *block, int64_t room,
                                    int threads)
{
    const ibc_goal *goal = nearest->goal;
    int64_t points = block->header->count, floats = count_floats(goal, points);
    room = room / threads + 1;
    ibc_postponed *all =
        ibc_allocate_bulk(threads * (int64_t)(sizeof *all + room * sizeof *all->pairs) +
                              floats * (int64_t)sizeof(float),
                          1);
    if (!all)
        return NULL;
    float *ceilings = (float *)(all + threads);
    ibc_postponed_pair *pairs = (ibc_postponed_pair *)(ceilings + floats);
    for (int i = 0; i < threads; i++)
        all[i] = (ibc_postponed){nearest, block, ceilings, pairs + i * room, .room = room};
    for (int64_t list = 0; list < points + goal->long_count; list++)
        for (int64_t i = 0; i < floats_for(list < points ? list_length(goal) : goal->long_k); i++)
            *ceilings++ = i < CEILINGS_START ? 0 : INFINITY;
    return all;
}

/* A ceiling that is left out only keeps the reach wider, so no thread waits for a lock. */
static bool add_ceiling(const ibc_postponed *p, int64_t at, float most)
{
    const ibc_goal *goal = p->nearest->goal;
    float *reach = reaches_of(p) + at;
    if (!(most < ibc_reach_load(reach)))
        return false;
    int64_t place = goal->k > 0 ? ibc_long_place((ibc_point){p->block, at}) : -1;
    int length = place < 0 ? list_length(goal) : goal->long_k;
    float *list = p->ceilings +
                  (place < 0 ? at : p->block->header->count) * floats_for(list_length(goal)) +
                  (place < 0 ? 0 : place * floats_for(length));
    if (__atomic_test_and_set(list, __ATOMIC_ACQUIRE))
        return false;
    p->nearest->plan->kernel->routines->insert_in_order(list + CEILINGS_START, length, most);
    float last = list[CEILINGS_START + length - 1];
    __atomic_clear((char *)list, __ATOMIC_RELEASE);
    return ibc_lower_reach(reach, last);
}

static void settle(ibc_postponed *p, ibc_postponed_pair pair, ibc_postponed_pair next)
{
    const ibc_plan *plan = p->nearest->plan;
    ibc_block *block = p->block;
    ibc_point a = {block, pair.a}, b = {block, pair.b};
    ibc_row_pair rows = {ibc_block_values(block, pair.a), ibc_block_values(block, pair.b),
                         ibc_block_values(block, next.a), ibc_block_values(block, next.b)};
    ibc_fetch_list_early(p->nearest, a);
    ibc_fetch_list_early(p->nearest, b);
    ibc_offer_both(p->nearest, a, b,
                   ibc_stored_distance(&plan->storage, plan->kernel->routines, &rows));
}

static void drop_out_of_reach(ibc_postponed *p)
{
    const float *reaches = reaches_of(p);
    int64_t kept = 0;
    for (int64_t i = 0; i < p->count; i++) {
        ibc_postponed_pair pair = p->pairs[kept] = p->pairs[i];
        kept += pair.least <=
                ibc_wider(ibc_reach_load(reaches + pair.a), ibc_reach_load(reaches + pair.b));
    }
    p->count = kept;
}

static void settle_all(ibc_postponed *p)
{
    for (int64_t i = 0; i < p->count; i++)
        settle(p, p->pairs[i], p->pairs[ibc_min(i + 1, p->count - 1)]);
    p->count = 0;
}

/* The margins have no ceilings, so a pair that may narrow one is settled at once. */
int ibc_postpone(ibc_postponed *postponed, int64_t a, int64_t b, ibc_squared_range range)
{
    ibc_postponed *p = postponed;
    ibc_block *block = p->block;
    const ibc_plan *plan = p->nearest->plan;
    double least = sqrt(range.least > 0 ? range.least : 0) * plan->frame.gain;
    float most = ibc_reach_of(plan, range.most);
    ibc_postponed_pair pair = {(int32_t)a, (int32_t)b, least < 0x1p60 ? (float)least : 0x1p60F};
    bool has_neighbors = p->nearest->goal->k > 0;
    int fell = 0;
    if (has_neighbors || ibc_labels_differ(block->labels[a], block->labels[b]))
        fell = add_ceiling(p, a, most) | add_ceiling(p, b, most) << 1;
    if (pair.least <= ibc_margin_reach(p->nearest, (ibc_point){block, a}, (ibc_point){block, b},
                                       has_neighbors) ||
        !(most < LOOSEST * pair.least)) {
        settle(p, pair, pair);
        return 3;
    }
    p->pairs[p->count++] = pair;
    if (p->count == p->room) {
        drop_out_of_reach(p);
        if (p->count > p->room * 3 / 4)
            settle_all(p);
    }
    return fell;
}

void ibc_postponed_settle(ibc_postponed *postponed, int threads)
{
#pragma omp parallel for num_threads(threads)
    for (int i = 0; i < threads; i++) {
        drop_out_of_reach(&postponed[i]);
        settle_all(&postponed[i]);
    }
}
