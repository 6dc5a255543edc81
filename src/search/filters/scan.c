/* With D the squared distance between two points' codes, the biases make a score lie between
 * -D/2 - 2 and -D/2 - 1, and a floor of -T/2 - 2 then passes every pair with D <= T. Where the
 * codes have boxes, those first rule out whole leaves. */
#include "search/filters/scan.h"

#include "search/filters/products.h"

#include <unistd.h>

enum { MAX_CANDIDATES = IBC_LEAF_ROWS * IBC_BUCKET_ROWS };

typedef struct {
    ibc_bucket_codes codes;
    int32_t biases[IBC_BUCKET_ROWS];
    int32_t floors[IBC_BUCKET_ROWS];
    int32_t leaf_floors[IBC_BUCKET_LEAVES];
} scan_side;

struct ibc_scan_space {
    ibc_worker *worker;
    ibc_code_form form;
    scan_side rows, columns;
    const uint8_t *row_codes[IBC_BUCKET_ROWS];
    unsigned live_leaves[IBC_BUCKET_LEAVES]; /* for each leaf of rows */
    bool trims;                              /* some hits may be of pairs that do not count */
    ibc_hit_taker *take;
    void *user;
    int group; /* leaves of columns scanned at a time */
    ibc_hit hits[IBC_SCAN_MAX_HITS + 1];
    ibc_candidate candidates[MAX_CANDIDATES + IBC_LIST_EXCESS];
    _Alignas(64) uint8_t packed[]; /* the columns; or for deeper codes, their products */
};

static bool is_too_deep(ibc_code_form form)
{
    return form.depth > IBC_SCAN_MAX_DEPTH;
}

static int64_t leaf_bytes(ibc_code_form form)
{
    return (int64_t)ibc_packed_leaf_bytes(form.scanner, (int)form.depth);
}

int64_t ibc_scan_space_bytes(ibc_code_form form)
{
    return (int64_t)sizeof(ibc_scan_space) + (is_too_deep(form)
                                                  ? (int64_t)sizeof(ibc_products)
                                                  : IBC_BUCKET_LEAVES * leaf_bytes(form));
}

static int leaves_of(const ibc_side *side)
{
    return (int)ibc_divide_up(side->count, IBC_LEAF_ROWS);
}

static int32_t minus_half(int64_t value)
{
    return (int32_t)(-value >> 1); /* rounds down */
}

/* As many leaves of packed columns as stay in the L2 cache beside the passing rows. */
static int cached_leaves(ibc_code_form form)
{
    int64_t cache_bytes = 512 << 10;
#ifdef _SC_LEVEL2_CACHE_SIZE
    cache_bytes = ibc_max(cache_bytes, sysconf(_SC_LEVEL2_CACHE_SIZE));
#endif
    int leaves = IBC_BUCKET_LEAVES;
    while (leaves > 1 && leaves * leaf_bytes(form) > cache_bytes * 2 / 5)
        leaves /= 2;
    return leaves;
}

void ibc_scan_take_columns(ibc_scan_space *space, ibc_worker *worker, ibc_code_form form,
                           ibc_bucket_codes columns)
{
    const ibc_side *side = &worker->columns;
    const uint8_t *codes[IBC_BUCKET_ROWS];
    space->worker = worker;
    space->form = form;
    space->columns.codes = columns;
    if (is_too_deep(form))
        return;
    space->group = cached_leaves(form);
    for (int i = 0; i < IBC_BUCKET_ROWS; i++) {
        codes[i] = ibc_codes_at(&columns, side, i);
        space->columns.biases[i] = minus_half(columns.moments[i < side->count ? i : 0].squares) - 1;
    }
    for (int64_t leaf = 0; leaf < leaves_of(side); leaf++)
        form.scanner->pack(codes + leaf * IBC_LEAF_ROWS, (int)form.depth,
                           space->packed + leaf * leaf_bytes(form));
}

static void take_row_leaf(ibc_scan_space *s, int leaf)
{
    const ibc_side *side = &s->worker->rows;
    const ibc_bucket_codes codes = s->rows.codes;
    int64_t offset = s->form.scanner->column_offset;
    for (int i = leaf * IBC_LEAF_ROWS; i < (leaf + 1) * IBC_LEAF_ROWS; i++) {
        ibc_moments moments = codes.moments[i < side->count ? i : 0];
        s->row_codes[i] = ibc_codes_at(&codes, side, i);
        s->rows.biases[i] = minus_half(moments.squares - 2 * offset * moments.sum);
    }
}

static inline int32_t floor_of(float reach, float slack, float per_unit)
{
    const float passes_all = 0x1p29F;
    float codes = (reach + slack) * per_unit, half = codes * codes * (0.5F + 0x1p-20F);
    int32_t floor = -(int32_t)(half < passes_all ? half : passes_all) - 2;
    return reach < 0 ? 0 : floor;
}

static void set_floors(ibc_scan_space *s, scan_side *side, int first, int end)
{
    bool is_rows = side == &s->rows;
    const float *reaches = is_rows ? s->worker->rows.reaches : s->worker->columns.reaches;
    const float *slacks = side->codes.slacks;
    float other_slack = (is_rows ? &s->columns : &s->rows)->codes.slack,
          per_unit = s->form.per_unit;
    for (int i = first; !slacks && i < end; i++)
        side->floors[i] = floor_of(reaches[i], 0, per_unit);
    for (int i = first; slacks && i < end; i++)
        side->floors[i] = floor_of(reaches[i], slacks[i] + other_slack, per_unit);
}

static void set_all_floors(ibc_scan_space *s, scan_side *side, int count)
{
    set_floors(s, side, 0, count);
    for (int i = count; i < IBC_BUCKET_ROWS; i++)
        side->floors[i] = 0;
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        int32_t least = 0;
        for (int i = leaf * IBC_LEAF_ROWS; i < (leaf + 1) * IBC_LEAF_ROWS; i++)
            least = side->floors[i] < least ? side->floors[i] : least;
        side->leaf_floors[leaf] = least;
    }
}

static void follow_reaches(ibc_scan_space *s, scan_side *side, ibc_side *of)
{
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        if (of->tightened >> leaf & 1)
            set_floors(s, side, leaf * IBC_LEAF_ROWS,
                       (int)ibc_min((leaf + 1L) * IBC_LEAF_ROWS, of->count));
    }
    of->tightened = 0;
}

static unsigned find_live_leaves(const ibc_scan_space *s, int row_leaf)
{
    const ibc_worker *worker = s->worker;
    int32_t gaps[IBC_BUCKET_LEAVES] = {0};
    if (s->rows.codes.boxes)
        worker->plan->kernel->routines->box_gaps(s->rows.codes.boxes + row_leaf,
                                                 s->columns.codes.boxes, gaps);
    unsigned live = 0;
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++) {
        int32_t best_score = -gaps[leaf] / 2 - 1;
        live |= (unsigned)((best_score >= s->rows.leaf_floors[row_leaf]) |
                           (best_score >= s->columns.leaf_floors[leaf]))
                << leaf;
    }
    return live & ibc_worker_column_leaves(worker, row_leaf);
}

static bool needs_trimming(const ibc_worker *worker)
{
    uint32_t left_out = 0;
    for (int leaf = 0; leaf < IBC_BUCKET_LEAVES; leaf++)
        left_out |= worker->rows.left_out[leaf] | worker->columns.left_out[leaf];
    return left_out || worker->is_diagonal ||
           ibc_min(worker->rows.count, worker->columns.count) < IBC_BUCKET_ROWS;
}

/* Clears the bits of padding, of points left out, and on the diagonal of pairs that come twice. */
static void trim_hits(ibc_scan_space *s, int row_leaf, int count)
{
    const ibc_worker *worker = s->worker;
    for (ibc_hit *hit = s->hits; hit < s->hits + count; hit++) {
        int row = row_leaf * IBC_LEAF_ROWS + hit->row, first = hit->leaf * IBC_LEAF_ROWS;
        int valid = row < worker->rows.count ? ibc_worker_column_end(worker, row) - first : 0;
        hit->columns &= ~worker->columns.left_out[hit->leaf] &
                        ((worker->rows.left_out[row_leaf] >> hit->row & 1) - 1);
        if (valid < IBC_LEAF_ROWS)
            hit->columns &= (1U << (valid > 0 ? valid : 0)) - 1;
    }
}

static bool scan_leaves(ibc_scan_space *s, int row_leaf, unsigned column_leaves)
{
    if (!column_leaves)
        return true;
    ibc_worker *worker = s->worker;
    int first = row_leaf * IBC_LEAF_ROWS;
    ibc_scan scan = {.rows = s->row_codes + first,
                     .row_biases = s->rows.biases + first,
                     .row_floors = s->rows.floors + first,
                     .columns = s->packed,
                     .column_biases = s->columns.biases,
                     .column_floors = s->columns.floors,
                     .live_leaves = column_leaves,
                     .depth = (int)s->form.depth};
    if (row_leaf + 1 < leaves_of(&worker->rows) && s->live_leaves[row_leaf + 1])
        scan.next_rows = scan.rows + IBC_LEAF_ROWS;
    int hit_count = s->form.scanner->scan(&scan, s->hits);
    worker->tally.scanned +=
        (int64_t)__builtin_popcount(column_leaves) * IBC_LEAF_ROWS * IBC_LEAF_ROWS;
    if (hit_count == 0)
        return true;
    if (s->trims)
        trim_hits(s, row_leaf, hit_count);
    int count =
        worker->plan->kernel->routines->list_candidates(s->hits, hit_count, first, s->candidates);
    worker->tally.candidates += count;
    bool goes_on = s->take(worker, s->candidates, count, s->user);
    follow_reaches(s, &s->rows, &worker->rows);
    follow_reaches(s, &s->columns, &worker->columns);
    return goes_on;
}

/* Takes each leaf against itself first, which gives every point a reach before the rest is read. */
static bool scan_own_leaves(ibc_scan_space *s)
{
    ibc_worker *worker = s->worker;
    for (int leaf = 0; leaf < leaves_of(&worker->rows); leaf++) {
        if (!scan_leaves(s, leaf, s->live_leaves[leaf] & 1U << leaf))
            return false;
        s->live_leaves[leaf] &= ~(1U << leaf);
    }
    ibc_worker_read_reaches(worker);
    set_all_floors(s, &s->rows, worker->rows.count);
    set_all_floors(s, &s->columns, worker->columns.count);
    return true;
}

bool ibc_scan_pairs(ibc_scan_space *space, ibc_bucket_codes rows, ibc_hit_taker *take, void *user)
{
    ibc_scan_space *s = space;
    const ibc_worker *worker = s->worker;
    s->rows.codes = rows;
    s->trims = needs_trimming(worker);
    s->take = take;
    s->user = user;
    int row_leaves = leaves_of(&worker->rows);
    set_all_floors(s, &s->rows, worker->rows.count);
    set_all_floors(s, &s->columns, worker->columns.count);
    for (int leaf = 0; leaf < row_leaves; leaf++) {
        s->live_leaves[leaf] = find_live_leaves(s, leaf);
        if (s->live_leaves[leaf])
            take_row_leaf(s, leaf);
    }
    if (worker->is_diagonal && !scan_own_leaves(s))
        return false;
    for (int first = 0; first < IBC_BUCKET_LEAVES; first += s->group)
        for (int leaf = 0; leaf < row_leaves; leaf++)
            if (!scan_leaves(s, leaf, s->live_leaves[leaf] & ((1U << s->group) - 1) << first))
                return false;
    return true;
}

static bool settle_hits(ibc_worker *worker, ibc_candidate *pairs, int count, void *user)
{
    (void)user;
    ibc_worker_take(worker, pairs, NULL, count);
    return true;
}

/* Codes too deep for the scanner's 32-bit sums have their products taken in runs. */
static void search_by_products(ibc_scan_space *s, const ibc_bucket_codes *rows)
{
    ibc_worker *worker = s->worker;
    const ibc_bucket_codes *columns = &s->columns.codes;
    ibc_products *products = (ibc_products *)s->packed;
    ibc_multiply_codes(products, worker, s->form, rows, columns);
    for (int row = 0; row < worker->rows.count; row++)
        for (int column = 0; column < ibc_worker_column_end(worker, row); column++) {
            if (!(ibc_worker_column_leaves(worker, row / IBC_LEAF_ROWS) >> column / IBC_LEAF_ROWS &
                  1))
                continue;
            double squared = products->squares[row][column];
            double slack = rows->slacks ? rows->slacks[row] + columns->slacks[column] : 0;
            double reach = ibc_worker_reach(worker, row, column);
            double limit = (reach + slack) * s->form.per_unit;
            if (reach < 0 || squared > limit * limit)
                continue;
            worker->tally.candidates++;
            if (rows->slacks)
                ibc_worker_settle(worker, row, column);
            else
                ibc_worker_offer(worker, row, column, (ibc_list_entry){squared, 0});
        }
}

void ibc_scan_search(ibc_scan_space *space, ibc_bucket_codes rows)
{
    if (is_too_deep(space->form))
        search_by_products(space, &rows);
    else
        ibc_scan_pairs(space, rows, settle_hits, NULL);
}
